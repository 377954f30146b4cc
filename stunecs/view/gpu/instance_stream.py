"""Carries batches to the GPU in one data texture, and draws two triangles for each instance."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...ecs.fields import Array
from ...native.bundle import address_of
from ..instances import QUAD, SHAPE, Batch
from ..shaders import ROW
from .gl import UNITS, Gl, is_software
from .programs import Program
from .state import BLENDS

_TEXEL = 16  # bytes
_ROW_BYTES = ROW * _TEXEL
_CHUNK = 15 * ROW
"""The most instances in one call. 16 bits number their vertices, short of WebGL's 65,535."""
_SOFTWARE_CALL = 170
"""Mesa's software renderer fills an upright quad as one rectangle, in half the time of
two triangles. But it cuts a longer call after 1,023 vertices, and then finds no quads in it."""

# The texture's rows: first those that a frame's batches share, then the poses and the styles of
# one chunk of a batch that did not fit there.
_POSE_ROW = 32
_STYLE_ROW = _POSE_ROW + _CHUNK // ROW
_ROWS = _STYLE_ROW + _CHUNK // ROW * max(SHAPE.itemsize, QUAD.itemsize) // _TEXEL


class InstanceStream:
    """An upload may have to wait for earlier draw calls, so a frame's batches go up as one."""

    def __init__(self, gl: Gl) -> None:
        self._gl, self._unit = gl, gl.GL_TEXTURE0 + UNITS["instances"]
        self._step = _SOFTWARE_CALL if is_software(gl) else _CHUNK
        self._layout = gl.GL_RGBA_INTEGER, gl.GL_UNSIGNED_INT
        self._array, self._texture = gl.create("VertexArray"), gl.create("Texture")
        self._buffers = numbers, indices = gl.create("Buffer"), gl.create("Buffer")
        self._loaded = b""
        self._places: dict[int, tuple[tuple[int, int], int]] = {}
        """By a loaded batch's id: the texels where its poses and styles begin, and their count."""
        self.bind()
        vertices = np.arange(4 * _CHUNK, dtype=np.uint32)
        self._fill(gl.GL_ARRAY_BUFFER, numbers, vertices)
        gl.glVertexAttribIPointer(0, 1, gl.GL_UNSIGNED_INT, 0, 0)
        gl.glEnableVertexAttribArray(0)
        triangles = vertices[::4, None] + (0, 1, 2, 2, 1, 3)
        self._fill(gl.GL_ELEMENT_ARRAY_BUFFER, indices, triangles.astype(np.uint16))
        gl.glActiveTexture(self._unit)
        for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_NEAREST)
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA32UI, ROW, _ROWS, 0, *self._layout, None)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def bind(self) -> None:
        gl = self._gl
        gl.glBindVertexArray(self._array)
        gl.glActiveTexture(self._unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def load(self, planes: Iterable[list[Batch]]) -> None:
        """Upload as many of a frame's batches as fit, unless they are as in the last frame.

        Neighbours that are drawn alike become one call: only the first of them stays in its list.
        """
        runs: list[list[Batch]] = []
        room = _POSE_ROW * _ROW_BYTES
        for plane in planes:
            leaders, last = [], None
            for batch in plane:
                kind = None
                if (size := batch.poses.nbytes + batch.styles.nbytes) <= room:
                    room, kind = room - size, _kind_of(batch)
                    if kind == last and not batch.ambient and batch.blend in BLENDS:
                        runs[-1].append(batch)
                        continue
                    runs.append([batch])
                leaders.append(batch)
                last = kind
            plane[:] = leaders
        self._places, pieces, used = {}, list[bytes](), 0
        for run in runs:
            poses = b"".join([batch.poses.tobytes() for batch in run])
            styles = b"".join([batch.styles.tobytes() for batch in run])
            count = len(poses) // _TEXEL
            self._places[id(run[0])] = (used, used + count), count
            pieces += poses, styles
            used += count + len(styles) // _TEXEL
        if used > ROW:  # whole rows go up in one call
            pieces.append(bytes(-used % ROW * _TEXEL))
        if (data := b"".join(pieces)) != self._loaded:
            self._loaded = data
            self._upload(0, np.frombuffer(data, np.uint8))

    def draw(self, batch: Batch, program: Program) -> None:
        """Draw one of the lists that `load` was given. `program` is the one in use."""
        if place := self._places.get(id(batch)):
            program.set("first", "2i", place[0])
            self.draw_quads(place[1])
            return
        program.set("first", "2i", (_POSE_ROW * ROW, _STYLE_ROW * ROW))
        for start in range(0, len(batch.poses), _CHUNK):
            self._upload(_POSE_ROW, poses := batch.poses[start : start + _CHUNK])
            self._upload(_STYLE_ROW, batch.styles[start : start + _CHUNK])
            self.draw_quads(len(poses))

    def draw_quads(self, count: int) -> None:
        gl, step = self._gl, self._step
        for first in range(0, count, step):
            corners = 6 * min(step, count - first)
            gl.glDrawElements(gl.GL_TRIANGLES, corners, gl.GL_UNSIGNED_SHORT, 12 * first)

    def close(self) -> None:
        gl = self._gl
        gl.delete("Texture", self._texture)
        for buffer in self._buffers:
            gl.delete("Buffer", buffer)
        gl.delete("VertexArray", self._array)

    def _upload(self, row: int, array: Array) -> None:
        gl, array = self._gl, np.ascontiguousarray(array)
        (rows, rest), address = divmod(array.nbytes // _TEXEL, ROW), address_of(array)
        gl.glActiveTexture(self._unit)
        if rows:
            gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, row, ROW, rows, *self._layout, address)
        if rest:
            address += rows * _ROW_BYTES
            gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, row + rows, rest, 1, *self._layout, address)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def _fill(self, target: int, buffer: int, array: Array) -> None:
        gl, data = self._gl, np.ascontiguousarray(array)
        gl.glBindBuffer(target, buffer)
        gl.glBufferData(target, data.nbytes, data.ctypes.data, gl.GL_STATIC_DRAW)


def _kind_of(batch: Batch) -> tuple[object, ...]:
    """All that decides how it is drawn."""
    looks = batch.styles.itemsize, batch.page, batch.blend, batch.filtered
    return *looks, batch.ambient, batch.clip, batch.shader
