"""What the renderer needs of a host."""

from typing import Any, Protocol

# The texture unit of each sampler.
UNITS = {"page": 0, "instances": 1, "backdrop": 2}


class Gl(Protocol):
    """OpenGL's constants and functions by their C names, but for those that return by pointer."""

    prelude: str
    """What each shader begins with."""
    renderer: str

    def __getattr__(self, name: str) -> Any: ...

    def create(self, kind: str) -> int:
        """A new "Buffer", "Texture", "Framebuffer" or "VertexArray"."""

    def delete(self, kind: str, name: int) -> None: ...

    def link(self, vertex: str, fragment: str) -> int | str:
        """A new program, or else the compiler's log."""

    def web_objection(self, fragment: str) -> str:
        """The log of compiling it, with no prelude, for a browser: if that is tried and fails."""

    def uniform(self, program: int, name: str) -> int: ...

    def framebuffer(self) -> int:
        """The one that is bound when a frame begins."""


def is_software(gl: Gl) -> bool:
    """Whether it is Mesa's renderer for machines with no GPU."""
    return "llvmpipe" in gl.renderer
