"""Draws a canvas into whichever framebuffer is bound.

It uses only what OpenGL 3.3 core and WebGL 2 share, through the host's `Gl`.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Protocol
from weakref import ref

import numpy as np

from ...ecs.fields import Array
from .. import shaders
from ..canvas import Canvas
from ..instances import QUAD, SHAPE, Batch, Clip, Page
from .projection import Viewport

_UNIFORMS = ("half_size", "unit")
_SOURCES = {
    "shapes": (shaders.SHAPE_VERTEX, shaders.SHAPE_FRAGMENT),
    "textured": (
        shaders.TEXTURED + shaders.SHAPE_VERTEX,
        shaders.TEXTURED + shaders.SHAPE_FRAGMENT,
    ),
    "crisp": (shaders.QUAD_VERTEX, shaders.CRISP_FRAGMENT),
    "smooth": (shaders.QUAD_VERTEX, shaders.SMOOTH_FRAGMENT),
    "darkening": (shaders.QUAD_VERTEX, shaders.OVER_WHITE + shaders.SMOOTH_FRAGMENT),
    "lights": (shaders.LIGHT_VERTEX, shaders.LIGHT_FRAGMENT),
    "cover": (shaders.COVER_VERTEX, shaders.COVER_FRAGMENT),
    **{
        name: (shaders.QUAD_VERTEX, f"#define BLENDED {formula}\n{shaders.SMOOTH_FRAGMENT}")
        for name, formula in shaders.BLENDED.items()
    },
}
_BLENDS = {
    "normal": ("GL_FUNC_ADD", "GL_ONE", "GL_ONE_MINUS_SRC_ALPHA"),
    "add": ("GL_FUNC_ADD", "GL_ONE", "GL_ONE"),
    "multiply": ("GL_FUNC_ADD", "GL_DST_COLOR", "GL_ONE_MINUS_SRC_ALPHA"),
    "screen": ("GL_FUNC_ADD", "GL_ONE", "GL_ONE_MINUS_SRC_COLOR"),
    "darken": ("GL_MIN", "GL_ONE", "GL_ONE"),
    "lighten": ("GL_MAX", "GL_ONE", "GL_ONE"),
}
_IDLE_FRAMES = 600
"""A texture that has gone unused for this long is freed."""
_CHUNK = 15 * shaders.ROW
"""The most instances in one upload. 16 bits number their vertices, short of WebGL's 65,535."""
_SOFTWARE_CALL = 170
"""Mesa's software renderer fills an upright quad as one rectangle, in half the time of
two triangles. But it cuts a longer call after 1,023 vertices, and then finds no quads in it."""

