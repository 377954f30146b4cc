"""Image files, sheets of frames, sprites and their animation."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache, partial
from operator import getitem
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.checks import positive, whole
from ...ecs.component import Component
from ...ecs.declarations import immutable, listed_as, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, InvalidValueError, SimulationError
from ...ecs.fields import Array
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import table_of
from ...ecs.scope import rows_in_play
from ...ecs.table import Table
from ...ecs.vector import Vec2
from ..assets import FOUND, AssetError, find_asset, stamp
from ..fields import Opacity, Size, lanes
from .colors import WHITE, Color, ColorLike, rgba_or_none

if TYPE_CHECKING:
    from ...world import World

MAX_SIDE = 8192

# Keeps a sum of steps that is a hair short of a frame's start from missing it.
_ROUNDING = 1e-9

_frame_number = partial(whole, low=0)


@immutable
@saved_as("Sheet")
@dataclass(frozen=True)
class Sheet:
    """An `image` cut into frames of `width` by `height` pixels, numbered in reading order from 0.

    `margin` pixels surround the frames and `spacing` pixels lie between them. With no size,
    the whole image is the one frame. Pixels of the colour `transparent` are left out.
    """

    image: str
    width: int = 0
    height: int = 0
    _: KW_ONLY
    margin: int = 0
    spacing: int = 0
    transparent: ColorLike | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "image", find_asset(self.image, "image"))
        object.__setattr__(self, "transparent", rgba_or_none("Sheet.transparent", self.transparent))
        for name in ("width", "height", "margin", "spacing"):
            object.__setattr__(self, name, whole(f"Sheet.{name}", getattr(self, name), 0, MAX_SIDE))
        height, width = load_pixels(self._path).shape[:2]
        object.__setattr__(self, "width", self.width or width - 2 * self.margin)
        object.__setattr__(self, "height", self.height or height - 2 * self.margin)
        if min(self.width, self.height) < 1 or min(self._grid) < 1:
            raise InvalidValueError(
                f"{self.image} is {width} x {height} pixels: no frame of "
                f"{self.width} x {self.height} fits inside a margin of {self.margin}"
            )
        len(self)  # which notes the count as it is now

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        columns, rows = self._grid
        return columns * rows

    @property
    def _path(self) -> Path:
        return find_asset(self.image, "image").path

    def _pixels(self) -> Array:
        pixels = load_pixels(self._path)
        if self.transparent is None:
            return pixels
        kept: Array = (pixels[..., :3] != self.transparent[:3]).any(axis=2, keepdims=True) * pixels
        return kept

    @property
    def _grid(self) -> tuple[int, int]:
        height, width = load_pixels(self._path).shape[:2]
        spare = self.spacing - 2 * self.margin
        return (
            (width + spare) // (self.width + self.spacing),
            (height + spare) // (self.height + self.spacing),
        )


def as_sheet(label: str, image: Any) -> Sheet:
    """A file's name stands for the sheet whose one frame is that whole image."""
    if isinstance(image, Sheet):
        return image
    asset = find_asset(image, "image")
    return _whole_image(asset, asset.path, stamp(asset.path))


@lru_cache(maxsize=4096)
def _whole_image(name: str, path: Path, version: object) -> Sheet:
    return Sheet(name)  # `path` is in the key since two games may use one name


_PIXELS: dict[Path, tuple[object, Array]] = {}


def load_pixels(path: Path) -> Array:
    """An image as (height, width, 4) bytes, top row first. It is read again once it has changed."""
    version, known = stamp(path), _PIXELS.get(path)
    if known is None or (version and version != known[0]):
        FOUND.add(path)
        known = _PIXELS[path] = version, _decoded(path)
    return known[1]


def refresh_pictures(world: World, changed: set[Path]) -> None:
    """Have the sprites show these files as they are now."""
    for path in changed & _PIXELS.keys():
        load_pixels(path)
    for _, (sprite,) in world.query(Sprite):
        sheet: Any = sprite.image
        if sheet._path in changed:
            is_whole = len(sheet) == 1 and not sheet.margin
            sprite.image = replace(sheet, width=0, height=0) if is_whole else replace(sheet)


def _decoded(path: Path) -> Array:
    """Whatever its mode and orientation."""
    from PIL import Image, ImageOps

    too_large = AssetError(f"{path} is too large: at most {MAX_SIDE} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            if max(file.size) > MAX_SIDE:  # known from the header, before any decoding
                raise too_large
            image = ImageOps.exif_transpose(file) or file
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            return np.asarray(image.convert("RGBA"))
    except AssetError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise AssetError(f"{path} cannot be read as an image: {error}") from None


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
    offset: Vec2 = Vec2()
    """In metres from the entity, in its frame."""
    smooth: bool = False


def size_of(sprite: Sprite) -> Vec2:
    """Before its `scale`."""
    sheet: Any = sprite.image
    aspect = sheet.width / sheet.height
    height = sprite.height or sprite.width / aspect or 1.0
    return Vec2(sprite.width or height * aspect, height)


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
        elapsed = lanes(table, Animation, "elapsed")[0]
        fps = lanes(table, Animation, "fps")[0, rows]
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
