"""The command line, one module per stage. Heavy imports stay inside the commands."""
