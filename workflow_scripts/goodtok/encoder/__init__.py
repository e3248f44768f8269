"""Loading encoders, swapping their embeddings and running them without padding."""
