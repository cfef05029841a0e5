"""Readers for the dumps of bibliographic databases. docs/dumps.md describes them."""
