"""CART trees with the Gini criterion and histogram splits, on columns reduced to at most 256 ordered bins.

A number from 0 to 1 is a row's fraction in the second of two classes. The Gini gain is then twice the fall in variance.
"""

import numpy as np

from subsetlab.arrays import Bools, Bytes, Doubles, Ints, RandomState, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rng import below, uniform
from subsetlab.kernels.vectors import trailing_zeros

BINS = 256
_WORDS = BINS // 64
#: What is recorded of a node. A leaf's column is -1. The right child follows the left.
#: Of two classes, the share is the second's. Of more, the leader is the commonest, and its share is 1.
COLUMN, CUT, LEFT, ROWS, LEADER, SHARE = range(6)


@helper
def _quantile_edges(ordered: Singles, column: int, most: int, edges: Singles) -> None:
    present, distinct = 0, 0
    for row in range(ordered.shape[1]):
        present += not np.isnan(ordered[column, row])
        distinct += row > 0 and ordered[column, row] > ordered[column, row - 1]
    count, last = 0, 0
    for row in range(1, present):
        low, high = ordered[column, row - 1], ordered[column, row]
        # The edges that are left are shared among the rows that are left, so a long run of ties wastes none.
        if high > low and count < most - 2:
            if distinct <= most - 2 - count or (row - last) * (most - 1 - count) >= present - last:
                halfway = np.float32(low + (high - low) / 2)
                edges[count] = halfway if halfway > low else high
                count, last = count + 1, row
            distinct -= 1
    for edge in range(count, BINS):
        edges[edge] = np.inf


@helper
def _assign_bins(edges: Singles, values: Singles, column: int, bins: Bytes) -> None:
    for row in range(values.shape[1]):
        value, passed, step = values[column, row], 0, BINS // 2
        while step:
            passed += step * (value >= edges[np.uint64(passed + step - 1)])
            step //= 2
        bins[column, row] = 0 if np.isnan(value) else passed + 1


@kernel
def bin_columns(
    ordered: Singles, most: Ints, values: Singles, bins: Bytes, queries: Singles, query_bins: Bytes
) -> None:
    """Bin `values` and `queries` at the quantiles of `ordered`, the sorted `values`.

    `most` is each column's limit on bins. Blanks take bin 0.
    """
    edges = np.empty(BINS, np.float32)
    for column in range(values.shape[0]):
        _quantile_edges(ordered, column, most[column], edges)
        _assign_bins(edges, values, column, bins)
        _assign_bins(edges, queries, column, query_bins)


@kernel
def find_edges(ordered: Singles, most: Ints, edges: Singles) -> None:
    """The [column, BINS] edges at which `bin_columns` would cut. Those that are not needed are infinite."""
    for column in range(len(ordered)):
        _quantile_edges(ordered, column, most[column], edges[column])


@kernel
def bin_at_edges(edges: Singles, values: Singles, bins: Bytes) -> None:
    for column in range(len(values)):
        _assign_bins(edges[column], values, column, bins)


@helper
def _order_categories(
    bins: Bytes, query_bins: Bytes, column: int, labels: Ints, fractions: Doubles, rows: Ints, count: int,
    scores: Doubles, table: Doubles,
) -> None:  # fmt: skip
    """Renumber a nominal column's bins by target encoding: the mean class score in the first `count` of `rows`.

    Categories that favour the same classes then lie side by side, where one split separates them from the others.
    """
    last, overall = 0, 0.0
    for row in range(len(labels)):
        last = max(last, bins[column, row])
    for row in range(query_bins.shape[1]):
        last = max(last, query_bins[column, row])
    for slot in range(last + 1):
        table[0, slot], table[1, slot] = 0.0, 1.0
    for index in range(count):
        overall += (fractions[rows[index]] if len(fractions) else scores[labels[rows[index]]]) / count
    for index in range(count):
        score = fractions[rows[index]] if len(fractions) else scores[labels[rows[index]]]
        table[0, bins[column, rows[index]]] += score - overall
        table[1, bins[column, rows[index]]] += 1.0
    for slot in range(last + 1):
        table[0, slot] /= table[1, slot]
    for slot in range(last + 1):
        rank = 0
        for other in range(last + 1):
            rank += (table[0, other] < table[0, slot]) | ((table[0, other] == table[0, slot]) & (other < slot))
        table[1, slot] = rank
    for row in range(len(labels)):
        bins[column, row] = table[1, bins[column, row]]
    for row in range(query_bins.shape[1]):
        query_bins[column, row] = table[1, query_bins[column, row]]


