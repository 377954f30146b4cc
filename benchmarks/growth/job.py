"""What a job is: a function that fills a world of size n and returns work to repeat."""

from collections.abc import Callable
from typing import NamedTuple

from stunecs import World

Work = Callable[[], object]
Preparation = Callable[[World, int], Work]


class Job(NamedTuple):
    name: str
    title: str
    size: int
    prepare: Preparation
    most_time: float
    """How many times as long it may take at ten times the size."""


class Jobs(dict[str, Job]):
    """One table's rows, by name, and how many times as long they may take at ten times the size."""

    def __init__(self, heading: str, most_time: float) -> None:
        super().__init__()
        self.heading, self.most_time = heading, most_time

    def add(
        self, size: int, most_time: float | None = None
    ) -> Callable[[Preparation], Preparation]:
        """A decorator that lists a function under its own name, with its docstring as the title."""

        def enlist(prepare: Preparation) -> Preparation:
            name, text = prepare.__name__.replace("_", "-"), prepare.__doc__.rstrip(".")
            self[name] = Job(
                name, text[0].lower() + text[1:], size, prepare, most_time or self.most_time
            )
            return prepare

        return enlist
