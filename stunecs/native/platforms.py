"""The systems and processors that the kernels are compiled for, and the libraries' names."""

import platform
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOLDER = Path(__file__).parent / "libraries"


class Platform(NamedTuple):
    system: str
    """As in `sys.platform`."""
    processor: str
    triple: str
    """LLVM's name for it."""
    wheel_tag: str

    @property
    def name(self) -> str:
        return f"{self.system}-{self.processor}"

    @property
    def variants(self) -> tuple[str, ...]:
        """The libraries that a wheel has, the fastest last. A clone may also have "checked"."""
        return ("baseline", "avx2") if self.processor == "x86_64" else ("baseline",)


class Target(NamedTuple):
    """One library."""

    package: str
    digest: str
    platform: Platform
    variant: str

    @property
    def path(self) -> Path:
        suffix = {"win32": "dll", "darwin": "dylib"}.get(self.platform.system, "so")
        stem = f"{self.package.replace('.', '_')}-{self.digest}-{self.variant}"
        return FOLDER / self.platform.name / f"{stem}.{suffix}"

    def versions(self) -> set[Path]:
        """Its files, whatever sources they were compiled from."""
        return set(self.path.parent.glob(self._replace(digest="*").path.name))


def _linux(processor: str) -> Platform:
    # The libraries need no C library, so one wheel serves both glibc and musl.
    tag = f"manylinux_2_17_{processor}.musllinux_1_1_{processor}"
    return Platform("linux", processor, f"{processor}-unknown-linux-gnu", tag)


PLATFORMS = {
    one.name: one
    for one in (
        _linux("x86_64"),
        _linux("aarch64"),
        Platform("win32", "x86_64", "x86_64-pc-windows-msvc", "win_amd64"),
        Platform("darwin", "x86_64", "x86_64-apple-macosx11.0", "macosx_11_0_x86_64"),
        Platform("darwin", "aarch64", "arm64-apple-macosx11.0", "macosx_11_0_arm64"),
        Platform("emscripten", "wasm32", "wasm32-unknown-emscripten", "pyemscripten_2026_0_wasm32"),
    )
}
BROWSER = PLATFORMS["emscripten-wasm32"]
"""Every install has its libraries too, for `stunecs export web`."""


def host() -> Platform:
    """The platform of this Python, which under emulation is not that of the machine."""
    if sys.platform == "win32":
        processor = "x86_64" if "AMD64" in sys.version else "arm64 or x86"
    else:
        processor = platform.machine().replace("arm64", "aarch64")
    name = f"{sys.platform}-{processor}"
    if name not in PLATFORMS or (sys.maxsize < 2**32 and processor != "wasm32"):
        bits = sys.maxsize.bit_length() + 1
        raise OSError(f"stunecs runs on {', '.join(PLATFORMS)}, but not on {bits}-bit {name}")
    return PLATFORMS[name]


def has_avx2() -> bool:
    """Whether the processor and the system support it, as NumPy has already found out."""
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return bool(
        {"AVX2", "X86_V3"} & {*extensions.get("baseline", ()), *extensions.get("found", ())}
    )
