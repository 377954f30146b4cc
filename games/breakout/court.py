"""The court, and the walls of bricks. A # takes two hits."""

from stunecs import Box, Chain, Collider, Component, Look, Parent, Position, Segment, World

HALF_WIDTH, CEILING, BOTTOM = 9.3, 5.3, -7.5
CELL_WIDTH, CELL_HEIGHT = 1.3, 0.6

CYAN = "#46c8ff"
COLORS = {
    "r": "#ff5d73",
    "o": "#ff9f4a",
    "y": "#ffd75e",
    "g": "#5fe0a0",
    "b": "#4fa8ff",
    "v": "#b085ff",
    "#": "#b8c2d6",
}
WALLS = {
    "Rainbow": """
        .rrrrrrrrrrr.
        .ooooooooooo.
        .yyyyyyyyyyy.
        .ggggggggggg.
        .bbbbbbbbbbb.
    """,
    "Diamonds": """
        ...v.....r...
        ..vbv...ror..
        .vb#bv.ro#or.
        vb#g#b#o#y#or
        .vb#bv.ro#or.
        ..vbv...ror..
        ...v.....r...
    """,
    "The keep": """
        #.#.#.#.#.#.#
        vvvvvvvvvvvvv
        b..#rrrrr#..b
        b..#oyyyo#..b
        b..#ooooo#..b
        ggg###.###ggg
    """,
}


class Brick(Component):
    strength: int = 1


class Wall(Component):
    """The sides and the ceiling."""


class Drain(Component):
    """Where balls are lost."""


def add_bricks(world: World, level: int) -> str:
    """Returns the wall's name."""
    name, plan = list(WALLS.items())[level]
    shape = Box(CELL_WIDTH - 0.08, CELL_HEIGHT - 0.08)
    gloss, shade = (Box(shape.width, 0.1, offset=(0, side * 0.21)) for side in (1, -1))
    for row, line in enumerate(plan.split()):
        for column, letter in enumerate(line):
            if letter != ".":
                place = Position(
                    (column - (len(line) - 1) / 2) * CELL_WIDTH, 3.8 - row * CELL_HEIGHT
                )
                look = Look(color=COLORS[letter])
                brick = world.spawn(Brick(2 if letter == "#" else 1), place, Collider(shape), look)
                world.spawn(Parent(brick), Look(gloss, "#ffffff60", z=1))
                world.spawn(Parent(brick), Look(shade, "#00000040", z=1))
    return name


def add_court(world: World) -> None:
    world.camera.show(-10, -6.25, 10, 6.25)
    world.camera.background = "#090b17"
    for band in range(32):
        color = (34 - band * 0.7, 24 - band * 0.3, 70 - band * 1.3)
        world.spawn(
            Position(0, BOTTOM + 0.4 * band + 0.2), Look(Box(2 * HALF_WIDTH, 0.42), color, z=-9)
        )
    grid = [Segment((x, BOTTOM), (x, CEILING)) for x in range(-9, 10)]
    grid += [Segment((-HALF_WIDTH, y), (HALF_WIDTH, y)) for y in range(-7, 6)]
    world.spawn(Look(grid, "#ffffff08", outline_width=1, z=-8))
    edge, top = HALF_WIDTH, CEILING
    rim = Chain([(-edge, BOTTOM), (-edge, top), (edge, top), (edge, BOTTOM)])
    world.spawn(Look(rim, CYAN + "30", outline_width=12, z=-7))
    # The paddle can press a ball against the side, so the sides are thick.
    sides = [Box(4, 20, offset=(side * (edge + 2), 0)) for side in (-1, 1)]
    solid = Collider([*sides, Box(30, 4, offset=(0, top + 2))], friction=0)
    world.spawn(Wall(), solid, Look(rim, CYAN, outline_width=3))
    world.spawn(Drain(), Position(0, -7.4), Collider(Box(40, 2), sensor=True), Look(color=None))
