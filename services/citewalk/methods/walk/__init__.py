"""Random walks with restart from the seeds."""
