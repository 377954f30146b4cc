"""Checks the solver's arrays from a file. Kernels trust every index and list in them."""

from typing import Any

import numpy as np

from ..ecs.fields import Array
from ..history.container import require
from .pools import POOL_LAYOUT
from .records import DYNAMIC, STATIC, Corner, Pool

_POOLS = ("bodies", "pieces", "nodes", "pairs", "joints")
_LARGEST = 1e100


def check(arrays: dict[str, Array], corners: Pool[Corner], rows: int) -> None:
    """Raises ValueError unless the arrays are as a step could have left them."""
    header = arrays["header"][0]
    _check_ranges(arrays)
    bodies, pieces, pairs, joints = (arrays[n] for n in _POOLS if n != "nodes")
    live_bodies = _live(bodies["entity"], header["free_body"], bodies["next_free"])
    live_pieces = _live(pieces["body"], header["free_piece"], pieces["next"])
    live_pairs = _live(pairs["body_a"], header["free_pair"], pairs["next"])
    require(len(live_bodies) == header["live_bodies"], "the count of bodies")
    require(len(live_pieces) == header["live_pieces"], "the count of pieces")
    require(len(live_pairs) == header["live_pairs"], "the count of pairs")
    _check_bodies(arrays, live_bodies, rows)

    own = pieces[live_pieces]
    require(bodies["entity"][own["body"]].all(), "a piece's body")
    _lists(bodies["first_piece"], live_pieces, pieces["next"], pieces["body"])
    require(
        (own["count"] > 0).all() and (own["first"] <= len(corners) - own["count"]).all(), "a piece"
    )
    numbers = arrays["materials"]["fixture"][live_pieces]
    require((numbers == corners["fixture"][own["first"]]).all(), "a piece's fixture")
    waiting = arrays["requeries"][: header["requeries"]]
    require(_same(waiting, np.flatnonzero(pieces["to_requery"])), "the list of moved pieces")
    for records, live in ((bodies, live_bodies), (pieces, live_pieces), (pairs, live_pairs)):
        require((records["size"][live] > 0).all(), "a size")
    _check_tree(arrays, live_pieces)
    _check_pairs(arrays, live_pairs)
    _check_joints(bodies, joints)


def _check_ranges(arrays: dict[str, Array]) -> None:
    header = arrays["header"][0]
    require(header["nodes_used"] < len(arrays["nodes"]), "the count of nodes")
    for name, records in arrays.items():
        for field, stored in (POOL_LAYOUT[name][0].fields or {}).items():
            values, label = records[field], f"{name}.{field}"
            if values.dtype.kind == "b":
                require((values.view(np.uint8) <= 1).all(), label)
            elif values.dtype.kind in "fc":
                size = np.abs(values)
                require(((size < _LARGEST) | np.isinf(size) & (stored.most is None)).all(), label)
            else:
                if stored.most is not None:
                    highest = header[stored.most] if isinstance(stored.most, str) else stored.most
                    require(((values >= 0) & (values <= highest)).all(), label)
                # Queries keep their own shape in piece 0.
                if name in _POOLS and label not in ("pieces.first", "pieces.count"):
                    require(not values[0], f"{label} of the record that means none")


def _same(first: Array, second: Array) -> bool:
    return bool(np.array_equal(np.sort(first), np.sort(second)))


def _lists(heads: Array, items: Array, following: Array, owners: Array) -> None:
    """That `items` are on lists which end: each once, and on that of its owner."""
    starts, after = np.flatnonzero(heads), following[items]
    require(_same(np.append(heads[starts], after[after != 0]), items), "a list")
    require((owners[heads[starts]] == starts).all(), "a list's owner")
    require((owners[after] == owners[items])[after != 0].all(), "a list's owner")
    leap = np.zeros(len(following), np.int64)
    leap[items] = after
    for _ in range(len(items).bit_length()):
        leap = leap[leap]
    require(not leap.any(), "a list that has no end")


def _live(marks: Array, first_free: int, following: Array) -> Array:
    """The marked records, after checking that all others are on the free list."""
    free = np.flatnonzero(marks[1:] == 0) + 1
    _lists(np.array([first_free]), free, following, np.zeros(len(marks), np.int64))
    return np.flatnonzero(marks)


