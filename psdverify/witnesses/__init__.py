"""Turns a refutation into inputs on which the kernel itself is negative: a module for each topic."""
