"""Counts over the papers two citations away from the seeds."""
