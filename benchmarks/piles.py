"""Piles and a pyramid beside pymunk and Box2D 3, with sleeping off everywhere."""

from collections.abc import Callable, Iterator
from functools import partial

from .engines import Body, Box2D3, Engine, HashedPymunk, Pymunk, Stunecs, ThreadedBox2D3, filled
from .harness import Row, Target

_ENGINES = {
    "stunecs": Stunecs,
    "pymunk": Pymunk,
    "Box2D 3": Box2D3,
    "pymunk, spatial hash": HashedPymunk,
    "Box2D 3, two threads": ThreadedBox2D3,
}


def pile(count: int) -> list[Body]:
    """Balls in a bin about 20 deep, let go from a loose, uneven grid."""
    across = count // 20
    width = across * 0.52
    bodies = [Body(width / 2, -0.5, width + 2, 1, mass=0)]
    bodies += [Body(x, 15, 1, 30, mass=0) for x in (-0.5, width + 0.5)]
    for i in range(count):
        row, column = divmod(i, across)
        jitter = 0.008 * ((i * 7919) % 13 / 6 - 1)
        bodies.append(Body(0.26 + column * 0.52 + jitter, 0.26 + row * 0.52, 0.5))
    return bodies


def pyramid(rows: int) -> list[Body]:
    boxes = [
        Body(i - (rows - 1 - row) / 2, row + 0.5, 1, 1, friction=0.6)
        for row in range(rows)
        for i in range(rows - row)
    ]
    return [Body(0, -0.5, 2 * rows, 1, mass=0, friction=0.6), *boxes]


def tiled(count: int) -> list[Body]:
    """50 balls on static tiles, 100 to a row."""
    tiles = [Body(i % 100, -0.5 - i // 100, 1, 1, mass=0) for i in range(count)]
    return tiles + [Body(2 * i, 1, 0.5) for i in range(50)]


def _settled(kind: type[Engine], scene: Callable[[], list[Body]]) -> Iterator[Callable[[], object]]:
    with filled(kind, scene()) as engine:
        for _ in range(120):
            engine.step()
        yield engine.step


def _row(name: str, title: str, scene: Callable[[], list[Body]], *targets: Target) -> Row:
    names = ["stunecs", *(target.side for target in targets)]
    sides = {name: partial(_settled, _ENGINES[name], scene) for name in names}
    return Row(name, f"{title}, timed after 120 steps", sides, targets)


ROWS = [
    Row(
        "tiles",
        "50 balls on static tiles",
        {
            f"{count:,} tiles": partial(_settled, Stunecs, partial(tiled, count))
            for count in (1_000, 100_000)
        },
        burst=100,
    ),
    _row(
        "pile",
        "2,000 balls in a bin",
        partial(pile, 2_000),
        Target("pymunk", must=2),
        Target("Box2D 3", must=1, goal=3),
    ),
    _row(
        "big-pile",
        "10,000 balls in a bin",
        partial(pile, 10_000),
        Target("pymunk", must=3),
        Target("Box2D 3", must=1, goal=2),
    ),
    _row(
        "pyramid",
        "a pyramid of 5,050 boxes",
        partial(pyramid, 100),
        Target("pymunk", must=1.5),
        Target("Box2D 3", goal=1),
    ),
    *(
        _row(
            name,
            f"{count:,} balls in a bin, beside peers that are tuned for it",
            partial(pile, count),
            Target("pymunk, spatial hash"),
            Target("Box2D 3, two threads"),
        )
        for name, count in (("tuned-pile", 2_000), ("tuned-big-pile", 10_000))
    ),
]
