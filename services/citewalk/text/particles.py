"""The small words that may start a family name, as in "van der Berg"."""

PARTICLE = r"(?:v[ao]n|de[lnr]?|della|d[aiou]|d[ao]s|l[ae]|te[nr]?|[ae]l|b[ei]n|ibn|zu|a[fp])"
"""A pattern for one of them, in lower case."""
