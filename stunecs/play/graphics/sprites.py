"""Image files, sheets of frames, sprites and their animation."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from itertools import compress
from operator import attrgetter, ge, getitem
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, get_args
from weakref import WeakValueDictionary

import numpy as np

from ...dynamics.components import Position
from ...ecs.checks import instance, optional, vector, whole
from ...ecs.component import Component
from ...ecs.declarations import immutable, listed_as, saved_as, world_processor
from ...ecs.errors import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    SimulationError,
    suggestion,
)
from ...ecs.fields import Array
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...ecs.table import Table
from ...ecs.vector import Vec2
from ..assets import find_asset, stamp
from ..fields import Opacity, Size, lanes
from .animation import ROUNDING, Clip, call_back, frame_number
from .animation import Animation as Animation
from .atlases import read_atlas
from .colors import CLEAR, WHITE, Color, ColorLike, rgba_or_none
from .pictures import MAX_SIDE, Picture, forget, is_in_memory, read
from .tags import Tag

if TYPE_CHECKING:
    from ...world import World

BlendName: TypeAlias = Literal[
    "normal",
    "add",
    "multiply",
    "screen",
    "darken",
    "lighten",
    "overlay",
    "color-dodge",
    "color-burn",
    "hard-light",
    "soft-light",
    "difference",
    "exclusion",
]
BLENDS: tuple[BlendName, ...] = get_args(BlendName)


@immutable
@saved_as("Sheet")
@dataclass(frozen=True)
class Sheet:
    """An `image` cut into frames of `width` by `height` pixels, numbered in reading order from 0.

    `margin` pixels surround the frames and `spacing` pixels lie between them. With no size, the
    whole image is the one frame. Pixels of the colour `transparent` are left out. With a `region`
    of left, top, width and height, only that part of the image counts. Raises `AssetError` for a
    missing or unreadable file, and `InvalidValueError` if no frame fits.

    >>> len(Sheet(np.zeros((16, 64, 4)), 16, 16))
    4
    """

    image: Any
    width: int = 0
    height: int = 0
    _: KW_ONLY
    margin: int = 0
    spacing: int = 0
    transparent: ColorLike | None = None
    region: tuple[int, int, int, int] | None = None
    packed: bool = False
    """Whether the file says where its frames are, as with `load`."""
    part: str | None = None
    """As for `load`."""
    pivot: tuple[float, float] | None = None
    """As for `load`."""

    def __post_init__(self) -> None:
        image, settle = self.image, partial(object.__setattr__, self)
        if not is_in_memory(image):
            settle("image", find_asset(image, "atlas" if self.packed else "image"))
        elif not isinstance(image, Picture):
            settle("image", Picture(image))
        settle("transparent", rgba_or_none("Sheet.transparent", self.transparent))
        for name in ("width", "height", "margin", "spacing"):
            settle(name, whole(f"Sheet.{name}", getattr(self, name), 0, MAX_SIDE))
        if self.region is not None:
            if not isinstance(self.region, Sequence) or len(self.region) != 4:
                raise InvalidTypeError(f"Sheet.region must be four numbers, not {self.region!r}")
            settle("region", tuple(whole("Sheet.region", n, 0, MAX_SIDE) for n in self.region))
        if not self.packed and (self.part is not None or self.pivot is not None):
            raise InvalidValueError(
                "part and pivot are for Sheet.load; use region or Sprite.offset"
            )
        settle("part", optional(instance(str))("Sheet.part", self.part))
        if self.pivot is not None:
            settle("pivot", tuple(vector("Sheet.pivot", self.pivot)))
        *_, width, height = self._box(0) if self.packed else self._area
        settle("width", self.width or width - 2 * self.margin)
        settle("height", self.height or height - 2 * self.margin)
        if min(self.width, self.height) < 1 or not (self.packed or min(self._grid) > 0):
            raise InvalidValueError(
                f"{self.image} is {width} x {height} pixels: no frame of "
                f"{self.width} x {self.height} fits inside a margin of {self.margin}"
            )
        len(self)  # which notes the count as it is now

    @classmethod
    def load(
        cls,
        name: str | os.PathLike[str],
        *,
        part: str | None = None,
        pivot: tuple[float, float] | None = None,
    ) -> Sheet:
        """The frames in the file `name`: an atlas, an Aseprite file or an animated image.

        `part` names a slice of Aseprite's to cut them down to. `pivot` is the point of each frame
        that lies on the entity, in shares from its top left: (0.5, 1) is the feet. By default it
        is the file's, or else the middle. Raises `AssetError` if the file cannot be read, and
        `NotFoundError` for an unknown `part`.
        """
        return cls(name, packed=True, part=part, pivot=pivot)

    @property
    def names(self) -> tuple[str, ...]:
        """Those of a packed sheet's frames."""
        names: tuple[str, ...] = getattr(self._picture, "names", ())
        return names

    def frame(self, name: str) -> int:
        """The number of the frame of that `name`, whose suffix may be left out.

        Raises `NotFoundError` if there is none.
        """
        stems = [one.rpartition(".")[0] for one in self.names]
        for names in (self.names, stems):
            if name in names:
                return names.index(name)
        raise NotFoundError(f"{self.image} has no frame {name!r}{suggestion(name, self.names)}")

    def animation(self, name: str | None = None, *, loop: bool | None = None) -> Animation:
        """The frames of the tag `name`, or those numbered after it, or all, at the file's pace.

        Its `play` knows the sheet's other names. Without `loop` it loops, unless the tag says how
        often to repeat. Raises `NotFoundError` for an unknown name.
        """
        if name is not None:
            return Animation(name, loop=loop, clips=self)
        frames, fps, _ = self._paced(range(len(self)), True)
        return Animation(frames, fps, loop=loop, clips=self)

    @property
    def _tags(self) -> dict[str, Tag]:
        return getattr(self._picture, "animations", {})

    def _clip(self, name: str) -> Clip:
        if name not in self._tags:
            hint = suggestion(name, self._tags)
            raise NotFoundError(f"{self.image} has no animation {name!r}{hint}")
        if name not in self._clips:
            tag = self._tags[name]
            self._clips[name] = self._paced(tag.unrolled(), not tag.passes)
        return self._clips[name]

    @cached_property
    def _clips(self) -> dict[str, Clip]:
        return {}

    def _paced(self, frames: Sequence[int], loop: bool) -> Clip:
        """At one rate, with each frame repeated for as long as it lasts."""
        lengths = [self._picture.milliseconds[n] if self.packed else 100 for n in frames]
        tick = max(math.gcd(*lengths), min(*lengths, 10), sum(lengths) // 100_000)
        repeats = [max(round(length / tick), 1) for length in lengths]
        return Clip(tuple(np.repeat(frames, repeats).tolist()), 1000 / tick, loop)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return len(self.names) if self.packed else math.prod(self._grid)

    @cached_property
    def _picture(self) -> Any:
        if isinstance(self.image, Picture):
            return self.image
        if not self.packed:
            return read(self.image.path)
        atlas = read(self.image.path, read_atlas)
        return atlas if self.part is None else atlas.part(self.part)

    @cached_property
    def _is_uneven(self) -> bool:
        """Whether its frames differ in size."""
        return self.packed and bool(np.ptp(self._picture.boxes[:, 2:], axis=0).any())

    @property
    def _area(self) -> tuple[int, int, int, int]:
        height, width = self._picture.pixels.shape[:2]
        left, top, across, down = self.region or (0, 0, width, height)
        return left, top, min(across, width - left), min(down, height - top)

    @property
    def _grid(self) -> tuple[int, int]:
        *_, width, height = self._area
        spare = self.spacing - 2 * self.margin
        return (
            (width + spare) // (self.width + self.spacing),
            (height + spare) // (self.height + self.spacing),
        )

    def _box(self, frame: int) -> list[int]:
        """Where a frame lies in the picture: left, top, width and height."""
        if self.packed:
            return [*self._picture.boxes[min(frame, len(self._picture.boxes) - 1)].tolist()]
        (left, top, *_), (row, column) = self._area, divmod(frame, self._grid[0])
        left += self.margin + column * (self.width + self.spacing)
        top += self.margin + row * (self.height + self.spacing)
        return [left, top, self.width, self.height]


def picture_of(sheet: Sheet) -> Any:
    return sheet._picture


def layout_of(sheet: Sheet) -> tuple[int, ...]:
    """The first frame's box, the gap, the columns or else 0 if it is packed, and the count."""
    return *sheet._box(0), sheet.spacing, 0 if sheet.packed else sheet._grid[0], len(sheet)


_whole_images: WeakValueDictionary[Any, Sheet] = WeakValueDictionary()


def as_sheet(label: str, image: Any) -> Sheet:
    """A file's name, an array or a PIL image stands for the sheet whose one frame is all of it."""
    if isinstance(image, Sheet):
        return image
    if is_in_memory(image):
        return Sheet(image)
    if isinstance(image, Sprite):
        raise InvalidTypeError(f"{label} is an image or a Sheet: give the Sprite's image and frame")
    asset = find_asset(image, "image")
    key = str(asset), asset.path, stamp(asset.path)  # two games may use one name
    return _whole_images.get(key) or _whole_images.setdefault(key, Sheet(asset))


def refreshed(sheet: Sheet, changed: set[Path]) -> Sheet:
    """The same sheet, of its file as that is now."""
    files = getattr(sheet.image, "path", None), *getattr(sheet._picture, "sources", ())
    if changed.isdisjoint(files):
        return sheet
    if sheet.packed:
        forget(sheet.image.path)
    is_whole = sheet.packed or (len(sheet) == 1 and not (sheet.margin or sheet.region))
    return replace(sheet, width=0, height=0) if is_whole else replace(sheet)


def known_blend(label: str, name: Any) -> BlendName:
    if name not in BLENDS:
        raise InvalidValueError(f"{label} must be one of {', '.join(BLENDS)}, not {name!r}")
    return BLENDS[BLENDS.index(name)]


Blend: TypeAlias = Annotated[BlendName, known_blend]


def _file_and_frame(label: str, basis: Any) -> tuple[str, int] | None:
    if basis is None:
        return None
    file, frame = instance(tuple)(label, basis)
    return instance(str)(label, file), frame_number(label, frame)


@saved_as("Sprite")
class Sprite(Component):
    """Draws an `image`, or one `frame` of a `Sheet`, with its middle or pivot on the entity.

    It turns with the entity. An image is a file's name, a PIL image, or an array of bytes or of
    floats from 0 to 1. The last two are copied, so assign one again to show a change.

    `width` and `height` are in metres. One that is left out follows the picture's proportions, and
    with neither it is 1 m high. Where frames differ in size, those are of the first that an
    `Animation` shows, and the others keep its scale. Pixels stay crisp unless `smooth` is set.
    Raises `AssetError` for a missing or unreadable file.
    """

    image: Annotated[Any, as_sheet]
    width: Size = 0.0
    height: Size = 0.0
    _: KW_ONLY
    frame: Annotated[int, frame_number] = 0
    flip_x: bool = False
    """Mirrors left and right."""
    flip_y: bool = False
    """Mirrors top and bottom."""
    tint: Color = WHITE
    """Multiplies the picture's colours."""
    opacity: Opacity = 1.0
    """From 0, unseen, to 1."""
    z: float = 0.0
    """Higher is drawn in front."""
    scale: Size = 1.0
    """Multiplies its size."""
    offset: Vec2 = Vec2()
    """In metres from the entity, in its frame."""
    smooth: bool = False
    stretch: Vec2 = Vec2(1.0, 1.0)
    """Multiplies its width and its height, about the entity."""
    flash: Color = CLEAR
    """Its pixels take on this colour, as far as that is opaque."""
    blend: Blend = "normal"
    """`"add"` gives light. `"multiply"`, `"screen"`, `"overlay"` and the rest are as in Tiled."""
    _basis: Annotated[Any, _file_and_frame] = None
    """The file and the frame of it to which `width` and `height` refer, if not the one shown."""


def framing(sheet: Sheet, frame: int, basis: Any) -> tuple[float, float, float, float]:
    """In pixels: the size that fills a sprite's width and height, and the way, with y up, from the
    frame's pivot to its middle."""
    *_, width, height = sheet._box(frame)
    if not sheet.packed:
        return width, height, 0, 0
    x, y = sheet.pivot or sheet._picture.pivots[min(frame, len(sheet._picture.pivots) - 1)]
    *_, across, down = sheet._box(basis[1] if basis and basis[0] == sheet.image else frame)
    return across, down, (0.5 - x) * width, (y - 0.5) * height


def _in_metres(sprite: Sprite) -> tuple[Vec2, Vec2]:
    """The size of the frame that is shown, and the way from its pivot to its middle."""
    sheet: Any = sprite.image
    across, down, x, y = framing(sheet, sprite.frame, sprite._basis)
    height = sprite.height or sprite.width * down / across or 1.0
    width, (*_, wide, high) = sprite.width or height * across / down, sheet._box(sprite.frame)
    size = Vec2(width * (wide / across), height * (high / down))
    return size, Vec2(width * x / across, height * y / down)


def size_of(sprite: Sprite) -> Vec2:
    """Before its `scale`."""
    size, stretch = _in_metres(sprite)[0], sprite.stretch
    return Vec2(size.x * abs(stretch.x), size.y * abs(stretch.y))


def middle_of(sprite: Sprite) -> Vec2:
    """From the entity, before its `scale` and its flips."""
    middle, stretch = sprite.offset + _in_metres(sprite)[1], sprite.stretch
    return Vec2(middle.x * stretch.x, middle.y * stretch.y)


@listed_as("Animate")
@world_processor(joins_with=Animation)
class Animate(TickingProcessor):
    """Advances every `Animation`, and sets the frame of its `Sprite`."""

    def tick(self, world: World, dt: float) -> None:
        table = table_of(world)
        rows = rows_in_play(world, Animation, Sprite)
        elapsed = lanes(table, Animation, "elapsed")[0]
        fps = lanes(table, Animation, "fps")[0].take(rows)
        before = elapsed.take(rows)
        elapsed[rows] = after = before + dt
        last = np.floor(after * fps + ROUNDING)
        shown = np.floor(before * fps + ROUNDING)
        shown -= before == 0  # one that starts now has yet to show its first frame
        if len(due := (last != shown).nonzero()[0]):
            rows, last = rows.take(due), last.take(due).astype(np.int64)
            _show(table, rows, last)
            _call_back(world, rows, shown.take(due), last)


def _show(table: Table, rows: Array, counts: Array) -> None:
    """Give each row the frame that comes `counts` frames into its animation."""
    sequences = lanes(table, Animation, "frames")[0].take(rows).tolist()
    sheets = lanes(table, Sprite, "image")[0].take(rows).tolist()
    lengths = np.fromiter(map(len, sequences), np.int64, len(rows))
    loops = lanes(table, Animation, "loop")[0].take(rows)
    places = np.where(loops, counts % lengths, np.minimum(counts, lengths - 1))
    frames: list[Any] = [*map(getitem, sequences, places.tolist())]
    if any(is_past := [*map(ge, frames, map(_count_of, sheets))]):
        bad = is_past.index(True)
        raise no_such_frame(table.entities[rows[bad]], sheets[bad], frames[bad])
    lanes(table, Sprite, "frame")[0][rows] = frames
    if any(map(_is_uneven, sheets)):
        bases = lanes(table, Sprite, "_basis")[0]
        for row, sheet, sequence in zip(rows.tolist(), sheets, sequences, strict=True):
            if sheet._is_uneven and (not bases[row] or bases[row][0] != sheet.image):
                bases[row] = str(sheet.image), sequence[0]
    for watch in table.store(Sprite).write_watches:
        watch.add_many(rows)


_count_of, _is_uneven = attrgetter("_count"), attrgetter("_is_uneven")


def _call_back(world: World, rows: Array, shown: Array, last: Array) -> None:
    """In entity order, for the frames after those `shown`."""
    table = table_of(world)
    on_frame = lanes(table, Animation, "on_frame")[0].take(rows).tolist()
    on_end = lanes(table, Animation, "on_end")[0].take(rows).tolist()
    if not (any(on_frame) or any(on_end)):
        return
    due = zip(table.entities[rows].tolist(), shown.tolist(), last.tolist(), strict=True)
    calls = [
        (entity, world.get(entity, Animation), int(start) + 1, end)
        for entity, start, end in sorted(
            compress(due, map(any, zip(on_frame, on_end, strict=True)))
        )
    ]
    for call in calls:
        call_back(world, *call)


def no_such_frame(entity: int, sheet: Sheet, frame: int) -> SimulationError:
    return SimulationError(
        f"entity {entity}: {sheet.image} has frames 0 to {len(sheet) - 1}, not {frame}"
    )


bring(Position, along_with=[Sprite])
