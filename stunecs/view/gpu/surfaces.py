"""Textures: the GPU's copies of pages, and the targets that it draws into."""

from __future__ import annotations

from weakref import ref

from ..instances import Page
from .gl import Gl

_IDLE_FRAMES = 600
"""A page's texture that has gone unused for this long is freed."""
_SWEEP_EVERY = 16  # frames


class Texture:
    """Making one binds it."""

    def __init__(self, gl: Gl, smooth: bool = True) -> None:
        self._gl, self.name = gl, gl.create("Texture")
        self.last_used = 0
        self._shape: tuple[int, ...] = ()
        self._written = 0
        self.bind()
        for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_LINEAR if smooth else gl.GL_NEAREST)
        for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_CLAMP_TO_EDGE)

    def bind(self) -> None:
        self._gl.glBindTexture(self._gl.GL_TEXTURE_2D, self.name)

    def allocate(self, width: int, height: int, address: int | None = None) -> None:
        gl = self._gl
        layout = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, width, height, 0, *layout, address)

    def update(self, page: Page) -> None:
        """Upload what has been written on the page since the last call."""
        gl, (height, width, _) = self._gl, page.pixels.shape
        if self._shape != page.pixels.shape:
            self.bind()
            self.allocate(width, height, page.pixels.ctypes.data)
        elif count := page.writes - self._written:
            news = [*page.written][-count:] if count <= len(page.written) else [(0, height)]
            top, bottom = min(rows[0] for rows in news), max(rows[1] for rows in news)
            data = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, page.pixels[top:].ctypes.data
            self.bind()
            gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, top, width, bottom - top, *data)
        self._shape, self._written = page.pixels.shape, page.writes

    def copy_framebuffer(self, box: tuple[int, int, int, int]) -> None:
        """Bind it, and make it a copy of that left, bottom, width and height."""
        self.bind()
        self._gl.glCopyTexImage2D(self._gl.GL_TEXTURE_2D, 0, self._gl.GL_RGB, *box, 0)

    def close(self) -> None:
        self._gl.delete("Texture", self.name)


class Target(Texture):
    """A texture with a framebuffer that draws into it. Making one binds both."""

    def __init__(self, gl: Gl, size: tuple[int, int], smooth: bool) -> None:
        super().__init__(gl, smooth)
        self.allocate(*size)
        self.framebuffer = gl.create("Framebuffer")
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.framebuffer)
        place = gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D
        gl.glFramebufferTexture2D(*place, self.name, 0)

    def close(self) -> None:
        self._gl.delete("Framebuffer", self.framebuffer)
        super().close()


class Surfaces:
    """Keeps textures for as long as they are in use."""

    def __init__(self, gl: Gl) -> None:
        self._gl, self._frame = gl, 0
        self._pages: dict[ref[Page], Texture] = {}
        self._targets: dict[tuple[str, tuple[int, int], bool], Target] = {}

    def texture(self, page: Page) -> Texture:
        """Up to date. It may have been bound for that."""
        if (texture := self._pages.get(key := ref(page))) is None:
            texture = self._pages[key] = Texture(self._gl)
        texture.last_used = self._frame
        texture.update(page)
        return texture

    def target(self, purpose: str, size: tuple[int, int], smooth: bool) -> Target:
        """It lasts for as long as each frame asks for it."""
        if (target := self._targets.get(key := (purpose, size, smooth))) is None:
            target = self._targets[key] = Target(self._gl, size, smooth)
        target.last_used = self._frame
        return target

    def end_frame(self) -> None:
        for key in [key for key, one in self._targets.items() if one.last_used < self._frame]:
            self._targets.pop(key).close()
        self._frame += 1
        if self._frame % _SWEEP_EVERY == 0:
            for page, texture in [*self._pages.items()]:
                if page() is None or texture.last_used < self._frame - _IDLE_FRAMES:
                    self._pages.pop(page).close()

    def close(self) -> None:
        for texture in (*self._pages.values(), *self._targets.values()):
            texture.close()
