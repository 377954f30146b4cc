import sys
from pathlib import Path

# `pin.py` and `reference.py` are scripts too, and import their neighbour by its bare name.
sys.path.insert(0, str(Path(__file__).parent))
