"""What the one loop can train: each module has an Objective."""
