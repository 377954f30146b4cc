"""The kernels behind `MutualGravity`."""
