{{/*
The template of every pod that runs citewalk. It is given a dict of:
  root, part, resources
  args    the arguments of `citewalk`
  before  the command of an init container, if there is one
  uses    any of broker, database, corpus, writable-corpus, data, tokens and tls
  env     more variables, by name
  grace   for a service, the seconds that it has to stop. Without it, the pod is a Job's.
*/}}
{{- define "citewalk.pod" -}}
{{- $values := .root.Values -}}
{{- $corpus := or (has "corpus" .uses) (has "writable-corpus" .uses) -}}
{{- $self := include "citewalk.labels" (list .root .part) -}}
metadata:
  labels:
    {{- $self | nindent 4 }}
    citewalk/connects: {{ or (has "broker" .uses) (has "database" .uses) | quote }}
    citewalk/corpus: {{ quote $corpus }}
  {{- with $values.pods.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- include "citewalk.podSecurity" (dict "user" $values.pods.user "claims" $corpus) | nindent 2 }}
  {{- with pick $values.pods "nodeSelector" "tolerations" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- if and $corpus (eq $values.corpus.accessMode "ReadWriteOnce") }}
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              {{- include "citewalk.labels" (list .root) | nindent 14 }}
              citewalk/corpus: "true"
  {{- end }}
  {{- if .grace }}
  terminationGracePeriodSeconds: {{ .grace }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- $self | nindent 10 }}
  {{- else }}
  restartPolicy: Never
  {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- if $corpus }}
    - name: corpus
      persistentVolumeClaim:
        claimName: {{ $values.corpus.existingClaim | default (print (include "citewalk.name" .root) "-corpus") | quote }}
    {{- end }}
    {{- if has "data" .uses }}
    - name: data
      persistentVolumeClaim: {claimName: {{ quote $values.import.claim }}, readOnly: true}
    {{- end }}
    {{- if has "tokens" .uses }}
    - name: tokens
      secret:
        secretName: {{ include "citewalk.secret" (list .root "tokens") }}
        items: [{key: {{ quote $values.tokens.key }}, path: tokens}]
    {{- end }}
    {{- if has "tls" .uses }}
    - name: tls
      secret:
        secretName: {{ include "citewalk.secret" (list .root "tls") }}
        items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
    {{- end }}
  {{- if .before }}
  initContainers:
    - name: prepare
      command: {{ concat (list "tini" "--") .before | toJson }}
      {{- include "citewalk.container" . | nindent 6 }}
  {{- end }}
  containers:
    - name: citewalk
      {{- if .grace }}
      args: {{ concat .args (list "--monitor" "0.0.0.0:9090") | toStrings | toJson }}
      {{- include "citewalk.serving" . | nindent 6 }}
      {{- else }}
      args: {{ toStrings .args | toJson }}
      {{- end }}
      {{- include "citewalk.container" . | nindent 6 }}
{{- end -}}
