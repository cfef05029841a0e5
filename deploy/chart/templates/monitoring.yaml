{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: Service
metadata: {{- include "citewalk.metadata" (list $ "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "citewalk.labels" (list $) | nindent 4 }}
  ports: [{name: monitor, port: 9090, targetPort: monitor}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "citewalk.metadata" (list $ "metrics") | fromYaml
    | merge (dict "labels" (deepCopy (.Values.serviceMonitor.labels | default dict))) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "citewalk.labels" (list $ "metrics") | nindent 6 }}
  podTargetLabels: [app.kubernetes.io/component]
  endpoints: [{port: monitor, path: /metrics}]
{{- end }}
