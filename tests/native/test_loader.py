"""A library is run only if it was compiled from today's sources, and one command compiles it."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from stunecs.forces.gravitation import CELL, STAR
from stunecs.native import sources
from stunecs.native.loader import load
from stunecs.native.platforms import host
from stunecs.play.records import Caster

ROOT = Path(__file__).parents[2]
SOLVER = "from stunecs.rigid.pools import kernels; kernels()"
TREE = "from stunecs.native.loader import load; print(load('stunecs.forces.kernels').{})"
HAS_COMPILER = find_spec("numba") and find_spec("ziglang")
REMEDY = "run `python -m stunecs.native`" if HAS_COMPILER else "run `pip install -e .`"

needs_compiler = pytest.mark.skipif(not HAS_COMPILER, reason="needs the kernels extra")


class Clone:
    """A copy of the package and its libraries, which a test may edit."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "stunecs"
        shutil.copytree(ROOT / "stunecs", self.package)
        shutil.copy(ROOT / "pyproject.toml", folder)

    def edit(self, file, old, new):
        text = (self.package / file).read_text("utf-8")
        assert old in text
        (self.package / file).write_text(text.replace(old, new, 1), "utf-8")

    def add_kernel(self, source):
        added = f"from ...kernels import kernel\nimport math\n@kernel\n{source}\n"
        self.edit("forces/kernels/entry_points.py", "__all__ = [", f'{added}__all__ = ["added", ')

    def python(self, *arguments, **settings):
        """What it printed, or else the error's text."""
        environment = {**os.environ, "STUNECS_KERNELS": "", **settings}
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        return done.stderr if done.returncode else done.stdout.strip()

    def libraries(self):
        return {path.name for path in (self.package / "native/libraries" / host().name).iterdir()}


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("rigid/kernels/math2d.py", "complex(-v.imag, v.real)", "complex(v.imag, v.real)"),
        ("kernels/elementary.py", "2.0**-27", "2.0**-26"),
        ("native/compiler/objects.py", "speed_level=2", "speed_level=3"),
        ("rigid/records/solver.py", "    bodies: int\n", "    bodies: int\n    other: float\n"),
    ],
    ids=["a kernel", "a kernel that it calls", "the compiler", "a record"],
)
def test_a_stale_library_is_refused_and_the_error_names_the_command(clone, file, old, new):
    clone.edit(file, old, new)
    error = clone.python("-c", SOLVER)
    assert "stunecs.rigid.kernels has changed since it was compiled" in error
    assert REMEDY in error


def test_line_endings_and_edits_elsewhere_leave_a_library_good(clone):
    clone.edit("rigid/records/solver.py", "\nCOLOURS = ", "\n# A remark.\nCOLOURS = ")
    for file in clone.package.glob("rigid/kernels/**/*.py"):
        file.write_text(file.read_text("utf-8"), "utf-8", newline="\r\n")
    assert clone.python("-c", SOLVER) == ""


def test_a_missing_library_names_the_command_or_asks_for_a_new_install(clone):
    shutil.rmtree(clone.package / "native/libraries")
    error = clone.python("-c", SOLVER)
    assert "has not been compiled" in error
    assert REMEDY in error
    (clone.folder / "pyproject.toml").unlink()
    assert "install stunecs again" in clone.python("-c", SOLVER)


def test_unknown_variants_and_platforms_are_refused(clone):
    assert "STUNECS_KERNELS must be " in clone.python("-c", SOLVER, STUNECS_KERNELS="fast")
    assert "there is no platform 'amiga'" in clone.python("-m", "stunecs.native", "amiga")


def test_nothing_is_compiled_twice(clone):
    spy = "import sys, stunecs.native.__main__; print('stunecs.native.compiler' in sys.modules)"
    assert clone.python("-c", spy) == "False"


@needs_compiler
@pytest.mark.slow
def test_one_command_rebuilds_an_edited_package_and_drops_its_old_libraries(clone):
    before = clone.libraries()
    clone.add_kernel(
        "def added(a: int, b: bool, c: complex) -> tuple[float, int, bool]:\n"
        "    return c.imag, a * a, not b"
    )
    assert clone.python("-m", "stunecs.native") == ""
    assert clone.python("-c", TREE.format("added(-3, True, 2 + 5j)")) == "(5.0, 9, False)"
    changed = {name.split("-")[0] for name in before - clone.libraries()}
    assert changed == {"stunecs_forces_kernels"}
    assert len(clone.libraries()) == len(before)


@needs_compiler
@pytest.mark.slow
def test_a_kernel_may_not_call_the_c_library(clone):
    clone.add_kernel("def added(x: float) -> float:\n    return math.log(x)")
    assert "can call no function of the C library" in clone.python("-m", "stunecs.native")


@pytest.mark.skipif(os.environ.get("STUNECS_KERNELS") != "checked", reason="needs bounds checks")
@pytest.mark.kernels
def test_the_checked_libraries_notice_an_index_out_of_bounds():
    stars = np.zeros(200, STAR)
    stars["x"], stars["mass"] = np.arange(200), 1
    with pytest.raises(RuntimeError, match="out of bounds"):
        load("stunecs.forces.kernels").build_tree(stars, np.zeros(1, CELL))


@pytest.mark.parametrize("stars", [np.zeros(4), np.zeros((2, 2), STAR), np.zeros(4, STAR)[::2], []])
def test_an_array_that_a_kernel_would_misread_is_refused(stars):
    with pytest.raises(TypeError, match="stars must be a"):
        load("stunecs.forces.kernels").build_tree(stars, np.zeros(8, CELL))


@pytest.mark.parametrize("arguments", [(), (1.0, 2.0), ("1",), (None,), (1j,)])
def test_a_kernel_refuses_wrong_arguments(arguments):
    with pytest.raises(TypeError):
        load("stunecs.kernels").sin(*arguments)


def test_a_kernel_takes_any_kind_of_number_and_keeps_no_reference():
    kernels, angle, values = load("stunecs.kernels"), np.float32(0), np.zeros(3)
    before = sys.getrefcount(angle), sys.getrefcount(values), sys.getrefcount(values.dtype)
    for _ in range(10):
        assert (kernels.cos(angle), kernels.unit(0), kernels.sin_of_each(values)) == (1, 1, None)
    assert before == (
        sys.getrefcount(angle),
        sys.getrefcount(values),
        sys.getrefcount(values.dtype),
    )


@needs_compiler
@pytest.mark.slow
def test_a_build_can_import_a_module_that_makes_a_component(clone):
    clone.edit("forces/fluids.py", "\n\n\n", "\nfrom ..dynamics import Mass\n\nONE = Mass(1)\n\n\n")
    for library in clone.package.glob("native/libraries/*/stunecs_ecs_*"):
        library.unlink()
    assert clone.python("-m", "stunecs.native") == ""
    assert clone.python("-c", "from stunecs.forces.fluids import ONE; print(ONE.value)") == "1.0"


def test_a_record_that_is_in_no_bundle_counts_towards_the_digest(monkeypatch):
    before = sources.digest("stunecs.play.kernels")
    monkeypatch.setattr(Caster, "dtype", np.dtype([*Caster.dtype.descr, ("other", "f8")]))
    assert sources.digest("stunecs.play.kernels") != before
