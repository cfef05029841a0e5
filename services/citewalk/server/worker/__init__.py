"""Celery workers, which run the engine for the families that they serve."""
