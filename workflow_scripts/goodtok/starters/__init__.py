"""From a few arguments to the config of an ordinary study. Nothing here trains or judges."""
