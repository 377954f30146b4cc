"""Optimises LLVM code for a platform, and links it with the linkers in the `ziglang` package."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import ziglang
from llvmlite import binding as llvm

from ..loader import PREFIX
from ..platforms import Platform
from .runtime import RUNTIME

# Processor and variant -> LLVM's model and features. NumPy needs x86-64-v2 too. The model v3 is
# there for its tuning: of its instructions, only those that the loader asks about are used.
_MODELS = {
    ("x86_64", "baseline"): ("x86-64-v2", ""),
    ("x86_64", "avx2"): ("x86-64-v3", "-fma,-bmi,-bmi2,-lzcnt,-movbe,-f16c"),
    ("aarch64", "baseline"): ("generic", ""),
    ("wasm32", "baseline"): ("generic", "+simd128"),
}


def object_code(bitcode: bytes, platform: Platform, variant: str) -> tuple[bytes, list[str]]:
    """The object file, and the names of its entry points."""
    module, machine = llvm.parse_bitcode(bitcode), _machine(platform, variant)
    exports = [function.name for function in module.functions if function.name.startswith(PREFIX)]
    _optimise(module, exports, machine)
    if platform.processor != "wasm32":  # which has instructions for these
        runtime = llvm.parse_assembly(RUNTIME)
        runtime.triple, runtime.data_layout = module.triple, module.data_layout
        module.link_in(runtime)  # only now, or its own loops would be made into calls
    return machine.emit_object(module), exports


def _machine(platform: Platform, variant: str) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    model, features = _MODELS[platform.processor, variant.replace("checked", "baseline")]
    target = llvm.Target.from_triple(platform.triple)
    return target.create_target_machine(model, features, opt=3, reloc="pic", codemodel="small")


def _optimise(module: Any, exports: list[str], machine: Any) -> None:
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    # What is internal can be dropped once inlined, and called in cheaper ways.
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in exports:
            value.linkage = "internal"
    for function in module.functions:
        # One vast function would take LLVM much longer than its parts.
        inlined = b"alwaysinline" in b" ".join(function.attributes)
        if "stunecs" in function.name and not inlined:
            function.add_function_attribute("noinline")
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)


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
