"""Turns a setting's value into JSON and back, so that it returns as it went in.

The JSON form of a value is called its code here. What JSON has no type for is an object with one
tagged key, such as `{"stunecs:set": [1, 2]}`. A dictionary whose default is one too holds only its
differences from that. docs/settings.md lists the tags.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from copy import deepcopy
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from ...ecs.vector import Vec2

TAG = "stunecs:"
_KEY, _CHANGES, _ORDER = f"{TAG}key ", f"{TAG}changes", f"{TAG}order"
_ENUM = f"{TAG}enum"
_REMOVED = {f"{TAG}removed": True}
_COLLECTIONS: dict[type, str] = {
    kind: TAG + kind.__name__.lower() for kind in (list, tuple, Vec2, set, frozenset)
}
_ALIKE = ({int, float}, {list, tuple, Vec2, np.ndarray}, {set, frozenset})

ERRORS = (TypeError, ValueError, OverflowError, RecursionError)
"""What `encode` raises for a value that has no code, and `decode` for a code that is damaged."""


def encode(value: Any, default: Any = None) -> Any:
    kind = type(value := value.item() if isinstance(value, np.generic) else value)
    if value is None or kind in (bool, int, str):
        return value
    if kind is float:
        if math.isnan(value):
            raise ValueError("it is not a number")
        return value if math.isfinite(value) else {f"{TAG}float": repr(value)}
    if kind is dict:
        if type(default) is dict:
            return _encode_changes(value, default)
        return {_encode_key(key): encode(item) for key, item in value.items()}
    if isinstance(value, Enum):
        return {_ENUM: encode(value.value)}
    if kind is np.ndarray and value.dtype.kind in "biuf":
        return {f"{TAG}array": [value.dtype.name, [*value.shape], encode(value.ravel().tolist())]}
    if kind not in _COLLECTIONS:
        raise TypeError(f"a {kind.__name__} is not plain data")
    items = [encode(item) for item in value]
    if kind in (set, frozenset):
        items.sort(key=json.dumps)
    return items if kind is _untagged_kind(default) else {_COLLECTIONS[kind]: items}


def _untagged_kind(default: Any) -> type:
    """What a bare JSON list stands for. Release 0.2.0 wrote every sequence as one."""
    return type(default) if type(default) in (tuple, Vec2, np.ndarray) else list


def _encode_key(key: Any) -> str:
    code = encode(key)
    return code if type(code) is str and not code.startswith(TAG) else _KEY + json.dumps(code)


def _encode_changes(value: dict[Any, Any], default: dict[Any, Any]) -> dict[str, Any]:
    code: dict[str, Any] = {_CHANGES: True}
    for key, item in value.items():
        if key not in default or not same(item, default[key]):
            code[_encode_key(key)] = encode(item, default.get(key))
    code |= {_encode_key(key): _REMOVED for key in default if key not in value}
    if [*value] != [key for key in default | value if key in value]:
        code[_ORDER] = [*map(_encode_key, value)]
    return code


def decode(code: Any, default: Any = None) -> Any:
    """A new value, which shares nothing with the code or the default."""
    if isinstance(default, Enum):  # a file names no class, so only the default can give that
        return type(default)(decode(code.get(_ENUM, code) if type(code) is dict else code))
    if type(code) is list:
        return _collection(_untagged_kind(default), code)
    if type(code) is not dict:
        return code
    if is_changes(code):
        return _decode_changes(code, default if type(default) is dict else {})
    for tag, inside in code.items():
        if tag.startswith(TAG) and not tag.startswith(_KEY):
            return _decode_tagged(tag, inside)
    usual = default if type(default) is dict else {}
    # Release 0.2.0 wrote a key that is a number as text.
    is_numbered = bool(usual) and all(type(key) is int for key in usual)
    keys = (int(k) if is_numbered and k.lstrip("-").isdecimal() else _decode_key(k) for k in code)
    return {k: decode(item, usual.get(k)) for k, item in zip(keys, code.values(), strict=True)}


def is_changes(code: Any) -> bool:
    return type(code) is dict and _CHANGES in code


def _decode_tagged(tag: str, inside: Any) -> Any:
    if tag == f"{TAG}float" and inside in ("inf", "-inf"):
        return float(inside)
    if tag == f"{TAG}array":
        name, shape, items = inside
        if np.dtype(name).kind in "biuf":
            return np.array(decode(items), name).reshape(shape)
    for kind, known in _COLLECTIONS.items():
        if tag == known:
            return _collection(kind, inside)
    if tag == _ENUM:
        raise TypeError("a member of an enum needs a default of that enum")
    raise ValueError(f"{tag!r:.40} makes no sense")


def _collection(kind: type, codes: Any) -> Any:
    items = [decode(code) for code in codes]
    return Vec2(*items) if kind is Vec2 else np.array(items) if kind is np.ndarray else kind(items)


def _decode_key(text: str) -> Any:
    return decode(json.loads(text.removeprefix(_KEY))) if str(text).startswith(_KEY) else text


def _decode_changes(code: dict[str, Any], default: dict[Any, Any]) -> dict[Any, Any]:
    value = deepcopy(default)
    for text, item in code.items():
        key = _decode_key(text)
        if item == _REMOVED:
            value.pop(key, None)
        elif text not in (_CHANGES, _ORDER):
            value[key] = decode(item, default.get(key))
    order = map(_decode_key, code.get(_ORDER, ()))
    return {key: value[key] for key in order if key in value} | value


def copied(value: Any) -> Any:
    """As it would come back if it were its own default."""
    return value if isinstance(value, Enum) else decode(encode(value))


def same(one: Any, other: Any) -> bool:
    """Equal, and of the same types throughout: 1, 1.0 and True all differ."""
    return one is other or json.dumps(encode(one)) == json.dumps(encode(other))


def is_like(value: Any, default: Any) -> bool:
    """Whether a setting with that default may have that value."""
    kinds = {type(value), type(default)}
    return default is None or len(kinds) == 1 or any(kinds <= alike for alike in _ALIKE)


def checked(code: Any, default: Any) -> Any:
    """`decode`, for a value that must be like its default."""
    if not is_like(value := decode(code, default), default):
        raise TypeError(f"it is not like {default!r:.40}")
    return value


def refilled(target: Any, value: Any, used: set[int] | None = None) -> Any:
    """`target` made equal to `value` in place, so that whoever holds it sees that. Or `value`.

    The containers inside it are refilled too. `used` has the ids of those that have been.
    """
    used = set() if used is None else used
    if (kind := type(value)) is not type(target) or id(target) in used:
        return value
    used.add(id(target))
    if kind is dict:
        items = {key: refilled(target.get(key), item, used) for key, item in value.items()}
        target.clear()
        target.update(items)
    elif kind is set:
        target.clear()
        target.update(value)
    elif kind in (list, tuple):
        cells = [*map(partial(refilled, used=used), _counterparts(target, value), value)]
        if kind is tuple:
            return tuple(cells)
        target[:] = cells
    elif kind is np.ndarray and (target.shape, target.dtype) == (value.shape, value.dtype):
        target[...] = value
    else:
        return value
    return target


def _counterparts(old: Sequence[Any], new: Sequence[Any]) -> Sequence[Any]:
    """For each new item, the old one in its place. If the length has changed, one that is equal."""
    if len(old) == len(new):
        return old
    alike: dict[str, list[Any]] = {}
    for item in reversed(old):
        alike.setdefault(repr(item), []).append(item)
    return [(alike.get(repr(item)) or [None]).pop() for item in new]
