{{/* The start of every name. Past 28 characters, KEDA cannot name its autoscalers. */}}
{{- define "citewalk.name" -}}
{{- $name := contains "citewalk" .Release.Name | ternary .Release.Name (print .Release.Name "-citewalk") -}}
{{- if gt (len $name) 28 -}}
{{ trunc 21 $name }}-{{ sha256sum $name | trunc 6 }}
{{- else -}}
{{ $name }}
{{- end -}}
{{- end -}}

{{/* Labels that select the whole release, given (list $), or one part, given (list $ PART). */}}
{{- define "citewalk.labels" -}}
app.kubernetes.io/name: citewalk
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- range rest . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{/* An object's name and labels, given (list $ PART). */}}
{{- define "citewalk.metadata" -}}
name: {{ include "citewalk.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "citewalk.labels" . | nindent 2 }}
{{- end -}}

{{/* The Secret that holds a credential, given (list $ SECTION_OF_THE_VALUES). */}}
{{- define "citewalk.secret" -}}
{{- $ := first . -}}
{{ $.Values.trial.enabled | ternary (print (include "citewalk.name" $) "-trial") (get $.Values (last .)).secret | quote }}
{{- end -}}

{{/* The settings of every family in every lane, as YAML, by the name of its part. */}}
{{- define "citewalk.pools" -}}
{{- range $family := list "walk" "neighbourhood" "metadata" "context" "fusion" "catalog" }}
{{- /* No job has a step for the catalog. */}}
{{- range $lane := eq $family "catalog" | ternary (list "interactive") (list "interactive" "bulk") }}
{{- $own := dig "families" $family $lane dict $.Values.workers }}
{{ $family }}-{{ $lane }}: {{ mergeOverwrite (dict "family" $family "lane" $lane) (deepCopy (get $.Values.workers $lane)) $own | toJson }}
{{- end }}
{{- end }}
{{- end -}}
