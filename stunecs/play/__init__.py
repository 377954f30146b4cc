"""What a game needs besides physics, as plain data in the world. No pyglet."""

from .assets import AssetError
from .audio import Audio
from .camera import Camera
from .character import Character
from .family import Parent
from .input import Input
from .levels import Level, LevelError, LevelObject, Tile
from .looks import Hidden, Look, OnScreen, Parallax, Text
from .menus import Menu
from .particles import Emitter
from .pictures import Sheet
from .recording import Recording
from .scenes import Persistent, Scenes
from .sprites import Animation, Sprite
from .tiles import TileLayer, Tileset
from .timers import Lifetime, Timer
from .trails import Trail

__all__ = [
    "Animation",
    "AssetError",
    "Audio",
    "Camera",
    "Character",
    "Emitter",
    "Hidden",
    "Input",
    "Level",
    "LevelError",
    "LevelObject",
    "Lifetime",
    "Look",
    "Menu",
    "OnScreen",
    "Parallax",
    "Parent",
    "Persistent",
    "Recording",
    "Scenes",
    "Sheet",
    "Sprite",
    "Text",
    "Tile",
    "TileLayer",
    "Tileset",
    "Timer",
    "Trail",
]
