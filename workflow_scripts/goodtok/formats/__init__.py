"""Readers of the file formats that several stages share."""
