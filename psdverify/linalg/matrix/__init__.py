"""Decides a matrix that a user gives, dense or sparse."""
