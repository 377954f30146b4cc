"""Nothing that decides the simulation calls a function whose last bit varies between machines."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
VARYING = """
    sin cos tan asin acos atan atan2 arcsin arccos arctan arctan2 sinh cosh tanh exp exp2 expm1 log
    log2 log10 log1p pow power cbrt hypot dist linalg dot vecdot matmul einsum interp angle rect
    phase polar
"""
FOLDERS = [
    *(f"stunecs/{name}" for name in ("ecs", "dynamics", "forces", "rigid", "play")),
    *(f"games/{name}" for name in ("siege", "pinball", "billiards", "lander", "platformer")),
]
# These make only pictures and sounds.
EXEMPT = {"particles.py", "instruments.py", "make_sounds.py", "workshop"}


def varying_calls(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        module = getattr(getattr(node, "value", None), "id", None)
        if module in ("math", "cmath", "np") and getattr(node, "attr", "?") in VARYING.split():
            yield f"{path.name}:{node.lineno}: {module}.{node.attr}"
        if isinstance(node, ast.MatMult):
            yield f"{path.name}: @"


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_simulation_keeps_to_portable_functions(folder):
    paths = [p for p in (ROOT / folder).rglob("*.py") if not EXEMPT & {*p.relative_to(ROOT).parts}]
    assert paths
    assert [call for path in paths for call in varying_calls(path)] == []
