"""The rigid-body solver, in Numba. `step.py` reads as one step from top to bottom."""
