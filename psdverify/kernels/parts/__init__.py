"""Kernels on any inputs, from a kernel on their parts."""
