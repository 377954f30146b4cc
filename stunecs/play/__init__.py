"""What a game needs besides physics, as plain data in the world. No pyglet."""

from .assets import AssetError
from .audio import Audio
from .character import Character
from .graphics.camera import Camera
from .graphics.looks import Hidden, Look, OnScreen, Parallax, Text
from .graphics.particles import Emitter
from .graphics.sprites import Animation, Sheet, Sprite
from .graphics.tiles import TileLayer, Tileset
from .graphics.trails import Trail
from .hierarchy import Parent
from .input.state import Input
from .levels import Level, LevelError, LevelObject, Tile
from .recording import Recording
from .replays import DivergenceError, replay
from .scenes import Persistent, Scenes, in_play
from .timing.timers import Lifetime, Timer
from .ui.menus import Menu

__all__ = [
    "Animation",
    "AssetError",
    "Audio",
    "Camera",
    "Character",
    "DivergenceError",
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
    "in_play",
    "replay",
]
