"""The paper and what follows from it, a file a result."""
