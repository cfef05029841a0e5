"""Snapshots: their format, their builder, and views of them in time."""
