"""Researchers' own files."""
