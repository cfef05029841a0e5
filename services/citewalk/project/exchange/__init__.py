"""Decisions on their way to and from other screening tools."""
