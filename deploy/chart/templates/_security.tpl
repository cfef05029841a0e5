{{/* What the restricted Pod Security profile asks of a pod, given a dict of `user` and `claims`. */}}
{{- define "citewalk.podSecurity" -}}
automountServiceAccountToken: false
{{- /* Their variables would begin with CITEWALK_, like the settings. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ int .user }}
  runAsGroup: {{ int .user }}
  {{- /* Only where needed: it would open RabbitMQ's cookie to the group, which Erlang refuses. */}}
  {{- if .claims }}
  fsGroup: {{ int .user }}
  fsGroupChangePolicy: OnRootMismatch
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
{{- end -}}

{{- define "citewalk.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}
