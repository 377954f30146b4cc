"""Compiles the kernels whenever the package is built. All else is in pyproject.toml.

A wheel is for this machine, or for the platform that STUNECS_PLATFORM names. Each also has the
kernels for a browser, so that exporting a game needs no compiler.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))

from stunecs.native.platforms import BROWSER, FOLDER, PLATFORMS, host  # noqa: E402


def platform():
    name = os.environ.get("STUNECS_PLATFORM")
    if name and name not in PLATFORMS:
        sys.exit(f"STUNECS_PLATFORM must be one of {', '.join(PLATFORMS)}, not {name!r}")
    return PLATFORMS[name] if name else host()


class BuildWithKernels(build_py):
    def run(self):
        names = dict.fromkeys([platform().name, BROWSER.name])
        subprocess.run([sys.executable, "-m", "stunecs.native", *names], cwd=ROOT, check=True)
        if self.editable_mode:
            return
        shutil.rmtree(Path(self.build_lib, "stunecs"), ignore_errors=True)  # an earlier build's
        super().run()
        checked = shutil.ignore_patterns("*-checked.*")
        for built in (FOLDER / name for name in names):
            shutil.copytree(built, self.build_lib / built.relative_to(ROOT), ignore=checked)


class PlatformWheel(bdist_wheel):
    def get_tag(self):
        return "py3", "none", platform().wheel_tag  # ctypes ties it to no version of Python


class WithMachineCode(Distribution):
    def has_ext_modules(self):
        return True


setup(
    distclass=WithMachineCode,
    cmdclass={"build_py": BuildWithKernels, "bdist_wheel": PlatformWheel},
)
