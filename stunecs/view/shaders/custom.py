"""Builds a program around a game's own shaders, and traces the compiler's errors back to them."""

from __future__ import annotations

import linecache
import re
from itertools import pairwise
from typing import NamedTuple

from ...ecs.errors import InvalidValueError
from ...play.graphics.shading import ShaderCode, without_comments
from . import quads, shapes

_UNPREMULTIPLIED = """
vec4 unpremultiplied(vec4 c) { return c.a > 0.0 ? vec4(c.rgb / c.a, c.a) : vec4(0.0); }
"""
_SHAPE = """
LINEAR in vec2 local;
flat in float scale;
uniform vec4 bounds;  // the shape's left, bottom, width and height
vec4 drawn;
vec4 source(vec2 uv) { return drawn; }
"""
_SHAPE_MAIN = """
    float cover;
    drawn = unpremultiplied(shape_color(cover));
    if (cover <= 0.0) discard;
    drawn.a /= cover;
    source_size = max(floor(bounds.zw * scale + 0.51), 1.0);
    vec4 result = shaded(clamp((local - bounds.xy) / bounds.zw, 0.0, 0.999999));
    color = vec4(result.rgb, 1.0) * result.a * cover;
"""
_QUAD = """
vec4 source(vec2 uv) {
    if (uv != clamp(uv, 0.0, 1.0)) return vec4(0.0);
    return unpremultiplied(quad_color(limits.xy - 0.5 + vec2(uv.x, 1.0 - uv.y) * source_size));
}
"""
_QUAD_MAIN = """
    measure_span();
    source_size = limits.zw - limits.xy + 1.0;
    vec2 at = (texel - limits.xy + 0.5) / source_size;
    vec4 result = shaded(clamp(vec2(at.x, 1.0 - at.y), 0.0, 0.999999));
    color = blended(vec4(result.rgb, 1.0) * result.a * quad_cover());
"""
_PICTURE = """
uniform sampler2D page;
uniform vec4 bounds;  // the picture's left, bottom, width and height in the framebuffer
out vec4 color;
vec4 source(vec2 uv) { return vec4(textureLod(page, uv, 0.0).rgb, 1.0); }
"""
_PICTURE_MAIN = """
    source_size = bounds.zw;
    vec4 result = shaded((gl_FragCoord.xy - bounds.xy) / bounds.zw);
    color = vec4(result.rgb, 1.0) * result.a;
"""


class _Subject(NamedTuple):
    """What is shaded. `before` defines `source(uv)`, and `main` calls `shaded(uv)`."""

    vertex: str
    before: str
    main: str


def _shape(defines: str) -> _Subject:
    vertex = f"{defines}#define CUSTOM\n{shapes.SHAPE_VERTEX}"
    return _Subject(vertex, defines + shapes.SHAPE_COLOR + _SHAPE, _SHAPE_MAIN)


SUBJECTS = {
    "picture": _Subject(quads.COVER_VERTEX, _PICTURE, _PICTURE_MAIN),
    "quads": _Subject(quads.QUAD_VERTEX, quads.QUAD_COLOR + quads.BLENDING + _QUAD, _QUAD_MAIN),
    "shapes": _shape(""),
    "textured": _shape(shapes.TEXTURED),
}

_LANES = {"float": "x", "int": "x", "bool": "x", "vec2": "xy", "vec4": "xyzw"}
_LINES = 200_000
"""Each shader's lines are numbered from a multiple of this, since no shader has as many."""
_PREFIX = "own{}_"
_SWIZZLE = re.compile(r"[xyzw]{1,4}|[rgba]{1,4}|[stpq]{1,4}")


