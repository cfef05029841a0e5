{{- $import := .Values.import }}
{{- if $import.args }}
{{- $args := prepend (toStrings $import.args) "import" }}
{{- $uses := list "writable-corpus" ($import.claim | empty | ternary "" "data") }}
{{- $job := dict "root" $ "part" "import" "args" $args "uses" $uses "resources" $import.resources }}
{{- if $import.train }}
{{- $job = merge (dict "before" (prepend $args "citewalk") "args" (list "train")) $job }}
{{- end }}
{{- $pod := include "citewalk.pod" $job }}
{{- /*
Not a hook: `helm --wait` runs those after the workers are ready, and the workers wait for this.
A Job's pod cannot be changed, so another pod gets another name.
*/}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "citewalk.name" . }}-import-{{ print $pod $import.edition | sha256sum | trunc 8 }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "citewalk.labels" (list $ "import") | nindent 4 }}
spec:
  backoffLimit: 2
  template: {{- $pod | nindent 4 }}
{{- end }}
