"""Verdicts on a user's own function: by expansion, by enumeration, or else by search."""
