"""Which frames of an atlas make each of its named animations."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...ecs.errors import InvalidValueError

MAX_STEPS = 1_000_000

# Aseprite names a frame "title (layer) #tag 3.aseprite", or by its number alone.
_EXPORTED = re.compile(r"(?:(.*) )?(0|[1-9]\d{0,8})(\.\w+)?", re.DOTALL)


class Tag(NamedTuple):
    frames: Sequence[int]
    is_ping_pong: bool = False
    passes: int = 0
    """How often it runs through them, in either direction. 0 is without end."""

    def unrolled(self) -> list[int]:
        """All that it plays, or else one round of its loop."""
        frames, passes = [*self.frames], self.passes
        turns = self.is_ping_pong and len(frames) > 1
        one_round = frames + frames[-2:0:-1] * turns
        if not passes:
            return one_round
        if (length := passes * (len(frames) - turns) + turns) > MAX_STEPS:
            raise InvalidValueError(f"a tag plays at most {MAX_STEPS:,} frames, not {length:,}")
        return (one_round * (length // len(one_round) + 1))[:length]


def tags_of(
    names: Sequence[str], tags: Sequence[Any], lists: Mapping[str, Sequence[str]]
) -> dict[str, Tag]:
    """From numbered names, TexturePacker's `lists` and Aseprite's `tags`. The last win."""
    numbers = {name: number for number, name in enumerate(names)}
    found = _numbered(names)
    for key, row in lists.items():
        if frames := [numbers[name] for name in row if name in numbers]:
            found[key] = Tag(frames)
    return found | dict([*_tagged(names, tags)][::-1])  # of two with one name, the first counts


def _numbered(names: Sequence[str]) -> dict[str, Tag]:
    """walk_1.png, walk_2.png and so on make the animation "walk"."""
    rows: dict[str, list[tuple[int, int]]] = {}
    for index, name in enumerate(names):
        if match := re.fullmatch(r"(.*?)[ _/-]?(\d{1,9})(\.\w+)?", name[-300:]):
            rows.setdefault(match[1], []).append((int(match[2]), index))
    return {stem: Tag([index for _, index in sorted(row)]) for stem, row in rows.items() if stem}


class _Timeline(NamedTuple):
    """Frames of an atlas whose names differ only in their numbers, in the order of those."""

    stem: str
    frames: Any
    """A range or an array, since a slice of those is no copy."""
    numbers: Sequence[int]


def _tagged(names: Sequence[str], tags: Sequence[Any]) -> Iterator[tuple[str, Tag]]:
    """A tag counts in Aseprite's timeline, of which an export may leave out or repeat frames."""
    if not tags:
        return
    timelines = _timelines(names, max(int(tag["to"]) for tag in tags))
    if len(timelines) * len(tags) > MAX_STEPS:
        raise ValueError(f"its layers have over {MAX_STEPS:,} tags in all")
    is_split = any(" #" in one.stem for one in timelines) and len(timelines) > 1
    for tag in tags:
        name, way = str(tag["name"]), tag.get("direction") or ""
        first, last = int(tag["from"]), int(tag["to"])
        for stem, every, numbers in timelines:
            low, high = bisect_left(numbers, first), bisect_right(numbers, last)
            if stem.endswith(mark := f" #{name}"):
                stem, low, high = stem.removesuffix(mark), 0, len(numbers)
            elif is_split:
                continue
            if len(frames := every[low:high][:: -1 if "reverse" in way else 1]):
                found = Tag(frames, "pingpong" in way, max(int(tag.get("repeat") or 0), 0))
                yield name, found
                if layer := re.search(r" \((.+)\)$", stem[-300:]):
                    yield f"{layer[1]}/{name}", found


def _timelines(names: Sequence[str], last_tagged: int) -> list[_Timeline]:
    plain = [_Timeline("", range(len(names)), range(len(names)))]
    matches = [match for name in names if (match := _EXPORTED.fullmatch(name[-300:]))]
    if len(matches) < len(names):
        return plain
    rows: dict[str, dict[int, int]] = {}
    for frame, match in enumerate(matches):
        if rows.setdefault(match[1] or "", {}).setdefault(int(match[2]), frame) != frame:
            return plain
    timelines = [
        _Timeline(stem, np.array([row[n] for n in sorted(row)]), sorted(row))
        for stem, row in rows.items()
    ]
    if len(timelines) > 1:  # by layers or by tags, or else by a pattern of the artist's own
        return timelines if any(" #" in stem or stem.endswith(")") for stem in rows) else plain
    # Such a pattern may count from 1.
    is_default, numbers = (matches[0][3] or "").lower().startswith(".ase"), timelines[0].numbers
    if not is_default and numbers[-1] - numbers[0] < len(names) and last_tagged < len(names):
        return [timelines[0]._replace(numbers=range(len(names)))]
    return timelines
