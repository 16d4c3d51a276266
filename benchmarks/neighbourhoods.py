"""Times the neighbourhood measures beside SciPy and BLAS: warm, on one thread, from the scaled table to the counts.

Class counts are taken on ten random halves of the columns. Both sides get the row sample that the method would.
"""

from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from common import LARGE, SMALL, Standing, load, print_header, print_row, report, seconds, standings
from subsetlab.data.sample import Prepared
from subsetlab.data.scaling import Scaling
from subsetlab.scoring.discrimination import Discrimination
from subsetlab.scoring.rough_set import RADIUS_SLACK, Neighbourhoods
from subsetlab.tasks import TaskRunner

RADIUS = 0.25
# The peer holds a float for every column and pair of rows, so it takes the pairs in blocks of about this many cells.
_PEER_CELLS = 4_000_000


def our_class_counts(data: Prepared, masks: np.ndarray) -> np.ndarray:
    neighbourhoods = Neighbourhoods(data, RADIUS, 0.8)
    return np.array([neighbourhoods.class_counts(mask) for mask in masks])


def peer_class_counts(data: Prepared, masks: np.ndarray) -> np.ndarray:
    points, classes = data.in_unit_range().T.astype(float), np.eye(data.class_count, dtype=np.float32)[:, data.labels]
    subsets = (np.ascontiguousarray(points[:, mask]) for mask in masks)
    return np.array([classes @ (cdist(each, each, "sqeuclidean") <= (RADIUS + RADIUS_SLACK) ** 2) for each in subsets])


def our_shared_pairs(data: Prepared) -> np.ndarray:
    return np.triu(2 * Discrimination(data, RADIUS, TaskRunner()).shared_pairs() + len(data.labels))


def peer_shared_pairs(data: Prepared) -> np.ndarray:
    values = data.in_unit_range()
    counts = np.zeros((len(values), len(values)))
    for block in np.array_split(values, values.size * values.shape[1] // _PEER_CELLS + 1, axis=1):
        related = np.abs(block[:, :, None] - values[:, None]) <= RADIUS + RADIUS_SLACK
        flat = related.reshape(len(values), -1).astype(np.float32)
        counts += flat @ flat.T
    return np.triu(counts)


def sampled(folder: Path, name: str, rows: int) -> Prepared:
    sample = load(folder, name).sample
    sample = sample.subsample(rows, np.random.default_rng(0))
    return Scaling(sample).apply(sample)


def compare(folder: Path, title: str, target: int) -> list[Standing]:
    ratios = {}
    for name in (*SMALL, *LARGE):
        if title == "class counts":
            data = sampled(folder, name, 1000)
            masks = np.random.default_rng(0).random((10, len(data.levels))) < 0.5
            ours, peer = partial(our_class_counts, data, masks), partial(peer_class_counts, data, masks)
        else:
            data = sampled(folder, name, 2000)
            ours, peer = partial(our_shared_pairs, data), partial(peer_shared_pairs, data)
        np.testing.assert_allclose(ours(), peer(), rtol=1e-4, atol=1)
        our_time, peer_time = seconds(ours, peer)
        ratios[name] = peer_time / our_time
        print_row([title, name, f"{peer_time:.4f}", f"{our_time:.5f}", f"{ratios[name]:.1f}×"])
    return standings(title, ratios, target)


def measure(folder: Path) -> list[Standing]:
    print_header("work", "set", "peer, s", "SubsetLab, s", "ratio")
    return compare(folder, "class counts", 10) + compare(folder, "discrimination index of all pairs", 20)


if __name__ == "__main__":
    report(__doc__, measure)
