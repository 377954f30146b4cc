"""Small 2D games in which physics is part of the entity-component-system."""

from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from ._api import *
else:
    # Loaded on first use, so that the pytest plugin does not make other projects import NumPy.

    def __getattr__(name):
        from importlib import import_module, util

        if name.isidentifier() and name.islower() and util.find_spec(f".{name}", __name__):
            return import_module(f".{name}", __name__)
        if "__all__" not in globals() and (name == "__all__" or not name.startswith("_")):
            api = vars(import_module("._api", __name__))
            # pytest puts names such as "@py_builtins" into a plugin's modules.
            public = {key: value for key, value in api.items() if key[0].isalpha()}
            globals().update(public, __all__=sorted(public))
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        return __getattr__("__all__")
