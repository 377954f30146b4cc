"""Rewrites a file with a checksum that is right, as someone who means harm would."""

from contextlib import contextmanager

from stunecs.history import container


@contextmanager
def doctored(path, kind="save", to=None):
    document, arrays = container.read(kind, path)
    yield document, arrays
    (to or path).write_bytes(container.pack(kind, document, arrays))


def swap(node, old, new):
    """Replace a value wherever it stands in a document. Returns how often."""
    count = 0
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if value == old:
            node[key], count = new, count + 1
        elif isinstance(value, (dict, list)):
            count += swap(value, old, new)
    return count


def places(node):
    """Each (container, key) in a document."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, (dict, list)) and len(value) < 600:
            yield from places(value)