# The data textures of the poses and of the styles.
_UNITS = ("GL_TEXTURE1", "GL_TEXTURE2")
_LAYOUTS = (
    ("GL_RGBA32F", "GL_RGBA", "GL_FLOAT"),
    ("GL_RGBA32UI", "GL_RGBA_INTEGER", "GL_UNSIGNED_INT"),
)
_TEXEL = 16  # bytes
_MOST_TEXELS = (1, max(SHAPE.itemsize, QUAD.itemsize) // _TEXEL)  # for an instance


class Gl(Protocol):
    """OpenGL's constants and functions by their C names, but for those that return by pointer."""

    prelude: str
    """What each shader begins with."""
    renderer: str

    def __getattr__(self, name: str) -> Any: ...

    def create(self, kind: str) -> int:
        """A new "Buffer", "Texture", "Framebuffer" or "VertexArray"."""

    def delete(self, kind: str, name: int) -> None: ...

    def link(self, vertex: str, fragment: str) -> int: ...

    def uniform(self, program: int, name: str) -> int: ...

    def framebuffer(self) -> int:
        """The one that is bound."""

    def viewport(self) -> tuple[int, ...]: ...


class _Program:
    """Linked shaders."""

    def __init__(self, gl: Gl, vertex: str, fragment: str) -> None:
        self._gl, self.name = gl, gl.link(gl.prelude + vertex, gl.prelude + fragment)
        gl.glUseProgram(self.name)
        for unit, sampler in enumerate(("page", "poses", "styles", "backdrop")):
            gl.glUniform1i(gl.uniform(self.name, sampler), unit)
        self._places = [gl.uniform(self.name, name) for name in _UNIFORMS]

    def use(self, view: Viewport) -> None:
        gl = self._gl
        half_size, unit = self._places
        gl.glUseProgram(self.name)
        gl.glUniform2f(half_size, view.size[0] / 2, view.size[1] / 2)
        gl.glUniform1f(unit, view.unit)


class _Instances:
    """What carries a batch: textures for its poses and its styles, and two triangles for each."""

    def __init__(self, gl: Gl) -> None:
        self._gl = gl
        self._units = [getattr(gl, name) for name in _UNITS]
        self._layouts = [[getattr(gl, name) for name in layout] for layout in _LAYOUTS]
        self._array = gl.create("VertexArray")
        self._buffers = numbers, indices = [gl.create("Buffer") for _ in range(2)]
        self._textures = [gl.create("Texture") for _ in range(2)]
        self.bind()
        vertices = np.arange(4 * _CHUNK, dtype=np.uint32)
        _fill(gl, gl.GL_ARRAY_BUFFER, numbers, vertices)
        gl.glVertexAttribIPointer(0, 1, gl.GL_UNSIGNED_INT, 0, 0)
        gl.glEnableVertexAttribArray(0)
        triangles = vertices[::4, None] + (0, 1, 2, 2, 1, 3)
        _fill(gl, gl.GL_ELEMENT_ARRAY_BUFFER, indices, triangles.astype(np.uint16))
        for unit, (stored, form, kind), texels in zip(
            self._units, self._layouts, _MOST_TEXELS, strict=True
        ):
            gl.glActiveTexture(unit)
            for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
                gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_NEAREST)
            size = shaders.ROW, texels * _CHUNK // shaders.ROW
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, stored, *size, 0, form, kind, None)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def bind(self) -> None:
        gl = self._gl
        gl.glBindVertexArray(self._array)
        for unit, texture in zip(self._units, self._textures, strict=True):
            gl.glActiveTexture(unit)
            gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def upload(self, batch: Batch) -> None:
        gl = self._gl
        arrays = map(np.ascontiguousarray, (batch.poses, batch.styles))
        for unit, (_, form, kind), array in zip(self._units, self._layouts, arrays, strict=True):
            gl.glActiveTexture(unit)
            (rows, rest), data = divmod(array.nbytes // _TEXEL, shaders.ROW), array.ctypes.data
            if rows:
                gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, shaders.ROW, rows, form, kind, data)
            if rest:
                data += rows * shaders.ROW * _TEXEL
                gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, rows, rest, 1, form, kind, data)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def draw(self, first: int, count: int) -> None:
        gl = self._gl
        gl.glDrawElements(gl.GL_TRIANGLES, 6 * count, gl.GL_UNSIGNED_SHORT, 12 * first)

    def close(self) -> None:
        gl = self._gl
        for texture in self._textures:
            gl.delete("Texture", texture)
        for buffer in self._buffers:
            gl.delete("Buffer", buffer)
        gl.delete("VertexArray", self._array)


def _fill(gl: Gl, target: int, buffer: int, array: Array) -> None:
    data = np.ascontiguousarray(array)
    gl.glBindBuffer(target, buffer)
    gl.glBufferData(target, data.nbytes, data.ctypes.data, gl.GL_STATIC_DRAW)


