"""A pixel-art world with shaders. Run it to write its sample, if that is missing."""

from pathlib import Path

from stunecs import (
    Bloom,
    Box,
    Crt,
    Dissolve,
    Look,
    Position,
    Shader,
    Velocity,
    Viewport,
    World,
)


class Wash(Shader):
    color: Shader.Color = "white"
    glsl = "vec4 shade(vec2 uv) { return picture(uv) * color; }"


def play(world):
    camera = world.camera
    camera.resolution, camera.zoom, camera.pixel_hud = (160, 90), 8, True
    hero = world.spawn(Position(), Velocity(2.3, 0), Look(Box(2, 2)), Dissolve(0, "red", 3))
    world.spawn(Bloom(2, 0.5, 0.1))
    world.spawn(Crt(90, 0.5, 0.1, 0.2, hud=False), Wash("gold"))
    world.spawn(Viewport((0, 0, 0.3, 0.3), zoom=4, follow=hero, smoothing=0.4))
    camera.follow(hero, smoothing=0.3)
    world.tween(hero, Dissolve, 2, ease="linear", amount=1)
    world.run(seconds=0.5)


if __name__ == "__main__" and not (path := Path(__file__).with_suffix(".save")).exists():
    with World() as made:
        play(made)
        made.save(path)
