{{- $gateway := .Values.gateway }}
{{- $args := list "gateway" "--listen" "0.0.0.0:50051" "--http" "0.0.0.0:8765" }}
{{- $uses := list "broker" "database" }}
{{- if .Values.tokens.enabled }}
{{- $uses = append $uses "tokens" }}
{{- else }}
{{- $args = append $args "--allow-anonymous" }}
{{- end }}
{{- if .Values.tls.enabled }}
{{- $uses = append $uses "tls" }}
{{- end }}
{{- $env := dict "CITEWALK_RATE_LIMIT" (toJson $gateway.rateLimit) "CITEWALK_KEEP_JOBS_DAYS" (toJson $gateway.keepJobsDays) }}
{{- /* The grace covers the preStop sleep, and the 25 s that calls in flight are given. */}}
{{ include "citewalk.deployment" (dict "root" $ "part" "gateway" "args" $args "uses" $uses "env" $env
  "grace" 35 "replicas" $gateway.replicas "resources" $gateway.resources) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "citewalk.metadata" (list $ "gateway") | nindent 2 }}
  {{- with $gateway.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ $gateway.service.type }}
  selector: {{- include "citewalk.labels" (list $ "gateway") | nindent 4 }}
  ports:
    - name: grpc
      port: {{ $gateway.service.port }}
      targetPort: grpc
      appProtocol: {{ .Values.tls.enabled | ternary "tls" "kubernetes.io/h2c" }}
    - name: page
      port: {{ $gateway.service.pagePort }}
      targetPort: page
      appProtocol: {{ .Values.tls.enabled | ternary "https" "http" }}
