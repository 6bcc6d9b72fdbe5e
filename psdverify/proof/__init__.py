"""Verdicts, witnesses, proof files and their checker. Standard library only."""