class _Texture:
    """The GPU's copy of a page."""

    def __init__(self, gl: Gl) -> None:
        self._gl, self.name = gl, gl.create("Texture")
        self.last_used = 0
        self._shape: tuple[int, ...] = ()
        self._written = 0

    def bind(self, page: Page) -> None:
        gl = self._gl
        target, layout = gl.GL_TEXTURE_2D, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        gl.glBindTexture(target, self.name)
        height, width = page.pixels.shape[:2]
        if self._shape != page.pixels.shape:
            for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
                gl.glTexParameteri(target, name, gl.GL_LINEAR)
            for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
                gl.glTexParameteri(target, name, gl.GL_CLAMP_TO_EDGE)
            data = page.pixels.ctypes.data
            gl.glTexImage2D(target, 0, gl.GL_RGBA8, width, height, 0, *layout, data)
        elif count := page.writes - self._written:
            news = [*page.written][-count:] if count <= len(page.written) else [(0, height)]
            top, bottom = min(rows[0] for rows in news), max(rows[1] for rows in news)
            data = page.pixels[top:].ctypes.data
            gl.glTexSubImage2D(target, 0, 0, top, width, bottom - top, *layout, data)
        self._shape, self._written = page.pixels.shape, page.writes


class _LightMap:
    """A texture to add lights up in, at half the resolution, since they have no fine detail."""

    def __init__(self, gl: Gl) -> None:
        self._gl = gl
        self.texture, self._name = _Texture(gl), gl.create("Framebuffer")
        self._page = Page(1, 1)

    def bind(self, size: tuple[int, int]) -> None:
        gl = self._gl
        width, height = ((side + 1) // 2 for side in size)
        if self._page.pixels.shape[:2] != (height, width):
            self._page = Page(width, height)
        self.texture.bind(self._page)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._name)
        place = gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D
        gl.glFramebufferTexture2D(*place, self.texture.name, 0)
        gl.glViewport(0, 0, width, height)

    def close(self) -> None:
        gl = self._gl
        gl.delete("Framebuffer", self._name)
        gl.delete("Texture", self.texture.name)


