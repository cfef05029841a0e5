# Answers from the bundled sample, on one node, with nothing prepared but the image.
trial: {enabled: true}

corpus: {accessMode: ReadWriteOnce, size: 1Gi}

import:
  args: [/opt/citewalk/sample.jsonl.gz]
  resources: &small
    requests: {cpu: 50m, memory: 128Mi}

gateway: {replicas: 1, resources: *small}

workers:
  interactive: {replicas: 1, concurrency: 1, resources: *small}
  bulk: {resources: *small}
