"""Words: tokens, stop words and keywords."""
