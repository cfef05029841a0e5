"""Judges the sentences of a draft: whether each citation fits, and whether one is lacking."""
