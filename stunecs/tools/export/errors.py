"""What stops an export."""

from ...ecs.errors import StunecsError


class ExportError(StunecsError):
    """The game cannot be exported, and nothing has been written."""


def refuse(summary: str, problems: list[str]) -> None:
    if problems:
        raise ExportError("\n  ".join([f"{summary}:", *dict.fromkeys(problems)]))
