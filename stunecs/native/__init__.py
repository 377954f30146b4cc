"""Loads the compiled kernels. Only `compiler/` uses Numba and LLVM, and only a build imports it."""
