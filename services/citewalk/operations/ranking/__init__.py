"""The steps around a method's scores: finding the seeds, filtering and reordering."""
