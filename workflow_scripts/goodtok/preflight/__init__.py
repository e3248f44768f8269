"""`check`: whether a study can run on this machine or cluster."""
