"""Errors, limits, and the values that every other folder shares."""
