"""The ways in. Each parses what it is given, calls an operation and shows the result."""
