"""What is new to a project: the lists, what its corpus had before, and the files that show them."""
