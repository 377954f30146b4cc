"""Works out which strings a game's code can make, and so which files it could name.

None of the code is run. Each expression is evaluated to a set of patterns: strings in which a
wildcard stands for each part that is not known. A variable has every value that is assigned to
its name anywhere in the game.
"""

from __future__ import annotations

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import reduce
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...play.assets import folded
from .patterns import ANY, DEEP, ELSEWHERE, FILLED, UNKNOWN, from_glob, is_telling, literal_part

if TYPE_CHECKING:
    from .game import Module

MAX_LENGTH = 1000
"""Of a string that could be a path."""
MAX_VALUES = 64
"""An expression with more values than this counts as unknown."""

Values = frozenset[str]
_NOT_KNOWN = frozenset([UNKNOWN])
_PERCENT_FIELD = re.compile(r"%(?:\(\w*\))?[-+ #0-9.]*[a-zA-Z]")
_BRACED_FIELD = re.compile(r"\{[^{}]*\}")


class Use(Enum):
    """What the code does with a string."""

    OTHER = auto()
    ASSIGNED = auto()
    """It is put in a variable, each use of which is a mention of its own."""
    MEDIA = auto()
    """It is given to stunecs as an image or a sound."""
    LEVEL = auto()
    """It is given to stunecs as a level or an atlas."""
    READ = auto()
    """It is opened or listed by plain Python, which minds letter case where the system does."""
    UNREAD = auto()
    """It is only written to, tested or shown as text, so the file need not go along."""


_USE_OF_ARGUMENT = {
    name: use
    for use, names in {
        Use.MEDIA: "Sprite Sheet Sound play play_music",
        Use.READ: "open loadtxt genfromtxt fromfile",
        Use.UNREAD: "save savefig savetxt screenshot record_gif film makedirs exists isdir isfile",
    }.items()
    for name in names.split()
}
_USE_OF_RECEIVER = {
    name: use
    for use, names in {
        Use.READ: "open read_text read_bytes",
        Use.UNREAD: "write_text write_bytes mkdir touch unlink exists is_dir is_file",
    }.items()
    for name in names.split()
}
_LISTINGS = ("glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk")
_SAME_VALUE = ("sorted", "list", "fspath", "abspath", "realpath", "normpath")
_SAME_RECEIVER = ("resolve", "absolute", "as_posix")


class Mention(NamedTuple):
    pattern: str
    use: Use
    place: str
    """The file and the line, for messages."""


