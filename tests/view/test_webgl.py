"""The renderer keeps to what OpenGL 3.3 core and WebGL 2 share."""

import re
from pathlib import Path

import numpy as np
import pytest

from stunecs import Circle, Look, Position, view
from stunecs.tools import catalogue
from stunecs.view import shaders

# Each is a method of WebGL2RenderingContext, some under another name: GenBuffers, GetProgramiv.
SHARED = """
    ActiveTexture AttachShader BindBuffer BindTexture BindVertexArray BlendFunc BufferData Clear
    ClearColor CreateProgram DeleteBuffers DeleteProgram DeleteTextures DeleteVertexArrays Disable
    DrawElements Enable EnableVertexAttribArray GenBuffers GenerateMipmap GenTextures
    GenVertexArrays GetProgramInfoLog GetProgramiv GetString GetUniformLocation LinkProgram
    PixelStorei ReadPixels Scissor TexImage2D TexParameteri TexSubImage2D Uniform1f Uniform1i
    BindFramebuffer BlendEquation BlendFuncSeparate DeleteFramebuffers FramebufferTexture2D
    CopyTexImage2D GenFramebuffers GetIntegerv UseProgram VertexAttribIPointer Viewport
"""


def test_it_calls_nothing_that_webgl_lacks():
    files = Path(view.__file__).with_name("gpu").glob("*.py")
    source = "".join(file.read_text("utf-8") for file in files)
    assert set(re.findall(r"\bgl\.gl([A-Z]\w+)", source)) <= set(SHARED.split())


@pytest.mark.parametrize("game", ["platformer", "pinball"])
def test_the_shaders_draw_the_same_as_glsl_es(offscreen, picture, monkeypatch, game):
    from pyglet.gl import gl_info

    from stunecs.view.desktop.opengl import OpenGl
    from stunecs.view.gpu import Gpu

    with catalogue.builder(game)() as world:
        desktop = picture(world)
        if not gl_info.have_extension("GL_ARB_ES3_compatibility"):
            pytest.skip("this driver compiles no GLSL ES")
        monkeypatch.setattr(offscreen, "gpu", gpu := Gpu(OpenGl(shaders.WEB)))
        web = picture(world)
        gpu.close()
    assert desktop.std() > 10
    assert abs(web - desktop).max() <= 1


def test_every_instance_is_drawn_across_the_rows_of_the_data_textures_and_across_uploads(
    world, picture
):
    world.camera.background, world.camera.zoom = "black", 4
    x, y = (axis.ravel() for axis in np.mgrid[:200, :101])
    colors = np.column_stack([x + 50, y + 100, np.full_like(x, 255)])
    world.spawn_many(
        Position.many(x=x - 99.5, y=y - 49.5), Look.many(color=colors, shape=Circle(0.5))
    )
    assert (picture(world)[300 + 198 - 4 * y, 480 - 398 + 4 * x] == colors).all()
