"""Compiled loops that fill the buffers of instances for the GPU."""
