"""Reads and adds to a Zotero library, in the running application or through the web API."""
