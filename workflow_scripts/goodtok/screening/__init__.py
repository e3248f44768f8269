"""The candidates of a design: how they are made, gated and counted, and which go on to a trial."""
