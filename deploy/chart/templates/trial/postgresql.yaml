{{- if .Values.trial.enabled }}
{{- $empty := dict "emptyDir" dict }}
{{- $claim := dict "persistentVolumeClaim" (dict "claimName" (print (include "citewalk.name" .) "-postgresql")) }}
{{- /* PGDATA is a folder within the volume, because the server must own it. */}}
{{ include "citewalk.trialServer" (dict "root" $ "part" "postgresql" "port" 5432 "claims" true
  "image" .Values.trial.postgresqlImage "password" "POSTGRES_PASSWORD"
  "env" (dict "POSTGRES_USER" "citewalk" "PGDATA" "/var/lib/postgresql/data/pgdata")
  "volumes" (dict "/tmp" $empty "/var/run/postgresql" $empty "/var/lib/postgresql/data" $claim)) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "citewalk.metadata" (list $ "postgresql") | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
{{- end }}
