"""A researcher's files, read and written. Nothing here knows a corpus."""