class Gpu:
    """The GL objects of one context, which must be current for every call."""

    def __init__(self, gl: Gl) -> None:
        self._gl, self._instances = gl, _Instances(gl)
        self._blends = {key: [getattr(gl, name) for name in row] for key, row in _BLENDS.items()}
        self._programs: dict[str, _Program] = {}
        self._textures: dict[ref[Page], _Texture] = {}
        self._light_maps: dict[tuple[int, int], _LightMap] = {}
        self._frame, self._backdrop = 0, Page(1, 1)
        self._software = "llvmpipe" in gl.renderer

    def draw(self, canvas: Canvas) -> None:
        """Clear the framebuffer, and draw everything on the canvas."""
        gl = self._gl
        self._frame += 1
        gl.glEnable(gl.GL_BLEND)
        self._instances.bind()
        gl.glViewport(0, 0, *canvas.view.size)
        if 2 * canvas.view.half != canvas.view.size:
            _clear(gl, (0, 0, 0))
        for part in (canvas, *canvas.insets):
            _enter(gl, part)
            _clear(gl, part.background)
            for batch in part.runs(hud=False):
                _enter(gl, part, batch.clip)
                self._draw_lights(batch, part) if batch.ambient else self._draw(batch, part.view)
        for batch in canvas.runs(hud=True):
            _enter(gl, canvas, batch.clip)
            self._draw(batch, canvas.view)
        gl.glBindVertexArray(0)
        gl.glUseProgram(0)
        gl.glBlendEquation(gl.GL_FUNC_ADD)
        gl.glDisable(gl.GL_BLEND)
        gl.glDisable(gl.GL_SCISSOR_TEST)
        self._free_textures(self._frame - _IDLE_FRAMES)

    def _use(self, name: str, view: Viewport, blend: str) -> None:
        gl = self._gl
        if name not in self._programs:
            self._programs[name] = _Program(gl, *_SOURCES[name])
        self._programs[name].use(view)
        equation, source, target = self._blends[blend]
        gl.glBlendEquation(equation)
        gl.glBlendFuncSeparate(source, target, gl.GL_ZERO, gl.GL_ONE)

    def _draw(self, batch: Batch, view: Viewport, program: str | None = None) -> None:
        if batch.page is not None:
            self._bind(batch.page)
        if batch.styles.dtype == SHAPE:
            program = "textured" if batch.page else "shapes"
        program = program or ("smooth" if batch.filtered else "crisp")
        if batch.blend in shaders.BLENDED:
            self._copy_backdrop()
            self._use(batch.blend, view, "normal")
        else:
            self._use("darkening" if batch.blend == "darken" else program, view, batch.blend)
        for start in range(0, len(batch.poses), _CHUNK):
            self._draw_chunk(batch[start : start + _CHUNK])

    def _copy_backdrop(self) -> None:
        gl = self._gl
        box = gl.viewport()
        gl.glActiveTexture(gl.GL_TEXTURE3)
        self._bind(self._backdrop)
        gl.glCopyTexImage2D(
            gl.GL_TEXTURE_2D, 0, gl.GL_RGB, 0, 0, box[0] + box[2], box[1] + box[3], 0
        )
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def _draw_lights(self, batch: Batch, canvas: Canvas) -> None:
        """Add them to the ambient light, and multiply what has been drawn by the sum."""
        gl = self._gl
        outer = gl.framebuffer()
        gl.glDisable(gl.GL_SCISSOR_TEST)
        if (size := canvas.view.size) not in self._light_maps:
            self._light_maps[size] = _LightMap(gl)
        (light_map := self._light_maps[size]).bind(size)
        light_map.texture.last_used = self._frame
        _clear(gl, batch.ambient)
        self._draw(replace(batch, blend="add"), canvas.view, "lights")
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, outer)
        _enter(gl, canvas)
        gl.glBindTexture(gl.GL_TEXTURE_2D, light_map.texture.name)
        self._use("cover", canvas.view, "multiply")
        self._instances.draw(0, 1)

    def read(self, size: tuple[int, int]) -> Array:
        """The framebuffer as (height, width, 3) bytes, top row first."""
        gl = self._gl
        width, height = size
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return np.ascontiguousarray(pixels[::-1, :, :3])

    def close(self) -> None:
        self._instances.close()
        for program in self._programs.values():
            self._gl.glDeleteProgram(program.name)
        self._free_textures(self._frame + 1)

    def _draw_chunk(self, batch: Batch) -> None:
        self._instances.upload(batch)
        count, step = len(batch.poses), _SOFTWARE_CALL if self._software else _CHUNK
        for first in range(0, count, step):
            self._instances.draw(first, min(step, count - first))

    def _bind(self, page: Page) -> None:
        if (texture := self._textures.get(ref(page))) is None:
            texture = self._textures[ref(page)] = _Texture(self._gl)
        texture.last_used = self._frame
        texture.bind(page)

    def _free_textures(self, unused_since: int) -> None:
        for page, texture in list(self._textures.items()):
            if page() is None or texture.last_used < unused_since:
                self._gl.delete("Texture", self._textures.pop(page).name)
        for size, light_map in list(self._light_maps.items()):
            if light_map.texture.last_used < max(unused_since, self._frame):
                self._light_maps.pop(size).close()


def _enter(gl: Gl, canvas: Canvas, clip: Clip | None = None) -> None:
    """Draw in its part of the framebuffer alone."""
    (left, bottom), (width, height), half = canvas.corner, canvas.view.size, canvas.view.half
    bar_x, bar_y = round(width / 2 - half.x), round(height / 2 - half.y)
    gl.glViewport(left, bottom, width, height)
    gl.glEnable(gl.GL_SCISSOR_TEST)
    x0, y0, x1, y1 = bar_x, bar_y, width - bar_x, height - bar_y
    if clip:
        x0, x1 = (round(min(max(width / 2 + x, x0), x1)) for x in clip[::2])
        y0, y1 = (round(min(max(height / 2 + y, y0), y1)) for y in clip[1::2])
    gl.glScissor(left + x0, bottom + y0, x1 - x0, y1 - y0)


def _clear(gl: Gl, color: Any) -> None:
    gl.glClearColor(color[0] / 255, color[1] / 255, color[2] / 255, 1)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
