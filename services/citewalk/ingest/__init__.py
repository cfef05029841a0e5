"""Dumps, full texts and online sources become records, and records a snapshot."""