def sources(subject: str, codes: tuple[ShaderCode, ...]) -> tuple[str, str]:
    """The vertex and the fragment shader. The fields are the uniforms `field0`, `field1`, ..."""
    vertex, before, main = SUBJECTS[subject]
    parts = ["uniform float seconds;\nvec2 source_size;", _UNPREMULTIPLIED, before]
    copies: list[str] = []
    previous = "source"
    for place, code in enumerate(codes):
        prefix = _PREFIX.format(place)
        for kind, name in code.uniforms:
            uniform = f"field{len(copies)}"
            parts.append(f"uniform vec4 {uniform};\n{kind} {prefix}{name};")
            copies.append(f"{prefix}{name} = {kind}({uniform}.{_LANES[kind]});")
        glsl = without_comments(code.glsl)
        names = {"picture": previous, "picture_size": "source_size", "time": "seconds"}
        own = [*_global_names(glsl), *(name for _, name in code.uniforms)]
        parts.append(f"#line {(place + 1) * _LINES + 1}")
        parts.append(_renamed(glsl, names | {name: prefix + name for name in own}))
        parts.append("#line 1")
        previous = prefix + "shade"
    parts.append(f"vec4 shaded(vec2 uv) {{ return clamp({previous}(uv), 0.0, 1.0); }}")
    return vertex, "\n".join([*parts, "void main() {", *copies, main, "}\n"])


def _global_names(glsl: str) -> list[str]:
    """The macros, functions, structures and variables that it declares outside any brackets."""
    macros = re.findall(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", glsl, re.MULTILINE)
    tokens = re.findall(r"\w+|\S", re.sub(r"^[ \t]*#.*", "", glsl, flags=re.MULTILINE))
    names, depth, is_value = [], 0, False
    for token, following in pairwise(tokens):
        if token in "([{)]}":
            depth += 1 if token in "([{" else -1
        elif depth == 0 and token in "=,;":
            is_value = token == "="
        elif depth == 0 and not is_value and following in "([{=,;":
            names.append(token)
    types = r"void|bool|u?int|float|[biu]?vec[234]|mat[234](x[234])?|u?i?sampler\w+"
    return [name for name in macros + names if not re.fullmatch(types, name)]


def _renamed(glsl: str, names: dict[str, str]) -> str:
    """With names of its own, it can clash neither with our code nor with another shader."""

    def rename(word: re.Match[str]) -> str:
        is_swizzle = word[1] and _SWIZZLE.fullmatch(word[2])
        return word[0] if is_swizzle else word[1] + names.get(word[2], word[2])

    return re.sub(r"((?:\.\s*)?)\b([A-Za-z_]\w*)", rename, glsl)


def compile_error(codes: tuple[ShaderCode, ...], log: str, rule: str = "") -> InvalidValueError:
    """An error that names the game's line, from the log of any driver's compiler.

    Mesa writes `0:7(3): error: ...`, NVIDIA `0(7) : error ...`, and the others `ERROR: 0:7: ...`.
    """
    log = re.sub(_PREFIX.format(r"\d"), "", log).strip("\0 \n")
    for entry in log.splitlines():
        found = re.search(r"\d+[:(](\d+)(?:\(\d+)?\)? ?:\s*(?:error:?)?(.*)", entry)
        if found and "error" in entry.lower():
            place, line = divmod(int(found[1]), _LINES)
            if 1 <= place <= len(codes):
                code = codes[place - 1]
                return InvalidValueError(
                    f"the shader {code.name} does not compile{rule}: {found[2].strip()}\n"
                    + _cited(code, line)
                )
            break
    names = " with ".join(code.name for code in codes)
    return InvalidValueError(
        f"the shader {names} does not compile{rule}; check that its brackets are closed and that "
        f"it defines vec4 shade(vec2 uv):\n{log[:600]}"
    )


def _cited(code: ShaderCode, line: int) -> str:
    """A line of the GLSL, and where it stands in the game's file if it is written there."""
    lines = code.glsl.split("\n")
    line = min(max(line, 1), len(lines))
    where = f"Line {line} of {code.name}.glsl"
    if code.file:
        linecache.checkcache(code.file)
        text = "".join(linecache.getlines(code.file))
        declared = re.search(rf"\bclass {re.escape(code.name)}\b", text)
        start = text.find(code.glsl, declared.start() if declared else 0)
        if (start := start if start >= 0 else text.find(code.glsl)) >= 0:
            number = text.count("\n", 0, start) + line
            where = f'File "{code.file}", line {number}, in {code.name}'
    return f"  {where}\n    {lines[line - 1].strip()[:200]}"
