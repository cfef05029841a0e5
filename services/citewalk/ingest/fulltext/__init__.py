"""Readers of full texts: one module a format, and what they share."""
