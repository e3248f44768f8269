"""Downloads, the mirror and checksums: the only code that uses the network."""