@helper
def _best_split(
    bins: Bytes, column: int, rows: Ints, start: int, end: int, recoded: Ints, weights: Doubles, seconds: Doubles,
    totals: Doubles, present: int, histogram: Doubles, occupied: Ints, left: Doubles,
) -> tuple[float, int]:  # fmt: skip
    """The purest split of a node on one column, as (Σ weight²/size over both sides, last bin on the left).

    Unless it is empty, `seconds` has each row's weight in the second class. The purity is negative if the
    column is constant here. Leaves `histogram` and `occupied` zeroed.
    """
    for index in range(np.uint64(start), np.uint64(end)):  # unsigned indices skip the check for negative ones
        slot = np.int64(bins[column, np.uint64(rows[index])])
        histogram[np.uint64(slot * present + recoded[index])] += weights[index]
        occupied[np.uint64(slot >> 6)] |= 1 << (slot & 63)
    for index in range(np.uint64(start), np.uint64(end if len(seconds) else start)):
        histogram[np.uint64(2 * np.int64(bins[column, np.uint64(rows[index])]) + 1)] += seconds[index]
    size = 0.0
    for code in range(present):
        left[code] = 0.0
        size += totals[code]
    best, cut, previous = -1.0, 0, -1
    left_size, purity = 0.0, 0.0
    for word in range(_WORDS):
        bits, occupied[word] = occupied[word], 0
        while bits:
            slot = 64 * word + trailing_zeros(bits)
            bits &= bits - 1
            if previous >= 0 and purity > best:
                best, cut = purity, (previous + slot - 1) // 2
            left_squares, right_squares = 0.0, 0.0
            for code in range(present):
                cell = np.uint64(slot * present + code)
                left_size += histogram[cell]
                left[code] += histogram[cell]
                histogram[cell] = 0.0
                left_squares += left[code] ** 2
                right_squares += (totals[code] - left[code]) ** 2
            purity = left_squares / left_size + right_squares / (size - left_size)
            previous = slot
    return best, cut


@helper
def _partition(bins: Bytes, column: int, cut: int, rows: Ints, start: int, end: int) -> int:
    middle = np.uint64(start)
    for index in range(np.uint64(start), np.uint64(end)):
        row = rows[index]
        rows[index], rows[middle] = rows[middle], row
        middle += np.uint64(bins[column, np.uint64(row)] <= cut)
    return int(np.int64(middle))


@helper
def _add_votes(
    votes: Doubles, level: int, rows: Ints, start: int, end: int, shares: Doubles, present: int, only: int
) -> None:
    """Add a node's class shares to each of its rows. A node of one class, as most leaves are, votes for `only`."""
    for index in range(np.uint64(start), np.uint64(end)):
        row = np.uint64(rows[index])
        if present == 1:
            votes[level, row, only] += 1.0
        else:
            for label in range(len(shares)):
                votes[level, row, label] += shares[label]


