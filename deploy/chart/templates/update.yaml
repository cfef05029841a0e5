{{- $update := .Values.update | default dict }}
{{- if $update.args }}
{{- $uses := list "writable-corpus" (.Values.import.claim | empty | ternary "" "data") }}
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "citewalk.metadata" (list $ "update") | nindent 2 }}
spec:
  schedule: {{ quote $update.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      {{- /* A pod that never starts would otherwise forbid every later run. */}}
      activeDeadlineSeconds: {{ mul $update.deadlineHours 3600 }}
      template:
        {{- include "citewalk.pod" (dict "root" $ "part" "update"
          "args" (prepend (toStrings $update.args) "update")
          "uses" $uses "resources" .Values.import.resources) | nindent 8 }}
{{- end }}
