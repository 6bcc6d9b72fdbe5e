"""Rules about one matrix."""
