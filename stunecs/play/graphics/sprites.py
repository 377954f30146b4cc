"""Pictures on entities, and their animation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY
from functools import partial
from operator import getitem
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.checks import positive, whole
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, InvalidValueError, SimulationError
from ...ecs.fields import Array
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...ecs.table import Table
from ...ecs.vector import Vec2
from ..fields import Offset, Opacity, Size, lanes
from .colors import WHITE, Color
from .pictures import Sheet, as_sheet

if TYPE_CHECKING:
    from ...world import World

# Keeps a sum of steps that is a hair short of a frame's start from missing it.
_ROUNDING = 1e-9

_frame_number = partial(whole, low=0)


@saved_as("Sprite")
class Sprite(Component):
    """Draws an `image` file, or one `frame` of a `Sheet`, centred on the entity, turning with it.

    `width` and `height` are in metres. One that is left out follows the picture's proportions,
    and with neither it is 1 m high. Pixels stay crisp unless `smooth` is set.
    """

    image: Annotated[str | Sheet, as_sheet]
    width: Size = 0.0
    height: Size = 0.0
    _: KW_ONLY
    frame: Annotated[int, _frame_number] = 0
    flip_x: bool = False
    """Mirrors left and right."""
    flip_y: bool = False
    """Mirrors top and bottom."""
    tint: Color = WHITE
    """Multiplies the picture's colours."""
    opacity: Opacity = 1.0
    z: float = 0.0
    scale: Size = 1.0
    """Multiplies its size."""
    offset: Offset = Vec2()
    """In metres from the entity, in its frame."""
    smooth: bool = False


def _frame_numbers(label: str, frames: Any) -> tuple[int, ...]:
    if not isinstance(frames, Iterable) or isinstance(frames, str):
        raise InvalidTypeError(f"{label} must be frame numbers, such as range(4), not {frames!r}")
    if not (numbers := tuple(_frame_number(label, frame) for frame in frames)):
        raise InvalidValueError(f"{label} needs at least one frame")
    return numbers


@saved_as("Animation")
class Animation(Component):
    """Takes the entity's `Sprite` through `frames` of its sheet, on simulation time."""

    frames: Annotated[Sequence[int], _frame_numbers]
    fps: Annotated[float, positive] = 10.0
    """Frames a second."""
    _: KW_ONLY
    loop: bool = True
    """If false, it stays on the last frame."""
    elapsed: Size = 0.0
    """The seconds since it began."""

    @property
    def finished(self) -> bool:
        """Whether an animation that does not loop has shown its last frame in full."""
        return not self.loop and self.elapsed * self.fps + _ROUNDING >= len(self.frames)

    def play(self, frames: Sequence[int], fps: float | None = None, *, loop: bool = True) -> None:
        """Switch to these frames, unless they are playing already. So call it every step."""
        frames = _frame_numbers("Animation.frames", frames)
        self.fps, self.loop = self.fps if fps is None else fps, loop
        if frames != self.frames:
            self.frames, self.elapsed = frames, 0.0


@listed_as("Animate")
@world_processor(joins_with=Animation)
class Animate(TickingProcessor):
    """Advances every `Animation`, and sets the frame of its `Sprite`."""

    def tick(self, world: World, dt: float) -> None:
        table = table_of(world)
        rows = rows_in_play(world, Animation, Sprite)
        elapsed, fps = (
            lanes(table, Animation, "elapsed")[0],
            lanes(table, Animation, "fps")[0, rows],
        )
        before = elapsed[rows]
        elapsed[rows] = before + dt
        count = np.floor((before + dt) * fps + _ROUNDING)
        due = (count != np.floor(before * fps + _ROUNDING)) | (before == 0)
        if due.any():
            _show(table, rows[due], count[due].astype(np.int64))


def _show(table: Table, rows: Array, counts: Array) -> None:
    """Give each row the frame that comes `counts` frames into its animation."""
    sequences = lanes(table, Animation, "frames")[0, rows].tolist()
    sheets = lanes(table, Sprite, "image")[0, rows].tolist()
    lengths, loops = np.array([*map(len, sequences)]), lanes(table, Animation, "loop")[0, rows]
    places = np.where(loops, counts % lengths, np.minimum(counts, lengths - 1))
    frames = np.array([*map(getitem, sequences, places.tolist())])
    for bad in np.flatnonzero(frames >= [sheet._count for sheet in sheets]):
        raise no_such_frame(table.entities[rows[bad]], sheets[bad], frames[bad])
    lanes(table, Sprite, "frame")[0, rows] = frames
    for watch in table.store(Sprite).write_watches:
        watch.add_many(rows)


def no_such_frame(entity: int, sheet: Sheet, frame: int) -> SimulationError:
    return SimulationError(
        f"entity {entity}: {sheet.image} has frames 0 to {len(sheet) - 1}, not {frame}"
    )


bring(Position, along_with=[Sprite])
