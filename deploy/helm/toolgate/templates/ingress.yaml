{{- if .Values.ingress.enabled }}
{{- $url := urlParse .Values.publicUrl }}
{{- $prefix := trimSuffix "/" $url.path }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "toolgate.metadata" (list $ "edge") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - { hosts: [{{ quote $url.hostname }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $url.hostname }}
      http:
        paths:
          {{- /* OAuth clients may look for the metadata outside the prefix. */}}
          {{- range $prefix | empty | ternary (list "/") (list $prefix (printf "/.well-known/oauth-protected-resource%s" $prefix)) }}
          - path: {{ quote . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "toolgate.name" (list $ "edge") }}
                port: { name: http }
          {{- end }}
{{- end }}
