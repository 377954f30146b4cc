"""The records and the arrays that the painters share with their kernels."""

from enum import IntEnum
from functools import cache, partial
from typing import Annotated, Any, cast, get_args

import numpy as np

from ..ecs.fields import Array, Field
from ..native.bundle import Bundle
from ..native.loader import load
from ..play.fields import field_of
from ..play.graphics.looks import Look
from ..play.graphics.sprites import BLENDS
from ..rigid.records.layout import Pool, Record, Stored

kernels: Any = cache(partial(load, "stunecs.view.kernels"))

Single = Annotated[float, Stored("f4")]
Texel = Annotated[int, Stored("u2")]
Word = Annotated[int, Stored("u4")]
"""Four bytes, such as a colour with red in the lowest."""
Whole = Annotated[int, Stored("i4")]

# A bundle's arrays, with their dtype and number of axes.
Flags = Annotated[Array, np.bool_, 1]
Wholes = Annotated[Array, np.int64, 1]
Floats = Annotated[Array, np.float64, 1]
Colors = Annotated[Array, np.uint32, 1]
WholeTable = Annotated[Array, np.int64, 2]
FloatTable = Annotated[Array, np.float64, 2]
SingleTable = Annotated[Array, np.float32, 2]

HIDDEN, WORLD, HUD = range(3)
"""The plane that a row is drawn on."""
REPEAT_X, REPEAT_Y = 1, 2
BLEND_COUNT = len(BLENDS)
DEFAULT_WIDTH, DEFAULT_DOT = (
    cast(Field, field_of(Look, name)).default for name in ("outline_width", "dot")
)
SHRUNKEN = 1.5
"""Past this many texels to a pixel, even a crisp sprite is filtered."""


class Form(IntEnum):
    """What a shape instance is. All but triangles are (x, y, half x, half y, angle, radius)."""

    SOLID = 0
    """A rounded box, which also makes circles and capsules. The outline lies inside it."""
    WHEEL = 1
    """The same with a radius line, to show it turning."""
    LINE = 2
    """A stroke with round ends."""
    BAND = 3
    """A stroke with flat ends, so that translucent ones do not overlap where they join."""
    EDGE = 4
    """A polygon's side, inside on its left: its outline, or else a soft fringe for its fill."""
    TRIANGLE = 5
    """Three corners and hard sides, so that neighbours meet without a seam."""


SOLID, WHEEL, LINE, BAND, EDGE, TRIANGLE = map(int, Form)
"""The same as plain numbers, for the kernels."""


class ShapeStyle(Record):
    """The bytes of an `instances.SHAPE`, with a name for each number."""

    x: Single
    y: Single
    half_x: Single
    half_y: Single
    angle: Single
    radius: Single
    form: Single
    width: Single
    fill: Word
    stroke: Word
    repeat: Single
    unused: Single


class QuadStyle(Record):
    """The bytes of an `instances.QUAD`, with a name for each number."""

    left: Single
    top: Single
    right: Single
    bottom: Single
    texel_left: Texel
    texel_top: Texel
    texel_right: Texel
    texel_bottom: Texel
    tint: Word
    flags: Word


class Letter(Record):
    """A glyph of a text. Its sides count from the pen, or once it is set, from the top left."""

    left: float
    top: float
    right: float
    bottom: float
    texel_left: Whole
    texel_top: Whole
    texel_right: Whole
    texel_bottom: Whole
    page: Whole
    """Of the atlas, or `NO_INK`, or `NEW_LINE`."""
    index: Whole
    """Of its character in the line, or `IN_TURN`. Once it is set, that in the whole text."""
    x: float
    """With `y`, its offset from the pen."""
    y: float
    advance: float
    tint: int
    """A colour word that it keeps whatever the text's colour is, or `UNTINTED`."""
    is_smooth: bool


NO_INK, NEW_LINE = -1, -2
"""In place of a letter's page. A `NEW_LINE` begins each line, and has its index in the text."""
IN_TURN = -1
"""In place of a letter's index, in a line that has one letter for each character."""
UNTINTED = -1


class View(Record):
    """A `Viewport`'s numbers."""

    centre: complex
    half: complex
    unit: float
    scale: float
    alpha: float
    height: float
    pixel: float
    owner: int


class Scene(Bundle):
    """Where each row is drawn. All but `camera` are indexed by row."""

    camera: Pool[View]
    plane: Annotated[Array, np.int8, 1]
    """`HIDDEN`, `WORLD` or `HUD`."""
    plain: Flags
    """Whether it is on no parent, has no parallax and is in every viewport."""
    eldest: Wholes
    """The row of its furthest ancestor, or its own."""
    owner: Wholes
    """The entity of the only viewport that shows it, or 0."""
    anchor: FloatTable
    """(2, n): where on the screen it counts from, if it is on the HUD."""
    scroll: FloatTable
    """(2, n): its shares of the camera's motion."""
    sorts_by_y: Flags
    sort_offset: Floats
    entity: Wholes
    shading: Annotated[Array, np.int32, 1]
    """A number for each different shader and its uniforms, or 0 for none."""
    borrowed: Flags
    """Whether its look or sprite is that of a joint, whose painter draws it."""


