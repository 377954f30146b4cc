"""Links an object file into a library, with the linkers in the `ziglang` package."""

import os
import subprocess
import sys
from pathlib import Path

import ziglang

from ..platforms import Platform


def link(code: Path, exports: list[str], platform: Platform, library: Path) -> None:
    """It needs no C library, so a kernel that calls into one fails here, on every system."""
    zig = Path(ziglang.__file__).with_name("zig.exe" if sys.platform == "win32" else "zig")
    caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(code.parent))
    done = subprocess.run(
        [zig, *_arguments(platform, exports, library.name), code.name],
        cwd=code.parent,
        env=os.environ | caches,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(
            f"linking for {platform.name} failed. A kernel can call no function of the C library, "
            f"whose results differ between systems: see stunecs/kernels/ for ours.\n{done.stderr}"
        )


def _arguments(platform: Platform, exports: list[str], output: str) -> list[str]:
    if platform.system == "win32":
        flags = ["/dll", "/noentry", "/nodefaultlib", "/brepro", f"/out:{output}"]
        return ["lld-link", *flags, *(f"/export:{name}" for name in exports)]
    if platform.system == "darwin":
        flags = ["-dynamic", "-fno-compiler-rt", "-fstrip", "-OReleaseFast", f"-femit-bin={output}"]
        return ["build-lib", "-target", f"{platform.processor}-macos.11.0", *flags]
    if platform.system == "emscripten":
        flags = ["-shared", "--experimental-pic", "--import-memory", "--strip-all", "-o", output]
        return ["wasm-ld", *flags, *(f"--export={name}" for name in exports)]
    return ["ld.lld", "-shared", "--no-undefined", "-z", "noexecstack", "-o", output]
