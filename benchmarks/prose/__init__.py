"""Measures the checks of prose in an audit, and fits their weights."""
