"""Readers of upstream task files, one per layout."""
