"""The services under faults, under a long load, and over their limits."""
