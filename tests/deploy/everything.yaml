# Every option that the other configurations leave off.
image: {repository: library/citewalk, tag: "7", pullPolicy: Always, pullSecrets: [pull]}
broker: {secret: rabbit, key: url}
database: {secret: store, key: uri}
tokens: {secret: readers, key: all.txt}
tls: {secret: certificate}
gateway:
  rateLimit: 0.5
  keepJobsDays: 7
  service: {type: LoadBalancer, port: 443, annotations: {team: library}}
workers:
  families:
    walk:
      interactive: {replicas: 4, concurrency: 3, resources: {limits: {memory: 16Gi}}}
    context:
      bulk: {replicas: 0}
corpus: {storageClass: shared, size: 1Ti}
import:
  args: [/data/papers.jsonl, --min-year, 1991]
  claim: dumps
  train: true
  edition: 2
autoscaling: {enabled: true, secret: rabbit, key: management}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
logs: {format: text, level: DEBUG}
otlpEndpoint: http://collector:4318
networkPolicy:
  clients: [{ipBlock: {cidr: 192.0.2.0/24}}]
  monitoring: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
pods:
  user: 1000680000
  annotations: {team: library}
  env:
    - {name: TZ, value: UTC}
    - {name: OTEL_EXPORTER_OTLP_HEADERS, valueFrom: {secretKeyRef: {name: traces, key: headers}}}
  nodeSelector: {pool: citewalk}
  tolerations: [{key: pool, operator: Exists}]
update: {args: [/data/openalex, --only-newer]}
