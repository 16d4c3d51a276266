"""Communities in a graph, by a modularity that favours dense ones.

Node i links to targets[starts[i]:starts[i + 1]]. `totals` is [community, (nodes, inner links, sum of degrees)].
"""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.kernels.compiler import helper, kernel


@helper
def _worth(nodes: int, inner: int, degrees: int, links: float) -> float:
    density = 2.0 * inner / (nodes * (nodes - 1)) if nodes > 1 else 0.0
    return (1.0 + density) * (inner / links - (degrees / (2.0 * links)) ** 2)


@helper
def _gain(totals: Ints, community: int, nodes: int, inner: int, degrees: int, links: float) -> float:
    """What a community's worth rises by when its totals rise by these."""
    now = totals[community, 0], totals[community, 1], totals[community, 2]
    return _worth(now[0] + nodes, now[1] + inner, now[2] + degrees, links) - _worth(now[0], now[1], now[2], links)


@helper
def _tally(starts: Ints, targets: Ints, owners: Ints, node: int, shared: Ints, met: Ints, count: int) -> int:
    """Add a node's links to `shared`, by community, and list in `met` the communities that are new to it."""
    for index in range(starts[node], starts[node + 1]):
        community = owners[targets[index]]
        met[count] = community
        count += shared[community] == 0
        shared[community] += 1
    return count


@kernel
def merge_communities(
    starts: Ints, targets: Ints, owners: Ints, following: Ints, totals: Ints, bounds: Doubles, work: int,
    merges: Doubles, done: int,
) -> tuple[int, bool]:  # fmt: skip
    """Merge the linked pair that gains most, again and again, for about `work` steps.

    A community's nodes form a cycle through `following`. `bounds` holds an upper bound on each one's best gain, and
    starts infinite. `merges` gets (kept, absorbed, gain) from row `done`. Returns its length, and whether all ended.
    """
    size, links = len(owners), len(targets) / 2
    shared, met = np.zeros(size, np.int64), np.empty(size + 1, np.int64)
    while work > 0:
        kept, runner_up = 0, -np.inf
        for community in range(1, size):
            runner_up = max(runner_up, min(bounds[community], bounds[kept]))
            kept = community if bounds[community] > bounds[kept] else kept
        if bounds[kept] == -np.inf:
            return done, True
        node, count = following[kept], _tally(starts, targets, owners, kept, shared, met, 0)
        while node != kept:
            node, count = following[node], _tally(starts, targets, owners, node, shared, met, count)
        work -= size + totals[kept, 2]

        best, absorbed, between = -np.inf, -1, 0
        nodes, inner, degrees = totals[kept, 0], totals[kept, 1], totals[kept, 2]
        for other in met[:count]:
            if other != kept:
                gain = _gain(totals, other, nodes, inner + shared[other], degrees, links)
                gain -= _worth(nodes, inner, degrees, links)
                if gain > best:
                    best, absorbed, between = gain, other, shared[other]
            shared[other] = 0
        # A merge changes only the gains with the merged community, and that one is looked at again next.
        bounds[kept] = best
        if absorbed < 0 or best < runner_up:
            continue
        merges[done, 0], merges[done, 1], merges[done, 2] = kept, absorbed, best
        done += 1
        for part in range(3):
            totals[kept, part] += totals[absorbed, part] + between * (part == 1)
        node = absorbed
        while owners[node] == absorbed:
            owners[node], node = kept, following[node]
        following[kept], following[absorbed] = following[absorbed], following[kept]
        bounds[kept], bounds[absorbed] = np.inf, -np.inf
    return done, False


@kernel
def move_nodes(starts: Ints, targets: Ints, owners: Ints, totals: Ints) -> int:
    """Move each node in turn to the linked community where it gains most, if any. Returns how many moved."""
    links, moved = len(targets) / 2, 0
    shared, met = np.zeros(len(owners), np.int64), np.empty(len(owners) + 1, np.int64)
    for node in range(len(owners)):
        home, degree = owners[node], starts[node + 1] - starts[node]
        count = _tally(starts, targets, owners, node, shared, met, 0)
        best, chosen = 1e-12 - _gain(totals, home, -1, -shared[home], -degree, links), home
        for other in met[:count]:
            gain = _gain(totals, other, 1, shared[other], degree, links)
            if other != home and gain > best:
                best, chosen = gain, other
        for community, sign in ((home, -1), (chosen, 1)):
            totals[community, 0] += sign
            totals[community, 1] += sign * shared[community]
            totals[community, 2] += sign * degree
        owners[node], moved = chosen, moved + (chosen != home)
        for other in met[:count]:
            shared[other] = 0
    return moved
