"""A snapshot's text: the tokens as they came, and the inverted indexes derived from them."""
