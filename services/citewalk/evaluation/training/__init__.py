"""Learning the fusion models from a corpus's own citations."""
