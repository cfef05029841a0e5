"""What reports are made of: a page, and plots."""
