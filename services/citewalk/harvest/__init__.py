"""Builds a corpus around some papers from the OpenAlex API."""
