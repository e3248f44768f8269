"""Loading models, changing their vocabulary, and running them without padding."""
