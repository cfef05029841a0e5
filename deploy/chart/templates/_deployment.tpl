{{/* A Deployment and its budget, given the dict of a "citewalk.pod" with `replicas` or `scaled`. */}}
{{- define "citewalk.deployment" -}}
{{- $part := list .root .part -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "citewalk.metadata" $part | nindent 2 }}
spec:
  {{- if not .scaled }}
  replicas: {{ .replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "citewalk.labels" $part | nindent 6 }}
  template: {{- include "citewalk.pod" . | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "citewalk.metadata" $part | nindent 2 }}
spec:
  maxUnavailable: 1
  {{- /* Otherwise a broker that is down would stop every node from draining. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "citewalk.labels" $part | nindent 6 }}
{{- end -}}
