"""Scenes with known answers, in stunecs and its peers: `python -m benchmarks.scenes [row ...]`."""
