"""One training loop and its checkpoints, for pretraining and fine-tuning."""
