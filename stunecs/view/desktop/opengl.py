"""pyglet's OpenGL as the renderer's `Gl`. Imports pyglet."""

import ctypes
from typing import Any

from pyglet import gl

from .. import shaders

_LOG_BYTES = 8192


class OpenGl:
    """For the context that is current."""

    def __init__(self, prelude: str = shaders.DESKTOP) -> None:
        self.prelude, self.renderer = prelude, str(gl.gl_info.get_renderer())

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, _unchecked(getattr(gl, name)))

    def create(self, kind: str) -> int:
        getattr(gl, f"glGen{kind}s")(1, ctypes.byref(name := gl.GLuint()))
        return name.value

    def delete(self, kind: str, name: int) -> None:
        getattr(gl, f"glDelete{kind}s")(1, gl.GLuint(name))

    def link(self, vertex: str, fragment: str) -> int | str:
        program: int = gl.glCreateProgram()
        log = ""
        for kind, source in ((gl.GL_VERTEX_SHADER, vertex), (gl.GL_FRAGMENT_SHADER, fragment)):
            stage, problem = _compiled(kind, source)
            gl.glAttachShader(program, stage)
            gl.glDeleteShader(stage)  # it lasts as long as the program
            log += problem
        if not log:
            gl.glLinkProgram(program)
            log = _failure(program, gl.GL_LINK_STATUS, gl.glGetProgramiv, gl.glGetProgramInfoLog)
        if log:
            gl.glDeleteProgram(program)
        return log or program

    def web_objection(self, fragment: str) -> str:
        if not gl.gl_info.have_extension("GL_ARB_ES3_compatibility"):  # macOS lacks it
            return ""
        stage, log = _compiled(gl.GL_FRAGMENT_SHADER, shaders.WEB + fragment)
        gl.glDeleteShader(stage)
        return log

    def uniform(self, program: int, name: str) -> int:
        return int(gl.glGetUniformLocation(program, name.encode()))

    def framebuffer(self) -> int:
        gl.glGetIntegerv(gl.GL_FRAMEBUFFER_BINDING, name := gl.GLint())
        return name.value


def _unchecked(function: Any) -> Any:
    """Where a game has imported `pyglet.gl` before us, pyglet calls glGetError after every call."""
    if getattr(function, "errcheck", None) is None:
        return function
    bare = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    bare.argtypes, bare.restype = function.argtypes, function.restype
    return bare


def _compiled(kind: int, source: str) -> tuple[int, str]:
    """A new shader, and its log if it has failed."""
    stage, text = gl.glCreateShader(kind), ctypes.create_string_buffer(source.encode())
    gl.glShaderSource(stage, 1, ctypes.byref(ctypes.cast(text, ctypes.POINTER(gl.GLchar))), None)
    gl.glCompileShader(stage)
    return stage, _failure(stage, gl.GL_COMPILE_STATUS, gl.glGetShaderiv, gl.glGetShaderInfoLog)


def _failure(name: int, status: int, get: Any, get_log: Any) -> str:
    get(name, status, has_succeeded := gl.GLint())
    if has_succeeded.value:
        return ""
    get_log(name, _LOG_BYTES, None, log := ctypes.create_string_buffer(_LOG_BYTES))
    return log.value.decode(errors="replace") or "the driver gives no reason"
