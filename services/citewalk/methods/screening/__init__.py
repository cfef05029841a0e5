"""Screening: learning from decisions what to read next, and testing when to stop."""
