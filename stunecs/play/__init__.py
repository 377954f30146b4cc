"""What a game needs besides physics, as plain data in the world. No pyglet."""

from ..dynamics.screen import OnScreen
from .assets import AssetError
from .audio import Audio, Sound
from .character import Character
from .graphics.animation import Animation
from .graphics.camera import Camera
from .graphics.diagrams import Arrows, Axes, FieldMap
from .graphics.lights import Light
from .graphics.looks import Hidden, Look, Parallax, SortByY
from .graphics.markup import Markup
from .graphics.particles import Emitter
from .graphics.shading import Shader
from .graphics.sprites import Sheet, Sprite
from .graphics.stock_shaders import Bloom, Crt, Dissolve
from .graphics.text import Text
from .graphics.tiles import Lattice, TileLayer, Tileset
from .graphics.trails import Trail
from .graphics.viewports import InViewport, Viewport
from .hierarchy import Parent
from .input.state import Input
from .input.touch import Touch, TouchControl
from .lab.frame import Lab
from .levels import Level, LevelError, LevelObject, Tile
from .navigation import FlowField, NavGrid
from .playback import Playback
from .recording import Recording
from .replays import DivergenceError, replay
from .scenes import Persistent, Scenes, in_play
from .settings import Settings
from .timing.scripts import Script
from .timing.timers import Lifetime, Timer
from .ui.clickable import Clickable
from .ui.hints import Hint
from .ui.menus import Menu
from .ui.style import NineSlice, Style
from .ui.widgets import Bar, Button, KeyBinding, Panel, Slider, TextField, Toggle, Widget

__all__ = [
    "Animation",
    "Arrows",
    "AssetError",
    "Audio",
    "Axes",
    "Bar",
    "Bloom",
    "Button",
    "Camera",
    "Character",
    "Clickable",
    "Crt",
    "Dissolve",
    "DivergenceError",
    "Emitter",
    "FieldMap",
    "FlowField",
    "Hidden",
    "Hint",
    "InViewport",
    "Input",
    "KeyBinding",
    "Lab",
    "Lattice",
    "Level",
    "LevelError",
    "LevelObject",
    "Lifetime",
    "Light",
    "Look",
    "Markup",
    "Menu",
    "NavGrid",
    "NineSlice",
    "OnScreen",
    "Panel",
    "Parallax",
    "Parent",
    "Persistent",
    "Playback",
    "Recording",
    "Scenes",
    "Script",
    "Settings",
    "Shader",
    "Sheet",
    "Slider",
    "SortByY",
    "Sound",
    "Sprite",
    "Style",
    "Text",
    "TextField",
    "Tile",
    "TileLayer",
    "Tileset",
    "Timer",
    "Toggle",
    "Touch",
    "TouchControl",
    "Trail",
    "Viewport",
    "Widget",
    "in_play",
    "replay",
]
