"""What `forget` and retention remove, wherever it lies: the store and the archive share this."""
