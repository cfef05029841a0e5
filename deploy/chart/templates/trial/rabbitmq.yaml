{{- if .Values.trial.enabled }}
{{- /* It keeps nothing: the gateway sends a lost step again from the job store. */}}
{{- $empty := dict "emptyDir" dict }}
{{ include "citewalk.trialServer" (dict "root" $ "part" "rabbitmq" "port" 5672
  "image" .Values.trial.rabbitmqImage "password" "RABBITMQ_DEFAULT_PASS"
  "env" (dict "RABBITMQ_DEFAULT_USER" "citewalk" "RABBITMQ_NODENAME" "rabbit@localhost")
  "volumes" (dict "/tmp" $empty "/var/lib/rabbitmq" $empty)) }}
{{- end }}
