{{- /* A hook, so that a store that cannot be migrated stops the release before any pod changes. */}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "citewalk.metadata" (list $ "migrate") | nindent 2 }}
  annotations:
    {{- /* The trial's database is not there before the install. Its services migrate it. */}}
    helm.sh/hook: {{ .Values.trial.enabled | ternary "pre-upgrade" "pre-install,pre-upgrade" }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    {{- include "citewalk.pod" (dict "root" $ "part" "migrate" "args" (list "migrate")
      "uses" (list "database") "resources" .Values.maintenance.resources) | nindent 4 }}
