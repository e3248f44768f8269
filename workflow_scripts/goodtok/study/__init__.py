"""The typed config, its validation and the grid of runs. Nothing here imports torch."""
