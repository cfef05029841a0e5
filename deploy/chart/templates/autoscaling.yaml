{{- if .Values.autoscaling.enabled }}
{{- if .Values.trial.enabled }}
{{- fail "autoscaling needs RabbitMQ's management API, which the trial's broker does not have" }}
{{- end }}
{{- $name := include "citewalk.name" . }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {{- include "citewalk.metadata" (list $ "broker") | nindent 2 }}
spec:
  secretTargetRef:
    - parameter: host
      name: {{ quote .Values.autoscaling.secret }}
      key: {{ quote .Values.autoscaling.key }}
{{- range $part, $pool := include "citewalk.pools" . | fromYaml }}
{{- if gt (int $pool.replicas) (int $pool.maxReplicas) }}
{{- fail (print $part " has more replicas than its maxReplicas") }}
{{- else if and (eq $pool.lane "interactive") (not $pool.replicas) }}
{{- fail (print $part " cannot scale from 0 replicas: a call fails before a pod can start") }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "citewalk.metadata" (list $ $part) | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $name }}-{{ $part }}}
  minReplicaCount: {{ $pool.replicas }}
  maxReplicaCount: {{ $pool.maxReplicas }}
  triggers:
    - type: rabbitmq
      authenticationRef: {name: {{ $name }}-broker}
      metadata:
        {{- /* Over AMQP, a task that is running would not be counted. */}}
        protocol: http
        queueName: citewalk.{{ $pool.family }}.{{ $pool.lane }}
        mode: QueueLength
        value: {{ quote $pool.tasksPerReplica }}
{{- end }}
{{- end }}
