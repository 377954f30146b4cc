"""stunecs beside its peers: `python -m benchmarks [row ...]`.

Any module here with a list `ROWS` of `harness.Row` is found by itself.
"""
