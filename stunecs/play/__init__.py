"""What a game needs besides physics, as plain data in the world. No pyglet."""

__all__: list[str] = []
