"""Python imports this as it starts in a page. It has each module compiled only once.

Compiling is most of the wait for a game, and `zipimport` does it twice for every module of the
standard library. The page keeps the bytecode for the next visit.
"""

import _imp
import gc
import marshal
import sys
import zipimport
from _frozen_importlib_external import SourceFileLoader

FILE = "/tmp/bytecode"

# Path -> the hash of its source, and its code or else the bytes of that.
_known = {}
_has_news = False


def _compiled(path, source):
    global _has_news
    digest, (old, code) = _imp.source_hash(0, source), _known.get(path, (None, None))
    if old != digest:
        code = compile(source, path, "exec", dont_inherit=True)
        _has_news |= path.startswith("/lib/")
        _known[path] = digest, code
    return marshal.loads(code) if isinstance(code, bytes) else code


def save():
    """Write the file, and say so, if anything has been compiled."""
    if _has_news:
        packed = {
            path: (digest, code if isinstance(code, bytes) else marshal.dumps(code))
            for path, (digest, code) in _known.items()
            if path.startswith("/lib/")
        }
        with open(FILE, "wb") as file:
            file.write(marshal.dumps((sys.version, packed)))
    return _has_news


def _load():
    with open(FILE, "rb") as file:
        if data := file.read():
            version, packed = marshal.loads(data)
            _known.update(packed if version == sys.version else {})


gc.disable()  # nearly all that the imports make lives on; `boot.py` turns it on again
_load()
zipimport._compile_source = _compiled
SourceFileLoader.source_to_code = lambda self, source, path, *_, **__: _compiled(path, source)
