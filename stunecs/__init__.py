"""Small 2D games in which physics is part of the entity-component-system."""

# Each package's __all__ is its share of the public API.
from .dynamics import *
from .ecs import *
from .forces import *
from .history import *
from .play import *
from .rigid import *
from .view import *
from .world import World as World
