"""Jia and Saule's evaluation: hide some of a paper's references, and find them from the rest."""