class Strings:
    """The strings of some modules."""

    def __init__(self, modules: Sequence[Module]) -> None:
        self._module_of = {node: module for module in modules for node in ast.walk(module.tree)}
        self._values: dict[ast.AST, Values] = {}
        self._parts: set[ast.AST] = set()  # those that a larger expression is made from
        self._assigned: dict[str, list[ast.expr | None]] = defaultdict(list)
        self._uses: dict[ast.AST, Use] = {}
        self._note_assignments()
        for node in reversed(self._module_of):  # inner ones first, to keep the recursion shallow
            self.values(node)
        self._note_uses()
        self.written = {*filter(None, map(text_of, self._module_of)), *self._derived_words()}
        """What an unknown part of a name is likely to be."""
        self.words = {*map(folded, self.written)}

    def mentions(self) -> Iterator[Mention]:
        """Each whole expression that may be a string, and each argument that must name a file."""
        seen = set()
        for node, module in self._module_of.items():
            if node not in self._parts:
                use = self._uses.get(node, Use.OTHER)
                for pattern in sorted(self.values(node)):
                    matters = pattern != UNKNOWN or use in (Use.LEVEL, Use.READ)
                    if matters and use is not Use.UNREAD and (pattern, use) not in seen:
                        seen.add((pattern, use))
                        for one in _from_the_games_folder(pattern):
                            yield Mention(one, use, module.place_of(node))
        # Such a name reaches its file through a variable that is not followed.
        for word in sorted(self._derived_words()):
            yield Mention(word, Use.OTHER, "")

    def values(self, node: ast.AST) -> Values:
        if node not in self._values:
            self._values[node] = _NOT_KNOWN  # for a variable that is defined by itself
            try:
                found = frozenset(one for one in self._evaluate(node) if len(one) <= MAX_LENGTH)
            except RecursionError:
                found = _NOT_KNOWN
            self._values[node] = found if 0 < len(found) <= MAX_VALUES else _NOT_KNOWN
        return self._values[node]

    def _note_assignments(self) -> None:
        """None stands for a value that comes from outside, such as an argument."""
        sources: dict[ast.AST, list[ast.expr | None]] = {}
        for node in self._module_of:
            match node:
                case ast.Assign(targets=[target], value=value) | ast.AnnAssign(
                    target=target, value=ast.expr() as value
                ) if isinstance(target, (ast.Name, ast.Attribute)):  # fmt: skip
                    sources[target] = [value]
                    self._uses[value] = Use.ASSIGNED
                case ast.For(target=target, iter=listed) | ast.comprehension(target, listed):
                    sources[target] = [None, listed] if isinstance(listed, ast.Call) else [None]
                case ast.arg(arg=name):
                    self._assigned[name].append(None)
                case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                    self._assigned[name] += sources.get(node, [None])

    def _note_uses(self) -> None:
        loaders = {"Level", "Sheet"}
        for node in self._module_of:
            if isinstance(node, ast.alias) and node.name in loaders and node.asname:
                loaders.add(node.asname)
        for call in (node for node in self._module_of if isinstance(node, ast.Call)):
            name, receiver = name_of(call.func), getattr(call.func, "value", None)
            keywords = {keyword.arg: keyword.value for keyword in call.keywords}
            use = _USE_OF_ARGUMENT.get(name)
            if (name == "load" and name_of(receiver) in loaders) or "packed" in keywords:
                use = Use.LEVEL
            elif name == "load" and name_of(receiver) in ("np", "numpy"):
                use = Use.READ
            elif name in ("insert", "append") and name_of(receiver) == "path":  # sys.path
                use = Use.UNREAD
            given = [*call.args, *keywords.values()]
            is_written = name == "open" and any(text_of(one) in ("w", "wb", "a") for one in given)
            if use:
                for argument in given if use is Use.UNREAD else given[:1]:
                    self._uses[argument] = Use.UNREAD if is_written else use
            elif name in ("Text", "print") and call.args:
                self._uses[call.args[0]] = Use.UNREAD
            if receiver and name in _USE_OF_RECEIVER:
                self._uses[receiver] = Use.UNREAD if is_written else _USE_OF_RECEIVER[name]
            if name in _LISTINGS:
                self._uses[call] = Use.READ

    def _derived_words(self) -> set[str]:
        """The parts of `"fox owl".split()`, the keys of `dict(fox=1)`, and classes and members."""
        attributes = {node.attr for node in self._module_of if isinstance(node, ast.Attribute)}
        words: set[str] = set()
        for node in self._module_of:
            match node:
                case ast.Call(func=ast.Attribute(whole, "split" | "splitlines" as how), args=args):
                    separator = "\n" if how == "splitlines" else args and text_of(args[0])
                    for text in filter(lambda one: one == literal_part(one), self.values(whole)):
                        words |= {word.strip() for word in text.split(separator or None)}
                case ast.Call(func=ast.Name("dict"), keywords=keywords):
                    words |= {keyword.arg or "" for keyword in keywords}
                case ast.ClassDef(name=name, bases=bases, body=body):
                    if "__name__" in attributes:
                        words.add(name)
                    if any(name_of(base).endswith("Enum") for base in bases):
                        members = (one.targets[0] for one in body if isinstance(one, ast.Assign))
                        words |= {*map(name_of, members)}
        return words - {""}

    def _evaluate(self, node: ast.AST) -> Values:
        match node:
            case ast.Constant(value=str(text)):
                return frozenset([literal_part(text).replace("\\", "/")])
            case ast.Name("__file__"):
                return frozenset([self._module_of[node].path.as_posix()])
            case ast.Name("__name__"):
                return frozenset([self._module_of[node].name])
            case ast.Name("__package__"):
                return frozenset([self._module_of[node].package])
            case ast.Name(name, ast.Load()):
                return self._variable(name)
            case ast.Attribute(inner, "parent"):
                return self._map(_parent, inner)
            case ast.Subscript(ast.Attribute(inner, "parents"), ast.Constant(int(count))):
                return self._map(lambda path: _parent(path, count + 1), inner)
            case ast.Attribute(_, name, ast.Load()):
                # The attributes of different objects share a name too often to be sure of one.
                return self._variable(name) | (frozenset() if name.isupper() else _NOT_KNOWN)
            case ast.IfExp(_, either, other):
                return self._map(str, either) | self._map(str, other)
            case ast.FormattedValue(inner):
                return self._map(_filled, inner)
            case ast.JoinedStr(parts):
                return self._map(lambda *texts: "".join(texts), *parts)
            case ast.BinOp(left, ast.Add(), right):
                return self._map(_added, left, right)
            case ast.BinOp(left, ast.Mod()):
                return self._map(lambda text: _PERCENT_FIELD.sub(FILLED, text), left)
            case ast.BinOp(left, ast.Div(), right):
                return self._map(_divided, left, right)
            case ast.Call(function, arguments):
                return self._call(name_of(function), getattr(function, "value", None), arguments)
        return _NOT_KNOWN

    def _variable(self, name: str) -> Values:
        sources = self._assigned.get(name) or [None]
        return frozenset().union(*(self.values(one) if one else _NOT_KNOWN for one in sources))

    def _call(self, name: str, receiver: ast.expr | None, arguments: list[ast.expr]) -> Values:
        if name in ("home", "expanduser", "gettempdir", "mkdtemp"):
            self._parts.update([*arguments, *filter(None, [receiver])])
            return frozenset([ELSEWHERE])
        if name in ("cwd", "getcwd"):
            return frozenset(["./"])
        if receiver is None or self._is_module(receiver):
            return self._function(name, arguments)
        return self._method(name, receiver, arguments)

    def _is_module(self, node: ast.expr) -> bool:
        """Whether it is one of the standard library's modules for paths."""
        name = name_of(node)
        is_variable = isinstance(node, ast.Name) and name in self._assigned
        is_attribute = isinstance(node, ast.Attribute) and name_of(node.value) != "os"
        return name in ("os", "path", "pathlib", "glob") and not (is_variable or is_attribute)

    def _function(self, name: str, arguments: list[ast.expr]) -> Values:
        match name, arguments:
            case (("Path" | "PurePath" | "join"), _):
                return self._map(lambda *parts: reduce(_joined, parts, "./"), *arguments)
            case "dirname", [path]:
                return self._map(_parent, path)
            case "str", [inner]:
                return self._map(_filled, inner)
            case _, [inner] if name in _SAME_VALUE:
                return self._map(str, inner)
            case (("listdir" | "scandir"), _):
                return self._map(lambda path=".": _joined(path, ANY), *arguments)
            case "walk", [path, *_]:
                return self._map(lambda path: _joined(path, f"{DEEP}/{ANY}"), path)
            case (("glob" | "iglob"), [pattern]):
                return self._map(from_glob, pattern)
        return _NOT_KNOWN

    def _method(self, name: str, receiver: ast.expr, arguments: list[ast.expr]) -> Values:
        match name, arguments:
            case _, [] if name in _SAME_RECEIVER:
                return self._map(str, receiver)
            case "format", _:
                return self._map(lambda text: _BRACED_FIELD.sub(FILLED, text), receiver)
            case "join", [ast.List(parts) | ast.Tuple(parts)]:
                return self._map(lambda glue, *texts: _filled(glue.join(texts)), receiver, *parts)
            case "joinpath", _:
                return self._map(lambda *parts: reduce(_joined, parts), receiver, *arguments)
            case "with_name", [new]:
                return self._map(lambda path, new: _joined(_parent(path), new), receiver, new)
            case "with_suffix", [new]:
                return self._map(lambda path, new: posixpath.splitext(path)[0] + new, receiver, new)
            case "iterdir", []:
                return self._map(lambda path: _joined(path, ANY), receiver)
            case (("glob" | "rglob"), [pattern]):
                start = "**/" * (name == "rglob")
                return self._map(lambda a, b: _joined(a, from_glob(start + b)), receiver, pattern)
        return _NOT_KNOWN

    def _map(self, combine: Callable[..., str], *operands: ast.expr) -> Values:
        """`combine` of each choice of the operands' values."""
        self._parts.update(operands)
        choices, count = [], 1
        for operand in operands:
            values = self.values(operand)
            choices.append(values if count * len(values) <= MAX_VALUES else _NOT_KNOWN)
            count *= len(choices[-1])
        return frozenset(combine(*choice) for choice in product(*choices))


