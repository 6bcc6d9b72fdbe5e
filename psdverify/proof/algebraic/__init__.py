"""Rules about weights that are algebraic numbers, or that repeat with a period."""
