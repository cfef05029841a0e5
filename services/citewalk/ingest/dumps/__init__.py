"""Readers for the dumps of bibliographic databases. docs/corpora.md describes them."""
