# citewalk on one machine. docs/operating.md says how to start it.
name: citewalk

x-broker: &broker
  CITEWALK_BROKER_URL: amqp://citewalk:${RABBITMQ_PASSWORD:?choose one of letters and digits}@rabbitmq:5672/
x-database: &database
  CITEWALK_DATABASE_URL: postgresql://citewalk:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgresql:5432/citewalk
x-corpus: &corpus
  CITEWALK_CORPUS: /corpus

x-citewalk: &citewalk
  build: {context: .., dockerfile: deploy/Dockerfile, args: {EMBEDDINGS: "${EMBEDDINGS:-}"}}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *citewalk
  restart: unless-stopped
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9090/readyz')"]
    interval: 10s
    start_period: 60s

x-worker: &worker
  <<: *service
  volumes: ["corpus:/corpus:ro"]
  # A worker finishes its task, which may take 600 s.
  stop_grace_period: 620s
  depends_on:
    rabbitmq: {condition: service_healthy}
    migrate: {condition: service_completed_successfully}
    sample: {condition: service_completed_successfully}

services:
  gateway:
    <<: *service
    command: [gateway, --listen, "0.0.0.0:50051", --http, "0.0.0.0:8765", --monitor, "127.0.0.1:9090"]
    environment:
      <<: [*broker, *database]
      CITEWALK_TOKENS_FILE: /etc/citewalk/tokens
    configs: [{source: tokens, target: /etc/citewalk/tokens}]
    # Compose copies the tokens into the container's own file system.
    read_only: false
    # Loopback only, since there is no TLS here.
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8765:8765"]
    stop_grace_period: 30s
    depends_on:
      rabbitmq: {condition: service_healthy}
      migrate: {condition: service_completed_successfully}

  worker:
    <<: *worker
    command: [worker, --concurrency, "2", --monitor, "127.0.0.1:9090"]
    environment:
      <<: [*broker, *corpus]

  bulk-worker:
    <<: *worker
    command: [worker, --bulk, --concurrency, "1", --monitor, "127.0.0.1:9090"]
    environment:
      <<: [*broker, *database, *corpus]

  migrate:
    <<: *citewalk
    command: [migrate]
    environment: *database
    depends_on:
      postgresql: {condition: service_healthy}

  # It runs at every start, so it must leave an existing corpus alone.
  sample:
    <<: *citewalk
    entrypoint: [tini, --, sh, -c]
    command: ["test -e /corpus/CURRENT || exec citewalk import /opt/citewalk/sample.jsonl.gz"]
    environment: *corpus
    volumes: ["corpus:/corpus"]

  # For `docker compose run admin import ...`, and likewise train and clean.
  admin:
    <<: *citewalk
    profiles: [admin]
    environment:
      <<: [*database, *corpus]
    volumes: ["corpus:/corpus"]

  rabbitmq:
    image: rabbitmq:4.2
    # Its data is filed under the host's name.
    hostname: rabbitmq
    # A health check run as root can create a cookie that the server cannot read.
    user: rabbitmq
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: citewalk
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      test: [CMD, rabbitmq-diagnostics, -q, check_port_connectivity]
      interval: 10s
      start_period: 60s

  postgresql:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: citewalk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgresql:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the socket also answers while the database is being created.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, citewalk]
      interval: 5s
      start_period: 60s

configs:
  tokens:
    content: |
      compose ${CITEWALK_TOKEN:?choose one of at least 16 characters}

volumes:
  corpus:
  postgresql:
  rabbitmq:
