"""A dynamic tree of bounding boxes, kept shallow by rotations, as in Box2D.

It needs no cell size, so mixed sizes and far-flung bodies cost nothing extra.
"""

from typing import NamedTuple

from ....ecs.fields import Array
from ....kernels import helper, inline
from ...records import Header, Node, Pool
from ..math2d import dot, highest, lowest, overlaps

_ANY = 2**40
"""As a layer, it finds every piece."""


class Filter(NamedTuple):
    """Of a piece, in 32 bits each. It may let through what the piece's own would not."""

    layer: int
    mask: int
    group: int


@inline
def _perimeter(node: Node) -> float:
    span: complex = node.high - node.low
    return span.real + span.imag


@inline
def _joint_perimeter(a: Node, b: Node) -> float:
    span = highest(a.high, b.high) - lowest(a.low, b.low)
    return span.real + span.imag


@inline
def _new_node(header: Header, nodes: Pool[Node]) -> int:
    index: int = header.free_node
    if index:
        header.free_node = nodes[index].parent
        return index
    header.nodes_used += 1
    return int(header.nodes_used)


@inline
def _replace_child(header: Header, nodes: Pool[Node], parent: int, old: int, new: int) -> None:
    nodes[new].parent = parent
    if not parent:
        header.root = new
    elif nodes[parent].left == old:
        nodes[parent].left = new
    else:
        nodes[parent].right = new


@inline
def _fit_box(nodes: Pool[Node], node: Node) -> None:
    node.low = lowest(nodes[node.left].low, nodes[node.right].low)
    node.high = highest(nodes[node.left].high, nodes[node.right].high)


@inline
def _fit(nodes: Pool[Node], index: int) -> None:
    node = nodes[index]
    left, right = nodes[node.left], nodes[node.right]
    _fit_box(nodes, node)
    node.height = max(left.height, right.height) + 1
    node.layers, node.masks = left.layers | right.layers, left.masks | right.masks
    node.group = left.group * (left.group == right.group)


@inline
def _descent_cost(child: Node, leaf: Node) -> float:
    """A lower bound on the perimeter that the tree gains if the leaf goes under `child`."""
    joint = _joint_perimeter(child, leaf)
    return joint - _perimeter(child) + _perimeter(leaf) if child.left else joint


@helper
def insert_leaf(
    header: Header, nodes: Pool[Node], piece: int, low: complex, high: complex, own: Filter
) -> int:
    """Add a box beside the node where it adds the least perimeter, and return its node."""
    index = _new_node(header, nodes)
    leaf = nodes[index]
    leaf.low, leaf.high, leaf.piece = low, high, piece
    leaf.parent = leaf.left = leaf.right = leaf.height = 0
    leaf.layers, leaf.masks, leaf.group = own
    if not header.root:
        header.root = index
        return index
    sibling = at = header.root
    best, inherited = _joint_perimeter(nodes[at], leaf), 0.0
    while nodes[at].left:
        node = nodes[at]
        inherited += _joint_perimeter(node, leaf) - _perimeter(node)
        left, right = nodes[node.left], nodes[node.right]
        via_left, via_right = _descent_cost(left, leaf), _descent_cost(right, leaf)
        if inherited + min(via_left, via_right) > best:
            break
        if via_left == via_right:  # both hold it already: take the nearer
            to_left = left.low + left.high - low - high
            to_right = right.low + right.high - low - high
            via_left, via_right = dot(to_left, to_left), dot(to_right, to_right)
        if via_left == via_right:  # on one spot, where only their heights can keep it balanced
            via_left, via_right = left.height, right.height
        at = node.left if via_left < via_right else node.right
        cost = inherited + _joint_perimeter(nodes[at], leaf)
        if cost <= best:
            best, sibling = cost, at
    fork = _new_node(header, nodes)
    _replace_child(header, nodes, nodes[sibling].parent, sibling, fork)
    nodes[fork].left, nodes[fork].right = sibling, index
    nodes[sibling].parent = leaf.parent = fork
    while fork:
        _fit(nodes, fork)
        _rotate(header, nodes, fork)
        fork = nodes[fork].parent
    return index


@inline
def _rotate(header: Header, nodes: Pool[Node], index: int) -> None:
    """Swap a child with a grandchild, if that makes a box smaller."""
    node = nodes[index]
    best, down, up = 0.0, 0, 0
    for side in range(2):
        child = node.right if side else node.left
        other = nodes[node.left if side else node.right]
        if other.left:
            for which in range(2):
                stays = nodes[other.right if which else other.left]
                gain = _perimeter(other) - _joint_perimeter(nodes[child], stays)
                if gain > best:
                    best, down, up = gain, child, other.left if which else other.right
    if down:
        middle = nodes[up].parent
        _replace_child(header, nodes, middle, up, down)
        _replace_child(header, nodes, index, down, up)
        _fit(nodes, middle)


@helper
def remove_leaf(header: Header, nodes: Pool[Node], leaf: int) -> None:
    fork = nodes[leaf].parent
    nodes[leaf].parent, header.free_node = header.free_node, leaf
    if not fork:
        header.root = 0
        return
    above = nodes[fork].parent
    _replace_child(header, nodes, above, fork, nodes[fork].left + nodes[fork].right - leaf)
    nodes[fork].parent, header.free_node = header.free_node, fork
    while above:
        _fit(nodes, above)
        above = nodes[above].parent


@helper
def move_leaf(nodes: Pool[Node], leaf: int, low: complex, high: complex) -> None:
    """Much quicker than removing and inserting it, but the tree gets a little worse."""
    nodes[leaf].low, nodes[leaf].high = low, high
    index = nodes[leaf].parent
    while index:
        node = nodes[index]
        before = node.low, node.high
        _fit_box(nodes, node)
        index = 0 if (node.low == before[0]) & (node.high == before[1]) else node.parent


@inline
def find_pieces(nodes: Pool[Node], root: int, found: Array, low: complex, high: complex) -> int:
    """Put the pieces whose boxes overlap this one first in `found`, and return their count."""
    found[0], queued = root, int(root != 0 and overlaps(nodes[root], low, high))
    return _search(nodes, found, queued, low, high, Filter(_ANY, 0, 0))


@inline
def find_beside(nodes: Pool[Node], leaf: int, found: Array, own: Filter) -> int:
    """The same for a leaf's box, but for itself and most that the filter rejects.

    It starts from its ancestors' siblings, which is quicker than coming down from the root.
    """
    low, high, queued, parent = nodes[leaf].low, nodes[leaf].high, 0, nodes[leaf].parent
    while parent:
        found[queued] = sibling = nodes[parent].left + nodes[parent].right - leaf
        queued += overlaps(nodes[sibling], low, high)
        leaf, parent = parent, nodes[parent].parent
    return _search(nodes, found, queued, low, high, own)


@helper
def _search(
    nodes: Pool[Node], found: Array, queued: int, low: complex, high: complex, own: Filter
) -> int:
    """Breadth first and without branches, which would be mispredicted. `found` is the queue too."""
    visited = count = 0
    while visited < queued:
        node = nodes[found[visited]]
        visited += 1
        passes = (node.layers & own.mask != 0) & (node.masks & own.layer != 0)
        wanted = (own.layer == _ANY) | (passes & ((node.group != own.group) | (own.group == 0)))
        forks = wanted & (node.left != 0)
        found[count] = node.piece
        count += wanted & (node.left == 0)
        found[queued] = node.left
        queued += forks & overlaps(nodes[node.left], low, high)
        found[queued] = node.right
        queued += forks & overlaps(nodes[node.right], low, high)
    return count
