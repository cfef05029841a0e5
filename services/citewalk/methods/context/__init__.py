"""Finding the paper that a sentence should cite."""
