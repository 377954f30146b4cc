"""OpenGL's state during a frame, so that only changes to it are sent."""

from __future__ import annotations

from typing import Any

from .areas import Box
from .gl import Gl
from .programs import Key, Program, Programs

_BLENDS = {
    "normal": ("GL_FUNC_ADD", "GL_ONE", "GL_ONE_MINUS_SRC_ALPHA"),
    "add": ("GL_FUNC_ADD", "GL_ONE", "GL_ONE"),
    "multiply": ("GL_FUNC_ADD", "GL_DST_COLOR", "GL_ONE_MINUS_SRC_ALPHA"),
    "screen": ("GL_FUNC_ADD", "GL_ONE", "GL_ONE_MINUS_SRC_COLOR"),
    "darken": ("GL_MIN", "GL_ONE", "GL_ONE"),
    "lighten": ("GL_MAX", "GL_ONE", "GL_ONE"),
    "replace": ("GL_FUNC_ADD", "GL_ONE", "GL_ZERO"),
}
BLENDS = tuple(_BLENDS)
"""Those that OpenGL does by itself."""


class State:
    """A game may draw with pyglet between frames, so nothing is known when one begins."""

    def __init__(self, gl: Gl) -> None:
        self._gl, self.programs = gl, Programs(gl)
        self._blends = {key: [getattr(gl, name) for name in row] for key, row in _BLENDS.items()}
        self._forget()

    def _forget(self) -> None:
        self._program: Program | None = None
        self._blend: str | None = None
        self._viewport: Box | None = None
        self._scissor: Box | None = None
        self._outer: int | None = None
        self._framebuffer: int | None = None

    def begin(self) -> None:
        self._gl.glEnable(self._gl.GL_BLEND)
        self._gl.glDisable(self._gl.GL_SCISSOR_TEST)

    def end(self) -> None:
        """Leave OpenGL as pyglet expects it."""
        gl = self._gl
        self.draw_into(None)
        self.scissor(None)
        if self._blend in ("darken", "lighten"):
            gl.glBlendEquation(gl.GL_FUNC_ADD)
        gl.glDisable(gl.GL_BLEND)
        gl.glBindVertexArray(0)
        gl.glUseProgram(0)
        self._forget()

    def use(self, key: Key, blend: str) -> Program:
        gl, program = self._gl, self.programs[key]
        if program is not self._program:
            self._program = program
            gl.glUseProgram(program.name)
        if blend != self._blend:
            self._blend, (equation, source, target) = blend, self._blends[blend]
            gl.glBlendEquation(equation)
            gl.glBlendFuncSeparate(source, target, gl.GL_ZERO, gl.GL_ONE)
        return program

    def viewport(self, box: Box) -> None:
        if box != self._viewport:
            self._viewport = box
            self._gl.glViewport(*box)

    def scissor(self, box: Box | None) -> None:
        if box != self._scissor:
            gl = self._gl
            if box is None:
                gl.glDisable(gl.GL_SCISSOR_TEST)
            else:
                gl.glEnable(gl.GL_SCISSOR_TEST)
                gl.glScissor(*box)
            self._scissor = box

    def remember_framebuffer(self) -> int | None:
        """Call it before another is made or bound. Returns what `draw_into` comes back with."""
        if self._outer is None:
            self._outer = self._gl.framebuffer()
        return self._framebuffer

    def draw_into(self, framebuffer: int | None) -> None:
        """None is the one that was bound when the frame began."""
        if self._outer is not None:
            self._framebuffer = framebuffer
            self._gl.glBindFramebuffer(self._gl.GL_FRAMEBUFFER, framebuffer or self._outer)

    def clear(self, color: Any, box: Box | None) -> None:
        gl = self._gl
        self.scissor(box)
        gl.glClearColor(color[0] / 255, color[1] / 255, color[2] / 255, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
