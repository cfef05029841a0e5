{{/*
One of the trial's servers, with its Service and policy. It is given a dict of root, part, image,
port, env, password (the variable that takes it), volumes (by the path that each is mounted at)
and claims (whether any is one).
*/}}
{{- define "citewalk.trialServer" -}}
{{- $part := list .root .part -}}
{{- $self := include "citewalk.labels" $part -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "citewalk.metadata" $part | nindent 2 }}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- $self | nindent 6 }}
  template:
    metadata:
      labels: {{- $self | nindent 8 }}
    spec:
      {{- /* Both images call their own user 999. */}}
      {{- include "citewalk.podSecurity" (dict "user" 999 "claims" .claims) | nindent 6 }}
      volumes:
        {{- range $path, $source := .volumes }}
        - {{ merge (dict "name" (base $path)) $source | toJson }}
        {{- end }}
      containers:
        - name: {{ .part }}
          image: {{ quote .image }}
          {{- include "citewalk.containerSecurity" . | nindent 10 }}
          ports: [{containerPort: {{ .port }}}]
          readinessProbe: {tcpSocket: {port: {{ .port }}}, periodSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            {{- range $path, $_ := .volumes }}
            - {name: {{ base $path }}, mountPath: {{ $path }}}
            {{- end }}
          env:
            {{- range $name, $value := .env }}
            - {name: {{ $name }}, value: {{ quote $value }}}
            {{- end }}
            - name: {{ .password }}
              valueFrom:
                secretKeyRef: {name: {{ include "citewalk.name" .root }}-trial, key: {{ .part }}-password}
---
apiVersion: v1
kind: Service
metadata: {{- include "citewalk.metadata" $part | nindent 2 }}
spec:
  selector: {{- $self | nindent 4 }}
  ports: [{port: {{ .port }}}]
{{- if .root.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "citewalk.metadata" $part | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- $self | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ .port }}}]
      from:
        - podSelector:
            matchLabels: {{- include "citewalk.labels" (list .root) | nindent 14 }}
{{- end }}
{{- end -}}
