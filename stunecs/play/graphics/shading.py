"""`Shader`: a game's own GLSL as a component, whose fields are its uniforms."""

from __future__ import annotations

import re
import sys
from linecache import getlines
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

from ...ecs.callers import is_framework
from ...ecs.component import Component, ComponentType, fields_of
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.fields import Field
from .colors import ColorLike, rgba

if TYPE_CHECKING:
    from ...world import World

MAX_UNIFORMS = 32
MAX_SOURCE = 100_000  # characters

_TYPES: dict[type, str] = {float: "float", int: "int", bool: "bool"}
_GIVEN = ("picture", "picture_size", "shade")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


class ShaderCode(NamedTuple):
    """All that a program is built from. It holds no class, so a reloaded module can be freed."""

    name: str
    module: str
    file: str | None
    glsl: str
    uniforms: tuple[tuple[str, str], ...]
    """The GLSL type and the name of each field."""


_DEFINED: dict[tuple[str, str], ShaderCode] = {}
"""The newest definition of each shader, by its module and name."""


def without_comments(glsl: str) -> str:
    """Every line keeps its number."""
    return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), glsl)


def _glsl_type(field: Field) -> str:
    if field.name in _GIVEN or not field.name.isascii() or "__" in field.name:
        raise InvalidValueError(f"{field.label} cannot be a name in GLSL: choose another")
    if field.check is rgba:
        return "vec4"
    if field.column.dtype not in _TYPES:
        raise InvalidTypeError(f"{field.label} must be a float, int, bool, Vec2 or Shader.Color")
    return "vec2" if field.width == 2 else _TYPES[field.column.dtype]


def _code(kind: Any) -> ShaderCode:
    name, glsl, fields = kind.__name__, kind.glsl, fields_of(kind)
    if not isinstance(glsl, str):
        raise InvalidTypeError(f'{name}.glsl must be text with no annotation: glsl = """..."""')
    if len(glsl) > MAX_SOURCE or len(fields) > MAX_UNIFORMS:
        raise InvalidValueError(
            f"{name} is too large: a shader has at most {MAX_SOURCE:,} characters "
            f"and {MAX_UNIFORMS} fields"
        )
    if not re.search(r"\bvec4\s+shade\s*\(", glsl):
        raise InvalidValueError(f"{name}.glsl must define vec4 shade(vec2 uv)")
    if declared := re.search(r"^[ \t]*uniform\b.*", without_comments(glsl), re.MULTILINE):
        raise InvalidValueError(
            f"{name}.glsl has `{declared[0].strip():.60}`: declare it as a field of {name} instead"
        )
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    uniforms = tuple((_glsl_type(field), field.name) for field in fields)
    return ShaderCode(name, kind.__module__, file, glsl, uniforms)


class _ShaderType(ComponentType):
    """Checks a shader where it is defined. Its fields do not exist yet in `__init_subclass__`."""

    def __init__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> None:  # noqa: N805
        super().__init__(name, bases, body)
        if getattr(cls, "glsl", "") != "":
            cls._code = _DEFINED[cls.__module__, cls.__qualname__] = _code(cls)


@saved_as("Shader")
class Shader(Component, metaclass=_ShaderType):
    """The base of a component that colours pixels with the GLSL function `vec4 shade(vec2 uv)`.

    It shades its entity's sprite or shape. On an entity with no `Position`, it shades the whole
    picture. Its fields are the function's uniforms: each is a `float`, `int`, `bool`, `Vec2` or
    `Shader.Color`. Drawing raises `InvalidValueError` if the GLSL does not compile.

    >>> class Negative(Shader):
    ...     amount: float = 1.0
    ...     glsl = '''
    ...     vec4 shade(vec2 uv) {
    ...         vec4 color = picture(uv);
    ...         return vec4(mix(color.rgb, 1.0 - color.rgb, amount), color.a);
    ...     }'''
    >>> Negative(0.5)
    Negative(amount=0.5)
    """

    Color = Annotated[ColorLike, rgba]
    """The type of a field that takes any colour, and is a `vec4` from 0 to 1 in GLSL."""
    glsl: ClassVar[str] = ""
    """The source. It may read its fields, `picture(uv)`, `picture_size` and `time`."""
    hud = False
    """Whether a shader of the whole picture takes in the HUD. It may be declared as a field."""
    order = 0
    """Shaders with a lower one come first in a chain. It may be declared as a field."""
    _code: ClassVar[ShaderCode]

    def _admit(self, world: World) -> None:
        if not self.glsl:
            raise InvalidTypeError(f"{type(self).__name__} has no `glsl`, so it can shade nothing")


def shaders_in_use() -> list[ShaderCode]:
    """Those that the game has defined, and the built-in ones that it imports and names.

    An import alone says little, since `from stunecs import *` brings all of them.
    """
    games = [one for name, one in [*sys.modules.items()] if not is_framework(name + ".")]
    namespaces = [vars(module) for module in games if isinstance(module, ModuleType)]

    def is_named(name: str) -> bool:
        importers = (one for one in namespaces if isinstance(one.get(name), _ShaderType))
        return any(name in "".join(getlines(one.get("__file__") or "")) for one in importers)

    return [one for one in _DEFINED.values() if not is_framework(one.module) or is_named(one.name)]


def code_of(shader: Shader) -> ShaderCode:
    return shader._code
