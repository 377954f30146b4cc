"""The public names. Each package's `__all__` is its share of them."""

from .dynamics import *
from .ecs import *
from .forces import *
from .history import *
from .play import *
from .rigid import *
from .view import *
from .world import World as World
