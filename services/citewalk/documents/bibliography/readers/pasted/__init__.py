"""Divides text that was typed, or pasted from a PDF, into its references."""
