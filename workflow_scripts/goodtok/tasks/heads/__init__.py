"""What each task adds to an encoder: encoding, head, loss and decoding."""
