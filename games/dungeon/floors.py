"""A floor: rooms on a grid, joined by doors, with pillars, braziers and stairs."""

from random import Random

from stunecs import (
    Circle,
    Collider,
    Component,
    Level,
    LevelObject,
    Light,
    Look,
    Position,
    Sheet,
    Sprite,
    Tile,
    World,
)

FIGURES = Sheet("figures", 12, 12)
HERO, SLIME, BAT, OGRE, BRAZIER, STAIRS, FLAGSTONE, CRACKED, BRICKS, ROCK = range(10)
WALLS, HEROES, MONSTERS, SPARKS = 1, 2, 4, 8  # layers
ROOM = 13, 10  # cells, with one wall each way


class Brazier(Component):
    lit: bool = False


class Stairs(Component):
    """They open once every brazier burns."""


def draw_map(dice: Random, columns: int, rows: int) -> list[list[str]]:
    width, height = ROOM
    cells = [
        ["#" if x % width == 0 or y % height == 0 else "." for x in range(columns * width + 1)]
        for y in range(rows * height + 1)
    ]
    rooms = [(i, j) for i in range(columns) for j in range(rows)]
    # Each room opens to the left or to the top, which joins them all, and some to both.
    for i, j in rooms:
        ways = [way for way, exists in (("left", i), ("top", j)) if exists]
        for way in ways if dice.random() < 0.5 else dice.sample(ways, len(ways[:1])):
            start = dice.randint(2, 5)
            for n in range(start, start + 3):
                x, y = (0, n) if way == "left" else (n + 1, 0)
                cells[j * height + y][i * width + x] = "."
        for x, y in dice.choice([[], [(3, 3), (10, 7)], [(3, 3), (10, 3), (3, 7), (10, 7)]]):
            cells[j * height + y][i * width + x] = "#"
    places = [rooms[0], rooms[-1], *dice.sample(rooms[1:-1], 3)]
    for (i, j), sign in zip(places, "@>***", strict=True):
        cells[j * height + height // 2][i * width + width // 2] = sign
    for y, row in enumerate(cells[:-1]):  # a wall shows its face where there is floor before it
        row[:] = ["=" if c == "#" != cells[y + 1][x] else c for x, c in enumerate(row)]
    return cells


def add_brazier(world: World, thing: LevelObject) -> None:
    thing.spawn(world, Brazier(), Sprite(FIGURES, 1.2, frame=BRAZIER), Collider(Circle(0.35)))


def add_stairs(world: World, thing: LevelObject) -> None:
    thing.spawn(world, Stairs(), Sprite(FIGURES, 1.5, frame=STAIRS, opacity=0.25, z=-0.5))


def add_floor(world: World, columns: int, rows: int) -> Level:
    cells = draw_map(world.random, columns, rows)
    ground = "\n".join("".join(world.random.choice("aaaab") for _ in row) for row in cells)
    stones = {"a": FLAGSTONE, "b": CRACKED}
    legend = {sign: Tile(FIGURES, frame, solid=False, z=-2) for sign, frame in stones.items()}
    Level.from_text(ground).spawn(world, legend)
    level = Level.from_text("\n".join(map("".join, cells)))
    walls = {"#": Tile(FIGURES, ROCK, friction=0), "=": Tile(FIGURES, BRICKS, friction=0)}
    level.spawn(world, {**walls, "*": add_brazier, ">": add_stairs, "@": None})
    for wall in level.objects("=")[3::9]:
        flame = Look(Circle(0.13), "#ffd27a", outline="#c4551b", z=60)
        world.spawn(Position(*wall.position - (0, 0.1)), flame)
        world.spawn(Position(*wall.position - (0, 0.6)), Light(4.5, "#ff9040", mask=WALLS, depth=1))
    return level
