"""The game half of `World`."""

from ..rigid.front import RigidWorld


class PlayWorld(RigidWorld):
    """Adds input, the camera and the rest of a game's state."""
