"""`goodtok trial`: from a text and some tokenizers to a study of small GPT-style models."""
