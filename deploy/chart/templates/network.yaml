{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- /* This one closes every pod, and the others open ports. An empty `from` would admit anyone. */}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "citewalk.metadata" (list $ "all") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "citewalk.labels" (list $) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with $policy.monitoring }}
  ingress: [{from: {{ toJson . }}, ports: [{port: 9090}]}]
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "citewalk.metadata" (list $ "gateway") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "citewalk.labels" (list $ "gateway") | nindent 6 }}
  policyTypes: [Ingress]
  {{- with $policy.clients }}
  ingress: [{from: {{ toJson . }}, ports: [{port: 50051}, {port: 8765}]}]
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "citewalk.metadata" (list $ "egress") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "citewalk.labels" (list $) | nindent 6 }}
      citewalk/connects: "true"
  policyTypes: [Egress]
  egress: {{ $policy.egress | default list | toJson }}
{{- end }}
