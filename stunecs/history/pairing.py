"""Decides which of the loading world's objects a load refills, rather than making new ones.

Whatever else refers to such an object, such as a global or a closure, then goes on working.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from types import MethodType
from typing import Any

from ..ecs.copying import hashes_its_contents
from ..ecs.variables import UNSET, AttributePath
from .container import natural, text
from .encoding import MAPPINGS, Encoder
from .keepers import SCALARS, attributes_of, keeps_attributes
from .renames import renamed
from .type_registry import TypeRegistry, label

_CONTAINERS = {"list": list, "set": set, **MAPPINGS}
_DEPTH = 3  # how many attributes below a global the object that a widget is tied to is sought


class Pairing:
    """Offer it each present value with the code that is to replace it, before any is decoded."""

    def __init__(self, objects: list[Any]) -> None:
        self.shells: dict[int, Any] = {}
        """By its index among the file's objects, the object to refill."""
        self._objects = objects
        self._taken: set[int] = set()

    def offer(self, code: Any, present: Any) -> None:
        waiting = [(code, present)]
        for code, present in waiting:
            match code:
                case ["ref", index] if self._pair(natural(index), present):
                    if self._objects[index][0] == "object":
                        waiting += _pairs(
                            type(present), self._objects[index][2], attributes_of(present)
                        )
                case ["method", _, owner] if isinstance(present, MethodType):
                    waiting.append((owner, present.__self__))
                case ["partial", _, keywords] if isinstance(present, partial):
                    waiting += _pairs(None, keywords, present.keywords)
                case ["tuple", owner, path] if isinstance(present, AttributePath):
                    waiting += [(owner, present[0])] * (path == present[1])

    def offer_each(self, owner: Any, codes: Mapping[str, Any], present: Mapping[str, Any]) -> None:
        for code, value in _pairs(owner, codes, present):
            self.offer(code, value)

    def withhold(self, things: Collection[Any]) -> None:
        self._taken.update(map(id, things))

    def _pair(self, index: int, present: Any) -> bool:
        if index in self.shells or id(present) in self._taken:
            return False
        (tag, *rest), kind = self._objects[index], type(present)
        if tag == "object":
            fits = keeps_attributes(kind) and _name_of(kind) == rest[0]
        else:
            fits = _CONTAINERS.get(tag) is kind
        if not fits or hashes_its_contents(kind):
            return False
        self.shells[index] = present
        self._taken.add(id(present))
        return True


def _name_of(kind: type) -> str:
    return f"python:{kind.__name__}" if kind.__module__ == "types" else label(kind)


def _pairs(owner: Any, codes: Mapping[str, Any], present: Mapping[str, Any]) -> list[Any]:
    named = renamed(owner, codes).items()
    return [(code, present[name]) for name, code in named if type(code) is list and name in present]


def write_globals(encode: Encoder) -> list[Any]:
    """Which saved objects the game's globals hold, and the class attributes tied to widgets."""
    entries = []
    tied = {id(path[0]): path for path in encode.paths if not isinstance(path[0], type)}
    for module, route, value in _globals(encode.names, _DEPTH if tied else 0):
        if (code := encode.code_of(value)) and code[0] == "ref":
            is_tied = tied.pop(id(value), None) is not None
            if is_tied or "." not in route:
                entries.append({"name": f"{module}:{route}", "value": code, "tied": is_tied})
    for kind, name in {(p[0], p.first_name): 0 for p in encode.paths if isinstance(p[0], type)}:
        value = encode.attributes({name: getattr(kind, name)}, kind.__name__)[name]
        entries.append({"class": encode.names.name(kind), "name": name, "value": value})
    return entries


def _globals(names: TypeRegistry, depth: int) -> Iterator[tuple[str, str, Any]]:
    level = [(module, "", space) for module, space in names.namespaces]
    seen = set()
    for _ in range(depth + 1):
        found = [
            (module, f"{route}{name}", value)
            for module, route, space in level
            for name, value in space.items()
            if type(value) not in SCALARS and not name.startswith("__")
        ]
        yield from found
        level = []
        for module, route, value in found if depth else ():
            if id(value) not in seen and names.is_games_object(value):
                seen.add(id(value))
                level.append((module, f"{route}.", attributes_of(value)))


def pair_globals(
    entries: list[Any], pairing: Pairing, names: TypeRegistry, in_world: Collection[int]
) -> list[Any]:
    """Pair those that are part of the loading world or are tied to a widget, and list them.

    `in_world` are the ids of the former. Any other constant is kept from being refilled with
    whatever the file has in its place.
    """
    paired = []
    for entry in entries:
        if "class" in entry:
            value = getattr(names.kind(entry["class"]), text(entry["name"]), None)
        else:
            value = _find_global(names, text(entry["name"]))
        if id(value) in in_world or (entry.get("tied", True) and names.is_games_object(value)):
            pairing.offer(entry["value"], value)
            paired.append(value)
    pairing.withhold([value for _, name, value in _globals(names, 0) if name.isupper()])
    return paired


def _find_global(names: TypeRegistry, name: str) -> Any:
    module, _, route = name.partition(":")
    first, *rest = route.split(".")
    spaces = names.namespaces_of(module)
    value = next((space[first] for space in spaces if first in space), UNSET)
    for part in rest:
        value = attributes_of(value).get(part, UNSET) if names.is_games_object(value) else UNSET
    return value
