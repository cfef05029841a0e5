apiVersion: v2
name: citewalk
description: A citation recommender, as a gRPC gateway with workers on RabbitMQ
version: 0.1.0
appVersion: 0.1.0
# The gateway's preStop sleep needs 1.30.
kubeVersion: ">=1.30.0-0"
