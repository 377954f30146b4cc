"""What a scene is, and what it reports."""

from collections.abc import Callable
from typing import NamedTuple

from ..engines import Engine


class Outcome(NamedTuple):
    text: str
    right: bool


Play = Callable[[type[Engine]], Outcome]


class Scene(NamedTuple):
    name: str
    title: str
    answer: str
    play: Play


class Scenes(dict[str, Scene]):
    """Rows of the table, by name."""

    def add(self, title: str, answer: str) -> Callable[[Play], Play]:
        """A decorator that lists a function under its own name."""

        def enlist(play: Play) -> Play:
            name = play.__name__.replace("_", "-")
            self[name] = Scene(name, title, answer, play)
            return play

        return enlist