def name_of(node: ast.AST | None) -> str:
    """The last part of a dotted name."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def text_of(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _from_the_games_folder(pattern: str) -> list[str]:
    """A path that starts from an unknown folder may well start from the game's own."""
    first, _, rest = pattern.removeprefix("./").partition("/")
    # But `folder.glob("*.png")` would then match every picture beside the script.
    says_enough = rest and (ANY not in rest or "/" in rest.lstrip(f"{DEEP}/") or is_telling(rest))
    return [pattern, f"./{rest}"] if first in (UNKNOWN, FILLED) and says_enough else [pattern]


def _filled(text: str) -> str:
    return text.replace(UNKNOWN, FILLED)


def _added(left: str, right: str) -> str:
    return UNKNOWN if left == right == UNKNOWN else _filled(left + right)


def _divided(left: str, right: str) -> str:
    """`/` between numbers gives no path."""
    is_path = "/" in left or left == ELSEWHERE or literal_part(right)
    return _joined(left, right) if is_path else UNKNOWN


def _joined(folder: str, name: str) -> str:
    is_whole = name.startswith(ELSEWHERE) or Path(name).is_absolute()
    return name if is_whole else f"{folder.removesuffix('/')}/{name}"


def _parent(path: str, count: int = 1) -> str:
    for _ in range(min(count, path.count("/") + 1)):
        path = path if path in (UNKNOWN, ELSEWHERE) else posixpath.dirname(path) or "."
    return path
