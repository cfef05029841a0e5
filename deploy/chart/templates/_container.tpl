{{/* What the containers of a "citewalk.pod" share, given the same dict. */}}
{{- define "citewalk.container" -}}
{{- $values := .root.Values -}}
{{- $env := dict "CITEWALK_LOG_FORMAT" $values.logs.format "CITEWALK_LOG_LEVEL" $values.logs.level -}}
{{- with $values.otlpEndpoint }}{{ $_ := set $env "OTEL_EXPORTER_OTLP_ENDPOINT" . }}{{ end -}}
image: {{ print $values.image.repository ":" ($values.image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
resources: {{ toJson .resources }}
terminationMessagePolicy: FallbackToLogsOnError
{{ include "citewalk.containerSecurity" . }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if or (has "corpus" .uses) (has "writable-corpus" .uses) }}
  {{- $_ := set $env "CITEWALK_CORPUS" "/corpus" }}
  - {name: corpus, mountPath: /corpus, readOnly: {{ has "corpus" .uses }}}
  {{- end }}
  {{- if has "data" .uses }}
  - {name: data, mountPath: /data, readOnly: true}
  {{- end }}
  {{- /* Whole folders, because a subPath never sees its Secret change. */}}
  {{- if has "tokens" .uses }}
  {{- $_ := set $env "CITEWALK_TOKENS_FILE" "/etc/citewalk/access/tokens" }}
  - {name: tokens, mountPath: /etc/citewalk/access, readOnly: true}
  {{- end }}
  {{- if has "tls" .uses }}
  {{- $_ := set $env "CITEWALK_TLS_CERT_FILE" "/etc/citewalk/tls/tls.crt" }}
  {{- $_ := set $env "CITEWALK_TLS_KEY_FILE" "/etc/citewalk/tls/tls.key" }}
  - {name: tls, mountPath: /etc/citewalk/tls, readOnly: true}
  {{- end }}
env:
  {{- range $name, $value := merge $env (.env | default dict) }}
  - {name: {{ $name }}, value: {{ quote $value }}}
  {{- end }}
  {{- range $server := list "broker" "database" }}
  {{- if has $server $.uses }}
  - name: CITEWALK_{{ upper $server }}_URL
    valueFrom:
      secretKeyRef:
        name: {{ include "citewalk.secret" (list $.root $server) }}
        key: {{ (get $values $server).key | quote }}
  {{- end }}
  {{- end }}
  {{- range $values.pods.env }}
  - {{ toJson . }}
  {{- end }}
{{- end -}}

{{/* A service's ports and probes. They use HTTP, since the kubelet's gRPC probe has no TLS. */}}
{{- define "citewalk.serving" -}}
startupProbe:
  httpGet: {path: /livez, port: monitor}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 150
livenessProbe:
  httpGet: {path: /livez, port: monitor}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: monitor}
  periodSeconds: 5
  timeoutSeconds: 3
ports:
  - {name: monitor, containerPort: 9090}
{{- if eq .part "gateway" }}
  - {name: grpc, containerPort: 50051}
  - {name: page, containerPort: 8765}
{{- /* Calls go on arriving until every node has heard that the pod is stopping. */}}
lifecycle:
  preStop: {sleep: {seconds: 5}}
{{- end }}
{{- end -}}
