"""What Python calls."""

from .cells import assign, attach, detach, make_views, read_field, twin, values, write_field

__all__ = [
    "assign",
    "attach",
    "detach",
    "make_views",
    "read_field",
    "twin",
    "values",
    "write_field",
]
