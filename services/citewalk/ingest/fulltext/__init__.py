"""Readers of full texts in JATS, GROBID's TEI and unarXive, and what they share."""
