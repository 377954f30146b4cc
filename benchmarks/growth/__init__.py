"""Time and memory at a usual size and at ten times it: `python -m benchmarks.growth [row ...]`."""
