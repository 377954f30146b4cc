"""What a game needs besides physics, as plain data in the world. No pyglet."""

from .assets import AssetError
from .camera import Camera
from .family import Parent
from .input import Input
from .looks import Hidden, Look, OnScreen, Parallax, Text

__all__ = [
    "AssetError",
    "Camera",
    "Hidden",
    "Input",
    "Look",
    "OnScreen",
    "Parallax",
    "Parent",
    "Text",
]