@kernel
def grow_trees(
    bins: Bytes, unordered: Bools, labels: Ints, fractions: Doubles, class_weights: Doubles, groups: Ints,
    allowed: Bools, randomised: bool, max_depth: int, leaf_sizes: Ints, state: RandomState, query_bins: Bytes,
    votes: Doubles, oob_votes: Doubles, importance: Doubles, nodes: Singles,
) -> None:  # fmt: skip
    """Grow trees of at most `max_depth` levels, and add up each column's Gini gain.

    `allowed` is [tree, column], and allows all if it has no columns. A `randomised` tree learns from a bootstrap
    sample and tries the square root of its columns at each split; any other takes every row and tries every column.
    The bins of `unordered` columns are renumbered in place, for each tree. The target is `labels` if `fractions` is
    empty. The bootstrap draws whole `groups`, which are numbered from 0, unless that is empty.

    A tree votes once for each of the descending `leaf_sizes`, as if it had not split nodes of at most that many rows.
    `votes` is [leaf size, query, class], and `oob_votes` the same for the training rows that the tree did not draw,
    unless it is empty. `nodes` is [tree, node, field], and records the trees unless it is empty.
    """
    width, count = bins.shape
    classes, queries = len(class_weights), query_bins.shape[1]
    draws, rows, recoded = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    order, code_of, occupied = np.empty(width, np.int64), np.empty(classes, np.int64), np.zeros(_WORDS, np.int64)
    weights, totals, left = np.empty(count, np.float64), np.empty(classes, np.float64), np.empty(classes, np.float64)
    seconds, group_draws = np.empty(len(fractions), np.float64), np.empty(len(groups), np.int64)
    group_count = 0
    for group in groups:
        group_count = max(group_count, group + 1)
    histogram = np.zeros(BINS * classes, np.float64)
    # Queries and out-of-bag rows go down the tree as it grows, so none need be stored. A node is its three spans of
    # rows, how many of the leaf sizes have voted above it, its depth and its number.
    query_rows, oob_rows = np.empty(queries, np.int64), np.empty(count, np.int64)
    shares, scores = np.empty(classes, np.float64), np.empty(classes, np.float64)
    table, ordered_for = np.empty((2, BINS), np.float64), np.empty(width, np.int64)
    for column in range(width):
        order[column], ordered_for[column] = column, -1
    for query in range(queries):
        query_rows[query] = query

    for tree in range(len(allowed)):
        usable = 0 if allowed.size else width
        for column in range(width if allowed.size else 0):
            order[usable] = column
            usable += allowed[tree, column]
        max_tried = int(np.sqrt(usable)) if randomised else usable
        if len(fractions):  # a number does better with more: up to Breiman's third
            max_tried = max(max_tried, min(usable // 3, 2 * max_tried))
        for label in range(classes):
            scores[label] = uniform(state)
        for row in range(count):
            draws[row] = 0
        for row in range(count):
            draws[below(state, count) if randomised else row] += 1
        if group_count:
            for group in range(group_count):
                group_draws[group] = 0
            for _ in range(group_count):
                group_draws[below(state, group_count)] += 1
            for row in range(count):
                draws[row] = group_draws[groups[row]]
        drawn, node_count = 0, 1
        for row in range(count):
            rows[drawn] = oob_rows[row - drawn] = row
            drawn += draws[row] > 0
        # Categories are ordered on the in-bag rows if the out-of-bag rows are to be predicted, and else on the
        # out-of-bag rows. Ordered and assessed on the same rows, a noise column of many categories would seem useful.
        sort_rows, sort_count = (rows, drawn) if oob_votes.size or drawn == count else (oob_rows, count - drawn)
        pending = [(0, drawn, 0, count - drawn if oob_votes.size else 0, 0, queries, 0, 0, 0)]
        while pending:
            start, end, oob_start, oob_end, query_start, query_end, level, depth, node = pending.pop()

            # Classes are renumbered within the node: deep nodes hold few, and their histograms stay small.
            for label in range(classes):
                code_of[label] = -1
            present, size = 0, 0.0
            for index in range(start, end):
                label = labels[rows[index]]
                if code_of[label] < 0:
                    code_of[label], totals[present] = present, 0.0
                    present += 1
                recoded[index], weights[index] = code_of[label], draws[rows[index]] * class_weights[label]
                totals[recoded[index]] += weights[index]
                size += weights[index]

            splits = present > 1
            if len(fractions):
                present, code_of[1], totals[1] = 2, 1, 0.0
                for index in range(start, end):
                    splits |= fractions[rows[index]] != fractions[rows[start]]
                    seconds[index] = weights[index] * fractions[rows[index]]
                    weights[index] -= seconds[index]
                    totals[1] += seconds[index]
                totals[0] -= totals[1]
            splits &= depth < max_depth and end - start > leaf_sizes[-1]
            best, column, cut, tried = -1.0, -1, 0, 0
            while splits and tried < usable and (tried < max_tried or column < 0):
                pick = tried + below(state, usable - tried)
                order[tried], order[pick] = order[pick], order[tried]
                if unordered[order[tried]] and ordered_for[order[tried]] != tree:
                    _order_categories(
                        bins, query_bins, order[tried], labels, fractions, sort_rows, sort_count, scores, table
                    )
                    ordered_for[order[tried]] = tree
                purity, its_cut = _best_split(
                    bins, order[tried], rows, start, end, recoded, weights, seconds, totals, present, histogram,
                    occupied, left,
                )  # fmt: skip
                if purity > best:
                    best, column, cut = purity, order[tried], its_cut
                tried += 1

            leader = 0
            if nodes.size or column < 0 or (level < len(leaf_sizes) and end - start <= leaf_sizes[level]):
                for label in range(classes):
                    shares[label] = totals[code_of[label]] / size if code_of[label] >= 0 else 0.0
                    leader = label if shares[label] > shares[leader] else leader
            for label in range(classes if nodes.size and classes > 2 else 0):  # a recorded leaf votes for one class
                shares[label] = label == leader
            while level < len(leaf_sizes) and (column < 0 or end - start <= leaf_sizes[level]):
                _add_votes(votes, level, query_rows, query_start, query_end, shares, present, labels[rows[start]])
                _add_votes(oob_votes, level, oob_rows, oob_start, oob_end, shares, present, labels[rows[start]])
                level += 1
            if nodes.size:
                record = nodes[tree, node]
                record[COLUMN], record[CUT], record[LEFT], record[ROWS] = column, cut, node_count, end - start
                record[LEADER], record[SHARE] = (leader, 1.0) if classes > 2 else (0, shares[1])
            if column < 0:
                continue
            for code in range(present):
                best -= totals[code] ** 2 / size
            importance[column] += best
            middle = _partition(bins, column, cut, rows, start, end)
            oob_middle = _partition(bins, column, cut, oob_rows, oob_start, oob_end)
            query_middle = _partition(query_bins, column, cut, query_rows, query_start, query_end)
            pending.append(
                (start, middle, oob_start, oob_middle, query_start, query_middle, level, depth + 1, node_count)
            )
            pending.append(
                (middle, end, oob_middle, oob_end, query_middle, query_end, level, depth + 1, node_count + 1)
            )
            node_count += 2
