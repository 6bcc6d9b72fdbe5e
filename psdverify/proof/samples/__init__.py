"""Rules about the values that a search recorded."""
