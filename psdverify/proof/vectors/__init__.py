"""The rule that makes a formula a kernel on vectors."""
