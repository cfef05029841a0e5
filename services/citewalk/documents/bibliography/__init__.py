"""Reads bibliographies, and matches their entries to papers."""
