"""Cheap signals propose candidates, and a learned model orders them."""
