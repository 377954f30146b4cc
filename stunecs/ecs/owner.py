"""What the packages below `World` can recognise it by."""

from .attribute_guard import HasSettings


class Owner(HasSettings):
    """The base of `World`, which owns a registry."""
