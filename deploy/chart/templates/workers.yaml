{{- /* A worker with no corpus exits, and would then be restarted ever more slowly. */}}
{{- $wait := list "sh" "-c" "echo Waiting for a corpus; until test -e /corpus/CURRENT; do sleep 1; done" }}
{{- range $part, $pool := include "citewalk.pools" . | fromYaml }}
{{- $args := list "worker" "--family" $pool.family "--concurrency" $pool.concurrency }}
{{- $uses := list "broker" "corpus" }}
{{- if eq $pool.lane "bulk" }}
{{- $args = append $args "--bulk" }}
{{- $uses = append $uses "database" }}
{{- end }}
---
{{- /* The grace covers the longest task, of 600 s. */}}
{{ include "citewalk.deployment" (dict "root" $ "part" $part "args" $args "before" $wait "uses" $uses
  "grace" 620 "replicas" $pool.replicas "scaled" $.Values.autoscaling.enabled "resources" $pool.resources) }}
{{- end }}