class Entry(Record):
    """What a draw list keeps for a row, whatever it draws."""

    scale: float
    reach: Single
    """How far from its origin it may lie, before the scale."""
    crisp_from: Single
    """The fewest pixels per unit at which it needs no filtering."""
    kind: Whole
    """Its page times `len(BLENDS)`, plus its blend. -1 if its sheet lacks its frame."""
    count: Whole
    """Of its instances. 0 if it is not drawn."""
    listed: bool
    """Whether it is in the order."""
    is_dot: bool
    """Whether its size is in screen units."""
    repeats: Annotated[int, Stored("i1")]


class Listing(Record):
    rows: int
    """The length of the order."""
    instances: int
    """The sum of the entries' counts."""
    disordered: bool


class Listed(Bundle):
    """The rows that one painter draws."""

    header: Pool[Listing]
    entries: Pool[Entry]
    z: Floats
    depth: Floats
    """Its z, raised if it is sorted by y."""
    entity: Wholes
    order: Wholes
    """Rows, by depth and then by entity."""
    spare: Wholes
    """Working space for sorting."""
    runs: FloatTable
    """For each run of instances that are drawn alike: its end, its first row, its kind and plane,
    its least and greatest depth, whether it is filtered, and the viewport that it is in."""


class Output(Bundle):
    """A frame's instances, apart from their styles."""

    poses: SingleTable
    depths: Floats
    """Written only in the runs whose depths differ."""
    source: Annotated[Array, np.int32, 1]
    """The row whose one style is in each place already, or -1."""


class Frames(Record):
    """Where the frames of a sheet are on a page."""

    page: int
    left: int
    top: int
    width: int
    height: int
    gap: int
    columns: int
    """0 for a packed sheet. Then the box is that of the frame shown."""
    count: int
    across: float
    """With `down`, `right` and `up`: as `framing` gives them."""
    down: float
    right: float
    up: float


class Sprites(Bundle):
    """The columns of `Sprite`, with its objects as numbers, and the quads made from them."""

    present: Flags
    placed: Flags
    width: Floats
    height: Floats
    frame: Wholes
    flip_x: Flags
    flip_y: Flags
    opacity: Floats
    z: Floats
    scale: Floats
    offset: FloatTable
    smooth: Flags
    stretch: FloatTable
    repeat: Flags
    repeat_y: Flags
    sheet: Pool[Frames]
    tint: Colors
    flash: Colors
    blend: Wholes
    quads: Pool[QuadStyle]


class Outfit(Record):
    """How a row's shape is drawn."""

    first: Whole
    """Of its parts in the pool."""
    fill: Word
    stroke: Word
    width: Single
    repeat: Single
    spoke: bool
    """Whether a circle has a radius line, to show it turning."""


class Shapes(Bundle):
    """The columns that decide a row's shape, with objects as numbers, and what is made of them."""

    placed: Flags
    has_look: Flags
    has_collider: Flags
    has_mass: Flags
    has_velocity: Flags
    has_sprite: Flags
    has_tiles: Flags
    has_text: Flags
    has_emitter: Flags
    sensor: Flags
    outline_width: Floats
    opacity: Floats
    z: Floats
    scale: Floats
    dot: Floats
    texture_size: Floats
    own: WholeTable
    """(n, 2): the first part and the count of parts of a `Look`'s shape."""
    solid: WholeTable
    """The same for a `Collider`'s."""
    page: Wholes
    fill: Colors
    outline: Colors
    parts: SingleTable
    """(m, 8): geometry, form and reach. The first is the dot."""
    outfits: Pool[Outfit]


def records(kind: type[Record], count: int) -> Any:
    return np.zeros(count, kind.dtype)


def blank(kind: type[Bundle]) -> Any:
    """One with empty arrays, which gives the compiler their types."""
    arrays = []
    for hint in kind.__annotations__.values():
        item, *layout = get_args(hint)
        dtype, axes = layout or (item.dtype, 1)
        arrays.append(np.zeros((0,) * axes, dtype))
    return kind(*arrays)


QUAD_STYLE, SHAPE_STYLE, FRAMES = QuadStyle.dtype, ShapeStyle.dtype, Frames.dtype
LETTER = Letter.dtype
BLANKS = (*map(blank, (Scene, Listed, Output, Sprites, Shapes)),)
