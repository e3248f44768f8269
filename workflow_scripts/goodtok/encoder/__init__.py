"""The documented way to load an encoder from Python."""
