"""The page's WebGL 2 as the renderer's `Gl`."""

from typing import Any

from stunecs_page import gl

from .. import shaders


class WebGl:
    """`site/gl.js` takes numbers for objects and addresses for arrays, as OpenGL does."""

    prelude, renderer = shaders.WEB, "WebGL 2"

    def __init__(self) -> None:
        gl.start()

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, gl.find(name))

    def create(self, kind: str) -> int:
        return int(gl.create(kind))

    def delete(self, kind: str, name: int) -> None:
        gl.remove(kind, name)

    def link(self, vertex: str, fragment: str) -> int | str:
        result = gl.link(vertex, fragment)
        return result if isinstance(result, str) else int(result)

    def web_objection(self, fragment: str) -> str:
        return ""  # `link` has tried that

    def uniform(self, program: int, name: str) -> int:
        return int(gl.uniform(program, name))

    def framebuffer(self) -> int:
        return 0  # the page draws only on its canvas
