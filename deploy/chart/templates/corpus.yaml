{{- if not .Values.corpus.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "citewalk.metadata" (list $ "corpus") | nindent 2 }}
  {{- if not .Values.trial.enabled }}
  annotations: {helm.sh/resource-policy: keep}
  {{- end }}
spec:
  accessModes: [{{ .Values.corpus.accessMode }}]
  {{- with .Values.corpus.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.corpus.size }}}
{{- end }}
