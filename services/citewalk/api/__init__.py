"""Requests and results, the same in process, on a queue and over gRPC."""
