"""stunecs beside its peers: `python -m benchmarks [row ...]`.

Any module here with a list `ROWS` of `harness.Row` is found by itself. `benchmarks.scenes`,
`benchmarks.growth` and `benchmarks.soak` are commands of their own.
"""
