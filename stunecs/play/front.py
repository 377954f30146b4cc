"""The game half of `World`."""

from collections.abc import Sequence

from ..ecs.checks import positive
from ..ecs.errors import InvalidTypeError
from ..rigid.front import RigidWorld
from .camera import Camera
from .colors import ColorLike
from .graphs import Graph
from .input import Input
from .recording import Quantities, Recording
from .status import Status


class PlayWorld(RigidWorld):
    """Adds input, the camera and the rest of a game's state."""

    @property
    def input(self) -> Input:
        """What the player is doing in this step. Tests press keys here too."""
        return self._part(Input)

    @property
    def camera(self) -> Camera:
        """Which part of the world is shown."""
        return self._part(Camera)

    @property
    def outcome(self) -> str | None:
        """How the game ended, such as `"won"`, or None. Setting it ends a headless run."""
        return self._part(Status).outcome

    @outcome.setter
    def outcome(self, text: str | None) -> None:
        if text is not None and not isinstance(text, str):
            raise InvalidTypeError(f"outcome must be text or None, not {text!r}")
        self._part(Status).outcome = text

    @property
    def time_scale(self) -> float:
        """Simulated seconds per real second in a window. The steps stay `dt` long."""
        return self._part(Status).time_scale

    @time_scale.setter
    def time_scale(self, factor: float) -> None:
        self._part(Status).time_scale = positive("time_scale", factor)

    def quit(self) -> None:
        """End the run after this step: close the window, or stop a headless game."""
        self._part(Status).quitting = True

    def record(
        self, quantities: Quantities, *, every: int = 1, keep: int | None = None
    ) -> Recording:
        """Sample `{name: fn(world)}` now and after `every` steps, keeping the last `keep`."""
        self.add_processor(recording := Recording(self, quantities, every, keep))
        return recording

    def graph(
        self,
        title: str,
        quantities: Quantities,
        *,
        seconds: float | None = None,
        side: str = "bottom",
        colors: Sequence[ColorLike] | None = None,
    ) -> Recording:
        """Draw the last `seconds` of `{name: fn(world)}` at one side of the window."""
        self.add_processor(graph := Graph(self, title, quantities, seconds, side, colors))
        return graph
