"""The errors stunecs raises. Each is also the builtin error that fits."""

from collections.abc import Iterable
from difflib import get_close_matches


class StunecsError(Exception):
    """The base of every error that stunecs raises."""


class InvalidValueError(StunecsError, ValueError):
    """An argument or field has a value that makes no sense."""


class InvalidTypeError(StunecsError, TypeError):
    """An argument or field is the wrong kind of thing."""


class NotFoundError(StunecsError, KeyError):
    """An entity, component, processor or name is not there."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put the sentence in quotes


class UnknownSettingError(StunecsError, AttributeError):
    """An attribute was set whose name is a method's, or no real setting's."""


class StateError(StunecsError, RuntimeError):
    """The call cannot work right now, for instance on a closed world."""


class SimulationError(InvalidValueError):
    """A force or a body's state is unusable, for instance not finite."""

    processor: str | None = None
    """The name of the processor that was running, if any."""

    def __str__(self) -> str:
        cause = super().__str__()
        return f"{self.processor}: {cause}" if self.processor else cause


def suggestion(name: object, known: Iterable[str]) -> str:
    """The tail of an error message that offers the known name nearest to a wrong one."""
    nearest = get_close_matches(str(name), list(known), n=1, cutoff=0)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
