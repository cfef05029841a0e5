"""Applies new, corrected and removed records to a snapshot."""
