"""Serving over a network: the gateway, the workers, their queues and the job store."""
