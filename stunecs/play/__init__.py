"""What a game needs besides physics, as plain data in the world. No pyglet."""

from .assets import AssetError
from .camera import Camera
from .family import Parent
from .input import Input
from .looks import Hidden, Look, OnScreen, Parallax, Text
from .particles import Emitter
from .pictures import Sheet
from .recording import Recording
from .sprites import Animation, Sprite
from .tiles import TileLayer, Tileset
from .trails import Trail

__all__ = [
    "Animation",
    "AssetError",
    "Camera",
    "Emitter",
    "Hidden",
    "Input",
    "Look",
    "OnScreen",
    "Parallax",
    "Parent",
    "Recording",
    "Sheet",
    "Sprite",
    "Text",
    "TileLayer",
    "Tileset",
    "Trail",
]
