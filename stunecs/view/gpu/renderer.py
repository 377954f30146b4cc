"""The order of a frame: the world, its insets, their shaders, the HUD, and what lies over all."""

from __future__ import annotations

import math

import numpy as np

from ...ecs.fields import Array
from ..canvas import Canvas
from ..instances import SHAPE, Batch
from ..painters.shading import Shading
from ..shaders.quads import BLEND_MODES
from .areas import Area, Box
from .gl import UNITS, Gl, is_software
from .instance_stream import InstanceStream
from .programs import Key, Program
from .state import BLENDS, State
from .surfaces import Surfaces, Target, Texture

_BLACK = (0, 0, 0)


class Gpu:
    """The GL objects of one context, which must be current for every call."""

    def __init__(self, gl: Gl) -> None:
        self._gl, self._state = gl, State(gl)
        self._stream, self._surfaces = InstanceStream(gl), Surfaces(gl)
        self._copy = Texture(gl)
        """Of what has been drawn so far, for a shader to read."""
        self._bound: Texture | None = None
        self._whole: Box | None = None
        """The framebuffer's own box, inside which nothing needs a scissor."""
        self._time = 0.0

    def draw(self, canvas: Canvas) -> None:
        """Clear the framebuffer, and draw everything on the canvas."""
        self._time = canvas.time
        self._begin((0, 0, *(canvas.view.window or canvas.view.size)))
        try:
            self._draw_frame(canvas)
        finally:
            self._end()

    def read(self, size: tuple[int, int]) -> Array:
        """The framebuffer as (height, width, 3) bytes, top row first."""
        gl = self._gl
        width, height = size
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return np.ascontiguousarray(pixels[::-1, :, :3])

    def close(self) -> None:
        self._stream.close()
        self._state.programs.close()
        self._surfaces.close()
        self._copy.close()

    def _begin(self, whole: Box) -> None:
        self._whole, self._bound = whole, None
        self._state.begin()
        self._stream.bind()

    def _end(self) -> None:
        assert self._whole
        self._state.viewport(self._whole)
        self._state.end()
        self._surfaces.end_frame()

    def _draw_frame(self, canvas: Canvas) -> None:
        view, window, parts = canvas.view, Area.of(canvas.view), (canvas, *canvas.insets)
        worlds, hud = [[*part.runs(hud=False)] for part in parts], [*canvas.runs(hud=True)]
        is_filtered = bool(view.pixel or canvas.effects[False] or canvas.effects[True])
        # The inspector and the window's notices are not part of the game's picture.
        world_overlay = _split_overlay(worlds[0]) if is_filtered else []
        hud_overlay = _split_overlay(hud) if is_filtered else []
        self._stream.load([*worlds, world_overlay, hud, hud_overlay])
        if window.shown != self._whole:
            self._state.clear(_BLACK, None)
        area = Area.pixelated(view) if view.pixel else window
        target = self._enter_target("picture", area.box[2:], view.pixel < 1) if view.pixel else None
        for part, batches in zip(parts, worlds, strict=True):
            own = area
            if part is not canvas:
                own = Area.pixelated(part.view) if target else Area.of(part.view, view.corner)
            self._state.clear(part.background, self._scissor_for(own))
            if part is canvas and is_software(self._gl):
                self._gl.glFlush()  # its threads then clear while this one places the vertices
            self._draw_batches(batches, own)
            if part is not canvas:
                self._shade(part.effects[False], own)
        self._shade(canvas.effects[False], area)
        if target:
            if view.pixel_hud:
                self._draw_batches(hud, area)
                hud = []
            self._state.draw_into(None)
            self._cover(target, window, "replace")
        self._draw_batches(world_overlay + hud, window)
        self._shade(canvas.effects[True], window)
        self._draw_batches(hud_overlay, window)

    def _draw_batches(self, batches: list[Batch], area: Area) -> None:
        state, scissor = self._state, self._scissor_for(area)
        for batch in batches:
            if batch.ambient:
                self._draw_lights(batch, area)
            else:
                state.viewport(area.box)
                state.scissor(area.clipped(batch.clip) if batch.clip else scissor)
                self._draw(batch, area)

    def _draw(self, batch: Batch, area: Area) -> None:
        shading, blend = batch.shader, batch.blend
        mode = BLEND_MODES.get(blend, 0)
        if is_shape := batch.styles.dtype == SHAPE:
            name = "textured" if batch.page else "shapes"
        elif shading:
            name = "quads"
        elif mode:
            name = "blended"
        else:  # at the camera's resolution, a picture may be shrunken that is not in the window
            name = "smooth" if batch.filtered or area.projection[3] else "crisp"
        key: Key = (name, shading.codes) if shading else name
        program = self._state.use(key, blend if blend in BLENDS else "normal")
        program.set("projection", "4f", area.projection)
        if shading:
            self._set_uniforms(program, shading, shading.bounds)
        if not is_shape and (shading or mode):
            program.set("mode", "1i", (mode,))
            left, bottom, width, height = area.shown
            self._bind_backdrop((0, 0, left + width, bottom + height) if mode > 0 else None)
        if batch.page is not None:
            self._bind(self._surfaces.texture(batch.page))
        self._stream.draw(batch, program)

    def _draw_lights(self, batch: Batch, area: Area) -> None:
        """Add them to the ambient light, and multiply what has been drawn by the sum.

        They have no fine detail, so they are added up at half the resolution.
        """
        assert batch.page
        state, (width, height) = self._state, area.box[2:]
        outer, size = state.remember_framebuffer(), ((width + 1) // 2, (height + 1) // 2)
        light_map = self._enter_target("lights", size, True)
        state.viewport((0, 0, *size))
        state.clear(batch.ambient, None)
        (program := state.use("lights", "add")).set("projection", "4f", area.projection)
        self._bind(self._surfaces.texture(batch.page))
        self._stream.draw(batch, program)
        state.draw_into(outer)
        self._cover(light_map, area, "multiply")

    def _shade(self, effects: list[Shading], area: Area) -> None:
        """Replace what has been drawn in the area by each shader's result in turn."""
        for shading in effects if min(area.shown[2:]) > 0 else ():
            program = self._state.use(("picture", shading.codes), "replace")
            self._set_uniforms(program, shading, area.shown)
            self._copy.copy_framebuffer(area.shown)
            self._bound = self._copy
            self._state.viewport(area.shown)
            self._state.scissor(None)
            self._stream.draw_quads(1)

    def _cover(self, texture: Texture, area: Area, blend: str) -> None:
        self._state.use("cover", blend)
        self._state.viewport(area.box)
        self._state.scissor(self._scissor_for(area))
        self._bind(texture)
        self._stream.draw_quads(1)

    def _set_uniforms(self, program: Program, shading: Shading, bounds: tuple[float, ...]) -> None:
        program.set("seconds", "1f", (self._time,))
        program.set("bounds", "4f", bounds)
        for number, value in enumerate(shading.uniforms):
            program.set(f"field{number}", "4f", value)

    def _enter_target(self, purpose: str, size: tuple[int, int], smooth: bool) -> Target:
        self._state.remember_framebuffer()
        target, self._bound = self._surfaces.target(purpose, size, smooth), None
        self._state.draw_into(target.framebuffer)
        return target

    def _scissor_for(self, area: Area) -> Box | None:
        return None if area.shown == self._whole and not area.projection[3] else area.shown

    def _bind(self, texture: Texture) -> None:
        if texture is not self._bound:
            self._bound = texture
            texture.bind()

    def _bind_backdrop(self, box: Box | None) -> None:
        """With a box, copy that part of the framebuffer into it."""
        gl = self._gl
        gl.glActiveTexture(gl.GL_TEXTURE0 + UNITS["backdrop"])
        self._copy.copy_framebuffer(box) if box else self._copy.bind()
        gl.glActiveTexture(gl.GL_TEXTURE0)


def _split_overlay(batches: list[Batch]) -> list[Batch]:
    """Take those with an infinite z off the end of the list."""
    count = sum(bool(np.min(batch.z) == math.inf) for batch in batches)
    overlay = batches[len(batches) - count :]
    del batches[len(batches) - count :]
    return overlay
