"""The window. Only this package imports pyglet, and only once a window opens."""

__all__: list[str] = []
