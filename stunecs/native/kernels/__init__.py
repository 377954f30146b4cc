"""The machine code between Python and the other kernels."""
