{{- range $name, $given := .Values.pools }}
{{- if $given.autoscaling }}
{{- $id := list $ (printf "worker-%s" $name) }}
{{- $pool := include "toolgate.withDefaults" (list $ $given) | fromYaml }}
{{- $utilization := $pool.autoscaling.utilization | default 75 | int }}
{{- if or (lt (int $pool.replicas) 1) (gt (int $pool.replicas) (int $pool.autoscaling.maxReplicas)) }}
{{- fail (printf "pools.%s.replicas must be from 1 to autoscaling.maxReplicas: with no worker, calls fail before one starts" $name) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "toolgate.metadata" $id | nindent 2 }}
spec:
  secretTargetRef:
    - { parameter: host, name: {{ quote $.Values.secretName }}, key: RABBITMQ_MANAGEMENT_URL }
    {{- with $.Values.caSecretName }}
    - { parameter: ca, name: {{ quote . }}, key: ca.crt }
  configMapTargetRef:
    - { parameter: tls, name: {{ include "toolgate.name" $id }}, key: tls }
---
# KEDA reads `ca` only beside `tls`, and takes neither from the trigger itself.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "toolgate.metadata" $id | nindent 2 }}
data:
  tls: enable
    {{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "toolgate.metadata" $id | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "toolgate.name" $id }}
  minReplicaCount: {{ $pool.replicas }}
  maxReplicaCount: {{ $pool.autoscaling.maxReplicas }}
  triggers:
    # Slow calls and coded ones travel singly and stay unacknowledged while they run, so the fullest queue says how
    # many places are wanted. A worker has `concurrency` of them for each queue.
    - type: rabbitmq
      authenticationRef:
        name: {{ include "toolgate.name" $id }}
      metadata:
        protocol: http
        mode: QueueLength
        useRegex: 'true'
        queueName: {{ include "toolgate.queues" (list $ $name) | quote }}
        operation: max
        pageSize: '500'
        value: {{ divf (mul (include "toolgate.concurrency" $pool) $utilization) 100 | quote }}
    # Fast calls share a message, up to 64, so their queue looks short. What they use up is the processor.
    - type: cpu
      metricType: Utilization
      metadata:
        value: {{ quote $utilization }}
{{- end }}
{{- end }}
