{{- if .Values.trial.enabled }}
{{- $name := include "citewalk.name" . }}
{{- /* An upgrade keeps what the install made up, since the database remembers its password. */}}
{{- $data := dict }}
{{- range $key, $value := (lookup "v1" "Secret" .Release.Namespace (print $name "-trial")).data }}
{{- $_ := set $data $key (b64dec $value) }}
{{- end }}
{{- if not $data }}
{{- $gateway := print $name "-gateway" }}
{{- $hosts := list "localhost" $gateway (print $gateway "." .Release.Namespace ".svc") }}
{{- $ca := genCA "citewalk trial" 365 }}
{{- $certificate := genSignedCert $gateway (list "127.0.0.1") $hosts 365 $ca }}
{{- $data = dict "ca.crt" $ca.Cert "tls.crt" $certificate.Cert "tls.key" $certificate.Key }}
{{- range list "token" "rabbitmq-password" "postgresql-password" }}
{{- $_ := set $data . (randAlphaNum 32) }}
{{- end }}
{{- end }}
{{- $_ := set $data .Values.tokens.key (printf "trial %s\n" $data.token) }}
{{- $_ := set $data .Values.broker.key (printf "amqp://citewalk:%s@%s-rabbitmq:5672/" (get $data "rabbitmq-password") $name) }}
{{- $_ := set $data .Values.database.key (printf "postgresql://citewalk:%s@%s-postgresql:5432/citewalk" (get $data "postgresql-password") $name) }}
apiVersion: v1
kind: Secret
metadata: {{- include "citewalk.metadata" (list $ "trial") | nindent 2 }}
data:
  {{- range $key, $value := $data }}
  {{ quote $key }}: {{ b64enc $value | quote }}
  {{- end }}
{{- end }}
