"""The inner loops of snapshots: the walk over Python objects, and the comparison of arrays."""
