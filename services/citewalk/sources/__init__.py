"""One reader for each corpus format. Each yields batches for the builder."""
