"""What a kernel is, as exact and typed data, on the standard library alone."""
