"""Similarity through shared authors, venues, keywords, references or citers."""
