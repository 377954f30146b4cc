"""The kernels behind `forces/tree.py`."""
