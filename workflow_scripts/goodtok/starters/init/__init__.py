"""`goodtok init` on a text and a treebank: small encoders that differ only in their tokenizer."""
