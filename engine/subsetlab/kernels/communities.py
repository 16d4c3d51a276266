"""Community detection by greedy merging and local moves, on a modularity that is weighted by density.

Node i links to targets[starts[i]:starts[i + 1]]. `totals` is [community, (nodes, inner links, sum of degrees)].
"""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.kernels.compiler import helper, kernel


@helper
def _modularity(nodes: int, inner: int, degrees: int, links: float) -> float:
    density = 2.0 * inner / (nodes * (nodes - 1)) if nodes > 1 else 0.0
    return (1.0 + density) * (inner / links - (degrees / (2.0 * links)) ** 2)


@helper
def _gain(totals: Ints, community: int, nodes: int, inner: int, degrees: int, links: float) -> float:
    """The rise in a community's term of the modularity when its totals rise by these."""
    now = totals[community, 0], totals[community, 1], totals[community, 2]
    after = _modularity(now[0] + nodes, now[1] + inner, now[2] + degrees, links)
    return after - _modularity(now[0], now[1], now[2], links)


@helper
def _count_links(starts: Ints, targets: Ints, labels: Ints, node: int, shared: Ints, adjacent: Ints, count: int) -> int:
    """Add a node's links to `shared`, by community, and list in `adjacent` the communities that are new to it."""
    for index in range(starts[node], starts[node + 1]):
        community = labels[targets[index]]
        adjacent[count] = community
        count += shared[community] == 0
        shared[community] += 1
    return count


@kernel
def merge_communities(
    starts: Ints, targets: Ints, labels: Ints, next_node: Ints, totals: Ints, bounds: Doubles, work: int,
    merges: Doubles, done: int,
) -> tuple[int, bool]:  # fmt: skip
    """Repeatedly merge the two linked communities with the largest gain, for about `work` steps.

    A community's nodes form a cycle through `next_node`. `bounds` holds an upper bound on each one's best gain, and
    starts infinite. `merges` gets (kept, absorbed, gain) from row `done`. Returns its length, and whether all ended.
    """
    size, links = len(labels), len(targets) / 2
    shared, adjacent = np.zeros(size, np.int64), np.empty(size + 1, np.int64)
    while work > 0:
        kept, runner_up = 0, -np.inf
        for community in range(1, size):
            runner_up = max(runner_up, min(bounds[community], bounds[kept]))
            kept = community if bounds[community] > bounds[kept] else kept
        if bounds[kept] == -np.inf:
            return done, True
        node, count = next_node[kept], _count_links(starts, targets, labels, kept, shared, adjacent, 0)
        while node != kept:
            node, count = next_node[node], _count_links(starts, targets, labels, node, shared, adjacent, count)
        work -= size + totals[kept, 2]

        best, absorbed, between = -np.inf, -1, 0
        nodes, inner, degrees = totals[kept, 0], totals[kept, 1], totals[kept, 2]
        for other in adjacent[:count]:
            if other != kept:
                gain = _gain(totals, other, nodes, inner + shared[other], degrees, links)
                gain -= _modularity(nodes, inner, degrees, links)
                if gain > best:
                    best, absorbed, between = gain, other, shared[other]
            shared[other] = 0
        # A merge changes only the gains with the merged community, and that one is examined next.
        bounds[kept] = best
        if absorbed < 0 or best < runner_up:
            continue
        merges[done, 0], merges[done, 1], merges[done, 2] = kept, absorbed, best
        done += 1
        for part in range(3):
            totals[kept, part] += totals[absorbed, part] + between * (part == 1)
        node = absorbed
        while labels[node] == absorbed:
            labels[node], node = kept, next_node[node]
        next_node[kept], next_node[absorbed] = next_node[absorbed], next_node[kept]
        bounds[kept], bounds[absorbed] = np.inf, -np.inf
    return done, False


@kernel
def move_nodes(starts: Ints, targets: Ints, labels: Ints, totals: Ints) -> int:
    """Move each node in turn to the linked community where it gains most, if any. Returns how many moved."""
    links, moved = len(targets) / 2, 0
    shared, adjacent = np.zeros(len(labels), np.int64), np.empty(len(labels) + 1, np.int64)
    for node in range(len(labels)):
        home, degree = labels[node], starts[node + 1] - starts[node]
        count = _count_links(starts, targets, labels, node, shared, adjacent, 0)
        best, chosen = 1e-12 - _gain(totals, home, -1, -shared[home], -degree, links), home
        for other in adjacent[:count]:
            gain = _gain(totals, other, 1, shared[other], degree, links)
            if other != home and gain > best:
                best, chosen = gain, other
        for community, sign in ((home, -1), (chosen, 1)):
            totals[community, 0] += sign
            totals[community, 1] += sign * shared[community]
            totals[community, 2] += sign * degree
        labels[node], moved = chosen, moved + (chosen != home)
        for other in adjacent[:count]:
            shared[other] = 0
    return moved
