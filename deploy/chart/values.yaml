image:
  repository: citewalk
  tag: ""  # By default the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []  # Names of Secrets.

# Credentials are never values. Each of these names a Secret in the release's namespace.
broker: {secret: citewalk, key: broker-url}
database: {secret: citewalk, key: database-url}
# Lines of NAME TOKEN. Without them, anyone who reaches the gateway may use it.
tokens: {enabled: true, secret: citewalk, key: tokens}
# With the keys tls.crt and tls.key. Turn it off only where a proxy or a mesh encrypts.
tls: {enabled: true, secret: citewalk-tls}

gateway:
  replicas: 2
  rateLimit: 50  # Calls a second, for each token on each replica. 0 for no limit.
  keepJobsDays: 30  # 0 keeps them.
  service: {type: ClusterIP, port: 50051, pagePort: 8765, annotations: {}}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}

# Each of the six families has a Deployment in each lane, but the catalog has no bulk work.
workers:
  interactive:
    replicas: 2  # With autoscaling, the fewest.
    maxReplicas: 8
    tasksPerReplica: 4  # The waiting and running tasks that autoscaling aims at.
    concurrency: 2  # Processes in a pod.
    resources:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 4Gi}
  bulk:
    replicas: 1
    maxReplicas: 4
    tasksPerReplica: 2
    concurrency: 1
    resources:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 4Gi}
  # Where a family differs from its lane, as in `walk: {interactive: {replicas: 4}}`.
  families: {}

corpus:
  existingClaim: ""  # Without one, the chart makes a claim, which outlives the release.
  accessMode: ReadWriteMany  # ReadWriteOnce keeps every pod that uses the corpus on one node.
  storageClass: ""
  size: 20Gi

import:
  args: []  # Those of `citewalk import`, as in [/data/papers.jsonl.gz]. With none, no Job is made.
  claim: ""  # Holds the files, and is mounted at /data.
  train: false  # Run `citewalk train` afterwards.
  edition: ""  # Change it to import the same paths again.
  resources:
    requests: {cpu: "1", memory: 3Gi}
    limits: {memory: 6Gi}

# Runs `citewalk update` on a schedule, with the import's claim and resources.
update:
  args: []  # As in [/data/openalex, --only-newer]. With none, no CronJob is made.
  schedule: "17 1 * * *"
  deadlineHours: 12

# Removes old snapshots.
clean: {enabled: true, schedule: "17 3 * * *", keepHours: 24}

# For migrating and cleaning.
maintenance:
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

# Needs KEDA. The Secret holds the URL of RabbitMQ's management API.
autoscaling: {enabled: false, secret: citewalk, key: broker-management-url}

# Needs the Prometheus Operator.
serviceMonitor: {enabled: false, labels: {}}

logs: {format: json, level: INFO}
otlpEndpoint: ""  # Where traces go, by OTLP over HTTP.

networkPolicy:
  enabled: true
  # The peers that may call the gateway, and that may read metrics: by default this namespace.
  clients: [{podSelector: {}}]
  monitoring: [{podSelector: {}}]
  # The chart cannot see the addresses in your Secrets, so narrow the second rule with `to`.
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: 5671}, {port: 5672}, {port: 5432}, {port: 4318}]

# For every pod that runs citewalk.
pods:
  user: 10001  # Also the group that is given the volumes.
  annotations: {}
  env: []
  nodeSelector: {}
  tolerations: []

# Starts one RabbitMQ and one PostgreSQL, and makes up every credential. See values-trial.yaml.
trial:
  enabled: false
  rabbitmqImage: rabbitmq:4.2
  postgresqlImage: postgres:17
