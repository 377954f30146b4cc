"""The hills, what they are made of, and the sky behind them."""

import numpy as np

from stunecs import Circle, Collider, Component, Look, Polygon, Position, Shape, Sprite, Vec2, World
from stunecs.portable import sin

WIDTH, DEPTH = 64.0, 7.0
BOUNDS = -2.0, -DEPTH, WIDTH + 2, 60.0


class Ground(Component):
    """Tags the one body that shells dig into."""


def soil() -> np.ndarray:
    """Strata with grit in them, which repeat in both directions."""
    rows, columns = np.indices((64, 64)) * np.pi / 32
    strata = (
        np.sin(3 * rows + np.sin(columns)) * 0.07 + np.sin(7 * rows - np.cos(2 * columns)) * 0.04
    )
    shade = 0.85 + strata + np.random.default_rng(1).uniform(-0.05, 0.05, (64, 64))
    pixels: np.ndarray = (shade[..., None] * (168, 120, 78)).astype(np.uint8)
    return pixels


def add_land(world: World) -> list[Vec2]:
    """Returns the skyline, which has a hill in the middle to shoot over."""
    shifts = [world.random.uniform(0, 6) for _ in range(2)]
    skyline = []
    for x in np.linspace(0, WIDTH, 129).tolist():
        out = (x - WIDTH / 2) / 8
        rolling = 0.9 * sin(x / 4 + shifts[0]) + 0.25 * sin(x / 1.5 + shifts[1])
        skyline.append(Vec2(x, 2 + rolling + 7 / (1 + out * out)))
    hills = Polygon([(WIDTH, -DEPTH), (0, -DEPTH), *skyline])
    look = Look(texture=soil(), texture_size=7, color="white", outline="#79c257", outline_width=3)
    world.spawn(Ground(), Collider(hills, friction=0.9), look)

    dusk = np.linspace((30, 44, 96), (250, 186, 140), 64).astype(np.uint8)[:, None]
    world.spawn(Position(WIDTH / 2, 18), Sprite(dusk, 3 * WIDTH, 52, smooth=True, z=-9))
    for far, color in ((2, "#a98aa2"), (1, "#7d6f94")):
        peaks = [(x, 3 * far + world.random.uniform(1, 5)) for x in range(-12, 80, 4 + far)]
        world.spawn(Look(Polygon([(80, -12), (-12, -12), *peaks]), color, z=-5 - far))
    world.camera.background = (30, 44, 96)
    return skyline


def dig(world: World, place: Vec2, radius: float) -> None:
    for ground, (collider, _) in world.query(Collider, Ground):
        if isinstance(collider.shape, Shape) and (
            left := collider.shape.minus(Circle(radius), at=place)
        ):
            collider.shape = left
        else:
            world.despawn(ground)
