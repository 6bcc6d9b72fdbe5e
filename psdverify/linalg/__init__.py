"""Decides one symmetric matrix, banded or dense. Knows no kernel."""
