"""pyglet's OpenGL as the renderer's `Gl`. Imports pyglet."""

import ctypes
from typing import Any

from pyglet import gl
from pyglet.graphics.shader import Shader

from .. import shaders
from .display import DisplayError


class OpenGl:
    """For the context that is current."""

    def __init__(self, prelude: str = shaders.DESKTOP) -> None:
        self.prelude, self.renderer = prelude, str(gl.gl_info.get_renderer())

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, getattr(gl, name))

    def create(self, kind: str) -> int:
        getattr(gl, f"glGen{kind}s")(1, ctypes.byref(name := gl.GLuint()))
        return name.value

    def delete(self, kind: str, name: int) -> None:
        getattr(gl, f"glDelete{kind}s")(1, gl.GLuint(name))

    def link(self, vertex: str, fragment: str) -> int:
        program: int = gl.glCreateProgram()
        stages = Shader(vertex, "vertex"), Shader(fragment, "fragment")
        for stage in stages:
            gl.glAttachShader(program, stage.id)
        gl.glLinkProgram(program)
        for stage in stages:
            stage.delete()
        gl.glGetProgramiv(program, gl.GL_LINK_STATUS, linked := gl.GLint())
        if not linked.value:
            raise DisplayError(f"{self.renderer} cannot link the shaders")
        return program

    def uniform(self, program: int, name: str) -> int:
        return int(gl.glGetUniformLocation(program, name.encode()))

    def framebuffer(self) -> int:
        gl.glGetIntegerv(gl.GL_FRAMEBUFFER_BINDING, name := gl.GLint())
        return name.value

    def viewport(self) -> tuple[int, ...]:
        gl.glGetIntegerv(gl.GL_VIEWPORT, box := (gl.GLint * 4)())
        return tuple(box)
