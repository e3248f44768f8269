"""Finds, on the user's own GPU, which speed-ups are right and which are fastest."""
