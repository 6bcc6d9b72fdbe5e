"""Tactics propose steps, which the checker then accepts or not: a module for each topic."""
