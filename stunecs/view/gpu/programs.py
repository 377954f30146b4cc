"""Linked programs: the built-in ones, and those made around a game's own shaders."""

from __future__ import annotations

from typing import Any, TypeAlias

from ...ecs.errors import StateError
from ...play.graphics.shading import ShaderCode
from ..shaders import BUILT_IN, custom
from .gl import UNITS, Gl

Key: TypeAlias = str | tuple[str, tuple[ShaderCode, ...]]
"""A built-in program's name, or one of `custom.SUBJECTS` with the shaders that colour it."""


class Program:
    """It remembers its uniforms, so that only changes are sent."""

    def __init__(self, gl: Gl, name: int) -> None:
        self._gl, self.name = gl, name
        self._places: dict[str, tuple[Any, int]] = {}
        self._values: dict[str, tuple[float, ...]] = {}
        gl.glUseProgram(name)
        for sampler, unit in UNITS.items():
            self.set(sampler, "1i", (unit,))

    def set(self, uniform: str, kind: str, value: tuple[float, ...]) -> None:
        """It must be in use. `kind` is how OpenGL's function for that type ends, such as "4f"."""
        if self._values.get(uniform) == value:
            return
        if uniform not in self._places:
            gl = self._gl
            self._places[uniform] = getattr(gl, f"glUniform{kind}"), gl.uniform(self.name, uniform)
        function, place = self._places[uniform]
        function(place, *value)
        self._values[uniform] = value


class Programs(dict[Key, Program]):
    """Each is linked when it is first looked up, which also puts it in use."""

    def __init__(self, gl: Gl) -> None:
        self._gl = gl

    def __missing__(self, key: Key) -> Program:
        gl = self._gl
        vertex, fragment = BUILT_IN[key] if isinstance(key, str) else custom.sources(*key)
        name = gl.link(gl.prelude + vertex, gl.prelude + fragment)
        if isinstance(name, str):
            if isinstance(key, str):
                raise StateError(f"{gl.renderer} cannot link the shaders: {name}")
            raise custom.compile_error(key[1], name)
        if not isinstance(key, str) and (log := gl.web_objection(fragment)):
            gl.glDeleteProgram(name)
            raise custom.compile_error(key[1], log, " as GLSL ES 3.00, which browsers need")
        self[key] = program = Program(gl, name)
        return program

    def close(self) -> None:
        for program in self.values():
            self._gl.glDeleteProgram(program.name)
