{{- if .Values.clean.enabled }}
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "citewalk.metadata" (list $ "clean") | nindent 2 }}
spec:
  schedule: {{ quote .Values.clean.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      {{- /* A pod that never starts would otherwise forbid every later run. */}}
      activeDeadlineSeconds: 3600
      template:
        {{- include "citewalk.pod" (dict "root" $ "part" "clean"
          "args" (list "clean" "--keep-hours" (int .Values.clean.keepHours))
          "uses" (list "database" "writable-corpus") "resources" .Values.maintenance.resources) | nindent 8 }}
{{- end }}
