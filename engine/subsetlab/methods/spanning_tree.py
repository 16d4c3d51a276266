"""The maximum spanning tree of a complete graph of columns, and the groups that remain when links are cut."""

from collections.abc import Callable, Iterable

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.tasks import CancellationToken

Link = tuple[int, int, float]


def spanning_tree(count: int, strengths_from: Callable[[int], Doubles], token: CancellationToken) -> list[Link]:
    """Prim's algorithm from node 0. A link is (node in the tree, new node, strength), in the order of joining.

    `strengths_from(node)` gives that node's finite strength to all `count` nodes. It is called once for each node as
    it joins, and its entries for nodes that have joined are not read. So no matrix is ever held.
    """
    links: list[Link] = []
    outside, strongest, partners = np.ones(count, bool), np.full(count, -np.inf), np.zeros(count, np.int64)
    node = 0
    for _ in range(count - 1):
        token.checkpoint()
        outside[node], strongest[node] = False, -np.inf
        strengths = strengths_from(node)
        stronger = outside & (strengths > strongest)
        strongest[stronger], partners[stronger] = strengths[stronger], node
        node = int(strongest.argmax())
        links.append((int(partners[node]), node, float(strongest[node])))
    return links


def components(count: int, links: Iterable[Link]) -> tuple[tuple[int, ...], ...]:
    """The groups of nodes that the links join, each in rising order, and ordered by their first node."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    ends = np.array([link[:2] for link in links], np.int32).reshape(-1, 2).T
    _, labels = csgraph.connected_components(coo_array((np.ones(ends.shape[1]), ends), (count, count)), directed=False)
    groups: dict[int, list[int]] = {}
    for node, label in enumerate(labels.tolist()):
        groups.setdefault(label, []).append(node)
    return tuple(map(tuple, groups.values()))
