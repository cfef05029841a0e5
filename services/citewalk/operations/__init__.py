"""One module for each thing that a user can ask, and the table of them."""
