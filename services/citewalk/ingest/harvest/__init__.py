"""Builds a corpus around some entries from the OpenAlex API."""
