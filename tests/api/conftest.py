import sys
from pathlib import Path

# `pin.py` is a script too, and imports its neighbour by its bare name.
sys.path.insert(0, str(Path(__file__).parent))
