"""Turns a refutation into inputs on which the kernel is negative: a module for each topic."""
