"""Proof files: their text, the JSON form of terms and rules, and the upgrade of version 1."""
