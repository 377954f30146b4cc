"""Fits autodoc to the pinned API, and links each public name in any page to its entry."""

import ast
import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.ext.napoleon import Config, GoogleDocstring
from sphinx.util.logging import getLogger
from surface import public_names

NAMES = {name.name: name for names in public_names().values() for name in names}
MEMBERS = {f"{name.name}.{one.name}": one for name in NAMES.values() for one in name.members}
VECTORS = ("Position", "Velocity", "Force", "Acceleration")
GENERAL_ERRORS = "index.html#errors-that-any-call-can-raise"
_SECTIONS = Config(napoleon_use_param=False)


def _entry(path: str) -> Any:
    for module in ("stunecs", ".testing", ".portable", "."):
        path = path.removeprefix(module)
    return NAMES.get(path) or MEMBERS.get(path)


def is_skipped(app: Sphinx, _: str, name: str, *__: Any) -> bool:
    """A field without a docstring is explained by its class."""
    owner = app.env.current_document.autodoc_class
    member = MEMBERS.get(f"{owner}.{name}")
    is_repeat = owner in VECTORS and f"Vec2.{name}" in MEMBERS
    return not (member and member.doc) or name.startswith("_") or is_repeat


def signature(_: Sphinx, what: str, path: str, *__: Any) -> tuple[str, str] | None:
    """Types as the source spells them, and no constructor for what stunecs hands out."""
    if what in ("attribute", "property", "exception"):
        return None
    parameters, _, result = _entry(path).typed.partition(" -> ")
    return parameters, result


def docstring(_: Sphinx, what: str, path: str, __: Any, ___: Any, lines: list[str]) -> None:
    entry = _entry(path)
    if not any(lines):  # as when an f-string in an annotation keeps Sphinx from reading a module
        getLogger(__name__).warning("autodoc did not find the docstring of %s", path)
    if what not in ("attribute", "property"):  # in theirs, Napoleon takes a colon to end a type
        lines[:] = GoogleDocstring(lines, _SECTIONS).lines()
    if entry.name in VECTORS:
        lines += ["", "It has the arithmetic, attributes and methods of a `Vec2`."]
    if entry.bases:
        lines += ["", f"Derives from {', '.join(f'`{base}`' for base in entry.bases)}.", ""]
    for base, names in _inherited(entry).items():
        lines += [f"See `{base}` for {', '.join(f'`{name}`' for name in names)}.", ""]


def _parameters(entry: Any) -> list[str]:
    arguments = ast.parse(f"lambda {entry.signature[1:-1]}: 0")
    return [node.arg for node in ast.walk(arguments) if isinstance(node, ast.arg)]


def _explains(entry: Any, name: str) -> bool:
    if any(member.name == name and member.doc for member in entry.members):
        return True
    in_arguments = rf"^    (\w+, )*{name}(, \w+)*:"
    docs = (one.doc for one in (entry, *entry.members) if not one.kind.endswith("method"))
    return any(re.search(rf"(?m)`{name}\b|{in_arguments}", doc) for doc in docs)


def _inherited(entry: Any) -> dict[str, list[str]]:
    """The arguments of a class that only a base explains, by that base."""
    found = {}
    names = [name for name in _parameters(entry) if not _explains(entry, name)]
    for base in filter(None, map(NAMES.get, entry.bases)):
        if explained := [name for name in names if _explains(base, name)]:
            found[base.name] = explained
    return found


def link_entry(_: Sphinx, __: str, what: str, content: addnodes.desc_content) -> None:
    """Links to the errors of any call, and to the functions that the entry refers to."""
    heading = content.parent[0]
    if what not in ("class", "method", "function") or not (entry := _entry(heading["fullname"])):
        return
    if entry.typed:
        heading += nodes.reference("", "errors", refuri=GENERAL_ERRORS, classes=["errors"])
    owner = heading["fullname"].partition(".")[0]
    others = {member.name for member in entry.members if not member.kind.endswith("method")}
    others |= {entry.name, *_parameters(entry)}
    for code in list(content.findall(nodes.literal)):
        name = code.astext().partition("(")[0]
        is_own = what != "class" or not _is_in_member(code, content)
        if is_own and isinstance(code.parent, nodes.paragraph) and name not in others:
            if (method := MEMBERS.get(f"{owner}.{name}")) and method.kind.endswith("method"):
                if method.doc:
                    _link(code, f"{heading['module']}.{owner}.{name}")
            elif what == "function" and name in NAMES and NAMES[name].kind == "function":
                _link(code, f"{heading['module']}.{name}")


def _is_in_member(node: nodes.Node, content: addnodes.desc_content) -> bool:
    while not isinstance(node, addnodes.desc_content):
        node = node.parent
    return node is not content


def _link(code: nodes.literal, target: str) -> None:
    link = addnodes.pending_xref("", code.deepcopy(), refdomain="py", reftype="obj")
    link["reftarget"] = target
    code.replace_self(link)


def describe_field(_: Sphinx, __: str, what: str, content: addnodes.desc_content) -> None:
    """Shows fields, properties and attributes alike: a type, and whether it can be written."""
    if what in ("attribute", "property"):
        heading = content.parent[0]
        field = MEMBERS[heading["fullname"]]
        is_fixed = field.kind == "read-only" and not field.name.isupper()
        note = f": {field.typed}" * bool(field.typed) + " (read-only)" * is_fixed
        name = heading.next_node(addnodes.desc_name)
        value = heading[heading.index(name) + 1 :] if field.name.isupper() else []
        heading[:] = [name, addnodes.desc_annotation(note, note), *value]


def link_names(_: Sphinx, page: nodes.document) -> None:
    """Only classes and their members, since `length` or `run` may be a parameter's name too."""
    for code in list(page.findall(nodes.literal)):
        path = code.astext().partition("(")[0].replace("world.", "World.", 1)
        is_plain = isinstance(code.parent, nodes.paragraph)
        if is_plain and path[:1].isupper() and (entry := _entry(path)):
            target = path if entry.doc else path.partition(".")[0]
            _link(code, f"stunecs.{target}")


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", is_skipped)
    app.connect("autodoc-process-signature", signature)
    app.connect("autodoc-process-docstring", docstring)
    app.connect("object-description-transform", describe_field)
    app.connect("object-description-transform", link_entry)
    app.connect("doctree-read", link_names)
