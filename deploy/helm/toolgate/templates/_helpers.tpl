{{/* The name of one component's resources. Takes (list $ component). */}}
{{- define "toolgate.name" -}}
{{- $name := printf "%s-%s" (first .).Release.Name (last .) -}}
{{- if regexMatch "^[a-z]([a-z0-9-]{0,51}[a-z0-9])?$" $name -}}
{{ $name }}
{{- else -}}
{{- /* A pool's name allows more than Kubernetes does, and KEDA adds to this one. The hash keeps two apart. */ -}}
{{- $legal := regexReplaceAll "[^a-z0-9]+" (lower $name) "-" -}}
{{ regexReplaceAll "^[0-9]" $legal "t$0" | trunc 44 | trimSuffix "-" }}-{{ sha256sum $name | trunc 8 }}
{{- end -}}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "toolgate.selector" -}}
app.kubernetes.io/name: toolgate
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ include "toolgate.name" . | trimPrefix (printf "%s-" (first .).Release.Name) | quote }}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "toolgate.metadata" -}}
name: {{ include "toolgate.name" . }}
labels:
  {{- include "toolgate.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* A role's or a pool's values over the defaults, as YAML. Takes (list $ values). */}}
{{- define "toolgate.withDefaults" -}}
{{ mergeOverwrite (deepCopy (first .).Values.defaults) (last .) | toYaml }}
{{- end }}

{{- define "toolgate.concurrency" -}}
{{ .concurrency | default 256 | int }}
{{- end }}

{{/*
A pattern for the names of a pool's queues. Takes (list $ name). An upstream's queue does not name its pool, so the
pool "http" has those that no other pool lists.
*/}}
{{- define "toolgate.queues" -}}
{{- $pools := (first .).Values.pools -}}
{{- $name := last . -}}
{{- $pool := get $pools $name -}}
{{- $patterns := list -}}
{{- if $pool.tools -}}
  {{- $patterns = append $patterns (printf "%s/%s/[^/]+/[^/]+" (regexQuoteMeta ($pool.gateway | default "default")) (regexQuoteMeta $name)) -}}
{{- end -}}
{{- if eq $name "http" -}}
  {{- $exceptions := "" -}}
  {{- range $other := omit $pools "http" -}}
    {{- range ($other | default dict).upstreams }}{{ $exceptions = printf "%s(?!%s$)" $exceptions (regexQuoteMeta .) }}{{ end -}}
  {{- end -}}
  {{- $patterns = append $patterns (printf "%s[^/]+/[^/]+" $exceptions) -}}
{{- else -}}
  {{- range $pool.upstreams }}{{ $patterns = append $patterns (regexQuoteMeta .) }}{{ end -}}
{{- end -}}
{{- if not $patterns -}}
  {{- fail (printf "pools.%s needs `upstreams` or `tools` for autoscaling, to tell which queues are its own" $name) -}}
{{- end -}}
^toolgate\.calls/({{ join "|" $patterns }})$
{{- end }}
