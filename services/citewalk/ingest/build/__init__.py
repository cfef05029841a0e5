"""Builds a snapshot out of core: records go into DuckDB, and sorted columns stream out of it."""
