"""The numbers that the kernels of snapshots share with the Python code that calls them."""

import numpy as np

from ..ecs.fields import Array
from ..native.bundle import Bundle

BLOCK = 32
"""Arrays are compared in blocks of this many bytes."""

# A recipe says how to read the objects of one type. These are its indices.
(
    KIND,  # the type
    RANK,  # SCALAR, SHARED or LISTED
    ITEMS,  # which kind of items they hold
    HAS_DICT,  # whether the attributes in `__dict__` count
    TRANSIENT,  # a frozenset of the names that do not, or 0
    COMPANIONS,  # a tuple of more objects that each of them leads to
    IS_SUSPECT,  # whether a snapshot may lose some of their state
    SLOT_COUNT,
    SLOTS,  # from here on, the name and the offset of each slot
) = range(9)

SCALAR, SHARED, LISTED = range(3)
NO_ITEMS, LIST, DICT, ITERABLE, OBJECT_ARRAY, TUPLE, BY_KEEPER = range(7)

# The indices of `Walk.cursor`.
(
    LOOK_UP,  # a function that gives the address of a type's recipe
    NUMBER,  # of this walk, which marks its entries in `Walk.met`
    MET_COUNT,
    IS_UNFINISHED,  # until Python has taken the states of this walk for the next
    FAILED,  # whether Python has raised an error
    DICT_POSITION, DICT_KEY, DICT_VALUE,  # what `PyDict_Next` writes
) = range(8)  # fmt: skip

TOO_MANY = -1
"""What a walk returns if `Walk.met` is too small for it."""


class Walk(Bundle):
    """What the kernels need for a walk over Python objects."""

    recipes: Array
    """The addresses of recent recipes, by their types' hashes."""
    met: Array
    """A hash table, in fours: an object, the last walk that met it, its index there, and its
    state there if that held only constants.
    """
    cursor: Array


BLANK_WALK = Walk(*(np.zeros(1, np.int64) for _ in Walk.__annotations__))
