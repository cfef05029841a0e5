"""What the gateway and the workers agree on: queues, tasks and replies."""