def _check_bodies(arrays: dict[str, Array], live: Array, rows: int) -> None:
    bodies, movers = arrays["bodies"], arrays["movers"][: arrays["header"][0]["movers"]]
    require(_same(movers, np.flatnonzero(bodies["kind"] != STATIC)), "the list of movers")
    require(bodies["entity"][movers].all(), "a mover")
    require((bodies["mover"][movers] == np.arange(len(movers))).all(), "a mover's place")
    require((bodies["kind"][bodies["asleep"]] == DYNAMIC).all(), "a sleeper")
    require(max(bodies["carrier_row"].max(), bodies["pivot_row"].max()) <= rows - 1, "a carrier")
    taken = bodies["row"][live]
    require((taken < rows).all() and len(np.unique(taken)) == len(taken), "a body's row")


def _check_tree(arrays: dict[str, Array], live_pieces: Array) -> None:
    header, pieces = arrays["header"][0], arrays["pieces"]
    nodes = arrays["nodes"][: header["nodes_used"] + 1]
    parent, left, right = (nodes[name].tolist() for name in ("parent", "left", "right"))
    reached: list[Any] = [int(header["root"])] if header["root"] else []
    require(not parent[header["root"]], "the tree's root")
    for node in reached:  # grows on the way, and ends since each node has one parent
        if left[node]:
            children = left[node], right[node]
            require(len(set(children)) == 2 and {parent[c] for c in children} == {node}, "the tree")
            reached += children
    in_tree = np.zeros(len(nodes), np.int64)
    in_tree[reached] = 1
    leaves = np.flatnonzero(in_tree & (nodes["left"] == 0))
    _live(in_tree, header["free_node"], nodes["parent"])
    require(_same(nodes["piece"][leaves], live_pieces), "the tree's leaves")
    require(_same(np.flatnonzero(pieces["leaf"]), live_pieces), "a free piece's leaf")
    require((pieces["leaf"][nodes["piece"][leaves]] == leaves).all(), "a piece's leaf")


def _check_pairs(arrays: dict[str, Array], live: Array) -> None:
    bodies, pieces, pairs, links = (arrays[n] for n in ("bodies", "pieces", "pairs", "links"))
    own = pairs[live]
    require(own["body_b"].all() and (own["body_a"] != own["body_b"]).all(), "a pair")
    require(np.array_equal(np.flatnonzero(pairs["body_b"]), live), "a free pair")
    for side in "ab":
        require((pieces["body"][own[side]] == own[f"body_{side}"]).all(), "a pair's body")
    kinds = np.maximum(bodies["kind"][own["body_a"]], bodies["kind"][own["body_b"]])
    require(
        (own["is_sensor_pair"] | (kinds == DYNAMIC)).all(), "a pair in which nothing can give way"
    )
    items = np.append(2 * live, 2 * live + 1)
    owners = np.stack([pairs["a"], pairs["b"]], axis=1).ravel()
    _lists(pieces["first_link"], items, links["next"], owners)
    require((links["other"][items] == owners[items ^ 1]).all(), "a link's other end")
    previous = np.zeros(len(links), np.int64)
    previous[links["next"][items]] = items
    require((links["previous"][items] == previous[items]).all(), "a link's way back")


def _check_joints(bodies: Array, joints: Array) -> None:
    """Joint j is on a's list as end 2j, and on b's as end 2j + 1."""
    live = np.flatnonzero(joints["kind"])
    a, b = joints["body_a"][live], joints["body_b"][live]
    require(bodies["entity"][np.append(a[a != 0], b)].all() and (a != b).all(), "a joint's bodies")
    owners = np.stack([joints["body_a"], joints["body_b"]], axis=1).ravel()
    following = np.stack([joints["next_a"], joints["next_b"]], axis=1).ravel()

    def ends(indices: Array, owner: Array) -> Array:
        return np.where(indices, 2 * indices + (joints["body_a"][indices] != owner), 0)

    heads = ends(bodies["first_joint"], np.arange(len(bodies)))
    _lists(heads, np.append(2 * live[a != 0], 2 * live + 1), ends(following, owners), owners)
