"""Readers of upstream task files, one per format. They obey a `FileLayout`, and guess nothing."""
