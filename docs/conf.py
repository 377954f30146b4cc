"""The manual's site, by Sphinx. `.ci/manual` builds it."""

import sys
from pathlib import Path

import stunecs

HERE = Path(__file__).parent
sys.path += [str(HERE / "_ext"), str(HERE.parent / "tests" / "api")]

project = "stunecs"
release = stunecs.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx_copybutton",
    "sphinxarg.ext",
    "gallery",
    "playground",
    "reference",
]

myst_heading_anchors = 3

# Docstrings mark code with single backticks, as the Markdown pages do.
default_role = "literal"
add_module_names = False
autodoc_default_options = {"members": True, "inherited-members": True, "member-order": "bysource"}
autodoc_inherit_docstrings = False
autodoc_typehints = "none"  # `reference` gives the signatures
maximum_signature_line_length = 160
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"stunecs {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False
copybutton_exclude = ".linenos, .gp, .go"
