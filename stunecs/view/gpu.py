"""Draws a canvas with OpenGL 3.3, into whichever framebuffer is bound. Imports pyglet."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ..ecs.fields import Array
from . import shaders
from .atlas import Page
from .canvas import Canvas
from .instances import QUAD, SHAPE, Batch

# Each attribute is four values: their type, whether bytes mean 0 to 1, and their offset.
_FLOATS, _BYTES, _SHORTS = gl.GL_FLOAT, gl.GL_UNSIGNED_BYTE, gl.GL_UNSIGNED_SHORT
_SHAPE_ATTRIBUTES = ((_FLOATS, 0, 0), (_FLOATS, 0, 16), (_BYTES, 1, 32), (_BYTES, 1, 36))
_QUAD_ATTRIBUTES = ((_FLOATS, 0, 0), (_SHORTS, 0, 16), (_BYTES, 1, 24), (_BYTES, 0, 28))

_IDLE_FRAMES = 600
"""A texture that has gone unused for this long is freed."""
_SOFTWARE_CHUNK = 1024
"""Mesa's software renderer fills pixels on other threads, but only from a flush on. Given its
instances a few at a time, it fills one lot while this thread sets up the next."""


def _create(generate: Any) -> gl.GLuint:
    name = gl.GLuint()
    generate(1, ctypes.byref(name))
    return name


class _Pipeline:
    """A program, with a buffer of poses and a buffer of styles."""

    def __init__(
        self, vertex: str, fragment: str, stride: int, attributes: Sequence[tuple[int, int, int]]
    ) -> None:
        self.program = ShaderProgram(Shader(vertex, "vertex"), Shader(fragment, "fragment"))
        self._array = _create(gl.glGenVertexArrays)
        self._buffers = [_create(gl.glGenBuffers) for _ in range(2)]
        gl.glBindVertexArray(self._array)
        for index, (kind, normalized, offset) in enumerate([(_FLOATS, 0, 0), *attributes]):
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[index > 0])
            gl.glEnableVertexAttribArray(index)
            gl.glVertexAttribPointer(index, 4, kind, normalized, stride if index else 16, offset)
            gl.glVertexAttribDivisor(index, 1)

    def upload(self, batch: Batch) -> None:
        for buffer, array in zip(self._buffers, (batch.poses, batch.styles), strict=True):
            data = np.ascontiguousarray(array)
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
            gl.glBufferData(gl.GL_ARRAY_BUFFER, data.nbytes, data.ctypes.data, gl.GL_STREAM_DRAW)

    def draw(self, batch: Batch) -> None:
        self.program.use()
        gl.glBindVertexArray(self._array)
        self.upload(batch)
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(batch.poses))

    def close(self) -> None:
        for buffer in self._buffers:
            gl.glDeleteBuffers(1, buffer)
        gl.glDeleteVertexArrays(1, self._array)
        self.program.delete()


class _Texture:
    """The GPU's copy of a page."""

    def __init__(self) -> None:
        self.name = _create(gl.glGenTextures)
        self.last_used = 0
        self._shape: tuple[int, ...] = ()
        self._written = 0

    def bind(self, page: Page) -> None:
        target, layout = gl.GL_TEXTURE_2D, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glBindTexture(target, self.name)
        height, width = page.pixels.shape[:2]
        if self._shape != page.pixels.shape:
            for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
                gl.glTexParameteri(target, name, gl.GL_LINEAR)
            for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
                gl.glTexParameteri(target, name, gl.GL_CLAMP_TO_EDGE)
            data = page.pixels.ctypes.data
            gl.glTexImage2D(target, 0, gl.GL_RGBA8, width, height, 0, *layout, data)
        elif news := page.written[self._written :]:
            top, bottom = min(rows[0] for rows in news), max(rows[1] for rows in news)
            data = page.pixels[top:].ctypes.data
            gl.glTexSubImage2D(target, 0, 0, top, width, bottom - top, *layout, data)
        self._shape, self._written = page.pixels.shape, len(page.written)


class Gpu:
    """The GL objects of one context, which must be current for every call."""

    def __init__(self) -> None:
        self._shapes = _Pipeline(
            shaders.SHAPE_VERTEX, shaders.SHAPE_FRAGMENT, SHAPE.itemsize, _SHAPE_ATTRIBUTES
        )
        self._crisp, self._smooth = (
            _Pipeline(shaders.QUAD_VERTEX, fragment, QUAD.itemsize, _QUAD_ATTRIBUTES)
            for fragment in (shaders.CRISP_FRAGMENT, shaders.SMOOTH_FRAGMENT)
        )
        self._pipelines = self._shapes, self._crisp, self._smooth
        self._textures: dict[Page, _Texture] = {}
        self._frame = 0
        self._software = "llvmpipe" in gl.gl_info.get_renderer()

    def draw(self, canvas: Canvas) -> None:
        """Clear the framebuffer, and draw everything on the canvas."""
        view = canvas.view
        self._frame += 1
        self._clear(canvas)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        for pipeline in self._pipelines:
            pipeline.program["half_size"] = view.size[0] / 2, view.size[1] / 2
        self._shapes.program["unit"] = view.unit
        for batch in canvas.runs():
            self._draw_run(batch)
        gl.glBindVertexArray(0)
        gl.glUseProgram(0)
        gl.glDisable(gl.GL_BLEND)
        gl.glDisable(gl.GL_SCISSOR_TEST)
        self._free_textures(self._frame - _IDLE_FRAMES)

    def read(self, size: tuple[int, int]) -> Array:
        """The framebuffer as (height, width, 3) bytes, top row first."""
        width, height = size
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return np.ascontiguousarray(pixels[::-1, :, :3])

    def close(self) -> None:
        for pipeline in self._pipelines:
            pipeline.close()
        self._free_textures(self._frame + 1)

    def _draw_run(self, batch: Batch) -> None:
        if batch.page is None:
            pipeline = self._shapes
            pipeline.program["opaque"] = float(not batch.glow)
        else:
            pipeline = self._smooth if batch.filtered else self._crisp
            self._bind(batch.page)
        count = len(batch.poses)
        if not self._software or count <= _SOFTWARE_CHUNK:
            pipeline.draw(batch)
            return
        for start in range(0, count, _SOFTWARE_CHUNK):
            pipeline.draw(batch[start : start + _SOFTWARE_CHUNK])
            gl.glFlush()

    def _clear(self, canvas: Canvas) -> None:
        (width, height), half = canvas.view.size, canvas.view.half
        gl.glViewport(0, 0, width, height)
        bar_x, bar_y = round(width / 2 - half.x), round(height / 2 - half.y)
        if bar_x or bar_y:
            gl.glClearColor(0, 0, 0, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
            gl.glEnable(gl.GL_SCISSOR_TEST)
            gl.glScissor(bar_x, bar_y, width - 2 * bar_x, height - 2 * bar_y)
        red, green, blue, _ = (channel / 255 for channel in canvas.background)
        gl.glClearColor(red, green, blue, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)

    def _bind(self, page: Page) -> None:
        if page not in self._textures:
            self._textures[page] = _Texture()
        self._textures[page].last_used = self._frame
        self._textures[page].bind(page)

    def _free_textures(self, unused_since: int) -> None:
        for page, texture in list(self._textures.items()):
            if texture.last_used < unused_since:
                gl.glDeleteTextures(1, self._textures.pop(page).name)
