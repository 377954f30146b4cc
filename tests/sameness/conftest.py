import sys
from pathlib import Path

# `recordings.py` is a script too, so the tests import it by its bare name.
sys.path.insert(0, str(Path(__file__).parent))
