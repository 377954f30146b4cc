"""The field, the hills and the sky."""

import numpy as np

from stunecs import Box, Capsule, Circle, Collider, Look, Polygon, Position, World
from stunecs.portable import sin

LEFT, RIGHT = -5.0, 36.0


def add_scenery(world: World) -> None:
    world.camera.show(LEFT, -3, RIGHT, 22.6)
    world.camera.background = zenith = (70, 130, 205)
    for band in range(48):
        sky = np.add(zenith, np.multiply((1 - band / 48) ** 1.6, (185, 90, -25)))
        world.spawn(Position(15, band / 2), Look(Box(120, 0.6), tuple(sky), z=-10))
    for radius, color in ((3.2, "#fff4c820"), (2.4, "#fff4c830"), (1.6, "#fff8dc")):
        world.spawn(Position(8, 11), Look(Circle(radius), color, z=-9))
    for x, y, size in ((0, 16, 1.0), (14, 18, 1.3), (30, 16.5, 0.9)):
        puffs = [Capsule(5, 1.1), Circle(1, offset=(-0.6, 0.5)), Circle(0.75, offset=(0.8, 0.4))]
        cloud = world.spawn(Position(x, y), Look(puffs, "#eef4fc", scale=size, z=-8))
        world.tween(cloud, Position, 30 * size, x=x + 4, loop=True)
    for height, wave, color in (
        (6.0, 0.21, "#a9b9c9"),
        (3.6, 0.29, "#8fb3a0"),
        (1.6, 0.4, "#74a577"),
    ):
        crest = [
            (x, height * (1 + 0.3 * sin(wave * x + height) + 0.1 * sin(2.3 * wave * x)))
            for x in np.arange(-30, 60, 0.5).tolist()
        ]
        world.spawn(Look(Polygon([*crest, (60, -1), (-30, -1)]), color, z=-7))
    world.spawn(Position(15, -10), Collider(Box(400, 20), friction=0.9), Look(color="#54392b"))
    world.spawn(Position(15, -0.25), Look(Box(400, 0.5), "#5c9e43"))
