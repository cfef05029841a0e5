"""Text processing that needs no corpus: words, sentences, citation markers and identifiers."""
