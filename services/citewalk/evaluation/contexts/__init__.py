"""Evaluating citations for sentences: in the open corpus, and as the naive Bayes paper does."""
