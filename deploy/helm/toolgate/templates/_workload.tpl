{{/*
One role or pool. Takes a dict: root, component, values (its own), args, port, env, and the keys of the Secret that it
needs (secrets) and can do without (optionalSecrets). With `serves`, it also has a Service.
*/}}
{{- define "toolgate.workload" -}}
{{- $root := .root -}}
{{- $chart := $root.Values -}}
{{- $id := list $root .component -}}
{{- $values := include "toolgate.withDefaults" (list $root .values) | fromYaml -}}

{{- $env := dict "TOOLGATE_HOST" "0.0.0.0" "TOOLGATE_METRICS_PORT" 9464 "TOOLGATE_PUBLIC_URL" $chart.publicUrl -}}
{{- $_ := set $env "TOOLGATE_EDGE_URL" (printf "http://%s:8777" (include "toolgate.name" (list $root "edge"))) -}}
{{- if $chart.caSecretName }}{{ $_ = set $env "NODE_EXTRA_CA_CERTS" "/etc/toolgate/ca/ca.crt" }}{{ end -}}
{{- range concat (list "DATABASE_URL" "AMQP_URL" "TOOLGATE_SECRET_KEY") (.secrets | default list) -}}
  {{- $_ = set $env . (dict "secretKeyRef" (dict "name" $chart.secretName "key" .)) -}}
{{- end -}}
{{- range append (.optionalSecrets | default list) "TOOLGATE_OTHER_SECRET_KEYS" -}}
  {{- $_ = set $env . (dict "secretKeyRef" (dict "name" $chart.secretName "key" . "optional" true)) -}}
{{- end -}}
{{- range list .env $chart.env $values.env -}}
  {{- range $name, $value := . }}{{ $_ = set $env $name $value }}{{ end -}}
{{- end -}}
{{- if .serves -}}
  {{- $service := include "toolgate.name" $id -}}
  {{- $qualified := printf "%s.%s" $service $root.Release.Namespace -}}
  {{- $hosts := list $env.TOOLGATE_ALLOWED_HOSTS $service $qualified (print $qualified ".svc") (print $qualified ".svc.cluster.local") -}}
  {{- $_ = set $env "TOOLGATE_ALLOWED_HOSTS" (compact $hosts | join ",") -}}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "toolgate.metadata" $id | nindent 2 }}
spec:
  {{- if not $values.autoscaling }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels:
      {{- include "toolgate.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "toolgate.selector" $id | nindent 8 }}
      annotations: {{ toJson $values.podAnnotations }}
    spec:
      terminationGracePeriodSeconds: {{ int $values.terminationGracePeriodSeconds }}
      automountServiceAccountToken: false
      # A Service named toolgate-admin would set TOOLGATE_ADMIN_PORT to a URL in every pod.
      enableServiceLinks: false
      imagePullSecrets:
        {{- range $chart.image.pullSecrets }}
        - name: {{ quote . }}
        {{- else }} []
        {{- end }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "toolgate.selector" $id | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: toolgate
          image: {{ $values.image | default (printf "%s:%s" $chart.image.repository ($chart.image.tag | default $root.Chart.AppVersion)) | quote }}
          args: {{ toJson .args }}
          env:
            {{- range $name, $value := $env }}
            - name: {{ quote $name }}
              {{- if kindIs "map" $value }}
              valueFrom: {{ toJson $value }}
              {{- else }}
              {{- /* As JSON, since Helm would write a large number with an exponent. */}}
              value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
              {{- end }}
            {{- end }}
          ports:
            - { name: http, containerPort: {{ .port }} }
            - { name: metrics, containerPort: 9464 }
          # A start may wait for another pod's migration.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # Slow to give up, because a restart leaves the outcome of running writes unknown.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          {{- if .serves }}
          # SIGTERM closes the port at once, so the pod first has to leave the Service.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          {{- end }}
          resources: {{ toJson $values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $chart.caSecretName }}
            - { name: ca, mountPath: /etc/toolgate/ca, readOnly: true }
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- if $chart.caSecretName }}
        - name: ca
          secret:
            secretName: {{ quote $chart.caSecretName }}
            # Such a Secret often has the authority's private key too.
            items: [{ key: ca.crt, path: ca.crt }]
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "toolgate.metadata" $id | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "toolgate.selector" $id | nindent 6 }}
{{- if .serves }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "toolgate.metadata" $id | nindent 2 }}
spec:
  ports:
    - { name: http, port: {{ .port }}, targetPort: http }
  selector:
    {{- include "toolgate.selector" $id | nindent 4 }}
{{- end }}
{{- end }}
