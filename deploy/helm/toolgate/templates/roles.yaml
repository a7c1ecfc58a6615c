{{- include "toolgate.workload" (dict
  "root" $ "component" "edge" "values" .Values.edge "args" (list "edge") "port" 8777 "serves" true
) }}

{{- $adminEnv := dict }}
{{- if .Values.chat.enabled }}
{{- $_ := set $adminEnv "TOOLGATE_CHAT_URL" (printf "http://%s:8779" (include "toolgate.name" (list $ "chat"))) }}
{{- include "toolgate.workload" (dict
  "root" $ "component" "chat" "values" .Values.chat "args" (list "chat") "port" 8779 "serves" true
  "optionalSecrets" (list "TOOLGATE_LLM_API_KEY")
) }}
{{- end }}

{{- include "toolgate.workload" (dict
  "root" $ "component" "admin" "values" .Values.admin "args" (list "admin") "port" 8778 "serves" true "env" $adminEnv
  "secrets" (list "TOOLGATE_ADMIN_TOKEN") "optionalSecrets" (list "TOOLGATE_WEBHOOK_URL" "TOOLGATE_WEBHOOK_SECRET")
) }}

{{- range $name, $pool := .Values.pools }}
{{- $args := list "worker" "--pool" $name "--concurrency" (include "toolgate.concurrency" $pool) }}
{{- with $pool.tools }}{{ $args = concat $args (list "--tools" . "--gateway" ($pool.gateway | default "default")) }}{{ end }}
{{- include "toolgate.workload" (dict
  "root" $ "component" (printf "worker-%s" $name) "values" $pool "args" $args "port" 8780
  "env" (dict "TOOLGATE_WORKER_PORT" 8780)
) }}
{{- end }}
