"""One file for each feature. Each has `register(server)`."""
