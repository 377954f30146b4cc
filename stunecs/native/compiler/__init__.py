"""Turns the kernels into libraries."""
