"""Loading, training, pruning and measuring tokenizers."""
