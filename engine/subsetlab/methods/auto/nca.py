"""A smooth score of a subset: how much of the vote of the rows near each row goes to its own class."""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.nca import add_column, count_votes
from subsetlab.kernels.vectors import LANES, aligned_zeros, padded
from subsetlab.tasks import TaskRunner

#: Votes for the classes in their usual shares, beside the nearest row's vote of 1. No row is then ever certain.
PRIOR_VOTES = 0.3
#: The squared distance between two categories, which is the mean of that between two z-scores.
MISMATCH = 2.0
_NEVER = 1e30
# Pairs of rows looked at between two checks for Stop.
_TASK_PAIRS = 30_000_000


class NcaScore:
    """Holds a subset, at first empty, and scores it and the subsets one column away.

    Every row of `data` is scored, by the votes of the `voters` outside its own group. A score is the weighted mean of
    the log of the own class's share, less that of the empty subset, and comes as one term for each row.
    """

    def __init__(self, data: Prepared, voters: Ints, class_weights: Doubles, runner: TaskRunner) -> None:
        voters = voters[np.argsort(data.labels[voters], kind="stable")]
        self._labels, self._runner, self.voter_count = data.labels, runner, len(voters)
        groups = np.arange(data.row_count) if data.groups is None else data.groups
        # Doubled, any two codes are at least a mismatch apart.
        values = data.filled() * np.where(data.levels > 0, 2, 1).astype(np.float32)[:, None]
        self._reaches = np.where(data.levels > 0, MISMATCH, np.inf).astype(np.float32)
        self._queries, self._voters = padded(values, LANES), values.take(voters, axis=1)

        counts = np.bincount(data.labels[voters], minlength=data.class_count)
        self._class_starts = np.append(0, np.cumsum(counts))
        totals = class_weights * np.bincount(data.labels, minlength=data.class_count)
        self._prior, self._row_weights = totals / totals.sum(), class_weights[data.labels] / totals.sum()
        self._ballots = (self._prior * len(voters) / np.maximum(counts, 1)).astype(np.float32)

        self._distances = aligned_zeros((self._queries.shape[1] // LANES, len(voters), LANES))
        tiled_groups = np.resize(groups, (len(self._distances), 1, LANES))
        self._distances[tiled_groups == groups[voters, None]] = _NEVER
        self._unaided = np.log(self._prior[data.labels])

    def add(self, column: int, weight: float = 1.0) -> None:
        """A weight of -1 takes a column out again."""
        self._runner.token.checkpoint()
        add_column(self._distances, self._queries[column], self._voters[column], float(self._reaches[column]), weight)

    def at(self, sharpness: Doubles) -> Doubles:
        """The [sharpness, row] terms of the subset as it is. The sharper, the more the nearest rows count."""
        return self._terms(np.zeros(len(sharpness), np.int64), 0.0, sharpness)

    def with_each(self, columns: Ints, weight: float, sharpness: float) -> Doubles:
        """The [column, row] terms, were each of these columns added."""
        return self._terms(columns, weight, np.full(len(columns), sharpness))

    def as_share(self, score: float) -> float:
        """The geometric mean of the own class's share of the vote."""
        return float(np.exp(score + (self._unaided * self._row_weights).sum()))

    def _terms(self, columns: Ints, weight: float, sharpness: Doubles) -> Doubles:
        tiles, step = len(self._distances), max(1, _TASK_PAIRS // (len(columns) * self.voter_count * LANES))

        def own_shares(first: int) -> Doubles:
            last = min(first + step, tiles)
            votes = np.empty((len(columns), len(self._prior), (last - first) * LANES), np.float32)
            count_votes(
                self._distances, self._queries, self._voters, self._reaches, self._class_starts, first, last,
                columns, weight, sharpness.astype(np.float32), votes,
            )  # fmt: skip
            votes *= self._ballots[:, None]
            labels = self._labels[first * LANES : last * LANES]
            own = votes[:, labels, np.arange(len(labels))] + PRIOR_VOTES * self._prior[labels]
            return own / (votes.sum(axis=1)[:, : len(labels)] + PRIOR_VOTES)

        shares = np.concatenate(self._runner.map(own_shares, range(0, tiles, step)), axis=1)
        return (np.log(shares) - self._unaided) * self._row_weights
