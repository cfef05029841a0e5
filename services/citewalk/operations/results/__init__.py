"""Turns ranked paper numbers into results: records, reasons, evidence and subtopics."""
