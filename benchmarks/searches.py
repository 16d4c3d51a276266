"""Times the fuzzy and k-NN searches beside NiaPy with scikit-learn: warm, on one thread, the whole `fit`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from niapy.algorithms.basic import ParticleSwarmOptimization
from niapy.problems import Problem
from niapy.task import Task
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from common import LARGE, SMALL, Standing, load, print_header, print_row, report, seconds, standings
from subsetlab import FeatureSelector

POPULATION = 20

Score = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Work:
    title: str
    sets: tuple[str, ...]
    target: int
    evaluations: int
    method: str
    params: dict[str, Any]
    peer_score: Score


def bayes_training_accuracy(X: np.ndarray, y: np.ndarray) -> float:
    return float(GaussianNB().fit(X, y).score(X, y))


def neighbours_accuracy(X: np.ndarray, y: np.ndarray) -> float:
    return float(cross_val_score(KNeighborsClassifier(5), X, y, cv=5).mean())


# The published preset does no screening, sampling, polishing or pruning, so both sides do the same work.
_KNN = {"scorer": "knn", "inner_folds": 5}
WORKS = (
    Work("fuzzy, 20 × 300", SMALL, 300, 6000, "memory-search", {}, bayes_training_accuracy),
    Work("5-NN, 300 evaluations", SMALL, 100, 300, "particle-swarm", _KNN, neighbours_accuracy),
    Work("5-NN, 100 evaluations", LARGE, 4, 100, "particle-swarm", _KNN, neighbours_accuracy),
)


class PeerProblem(Problem):
    def __init__(self, X: np.ndarray, y: np.ndarray, score: Score) -> None:
        super().__init__(dimension=X.shape[1], lower=0, upper=1)
        self.X, self.y, self.score = X, y, score

    def _evaluate(self, position: np.ndarray) -> float:
        chosen = position > 0.5
        return 1 - self.score(self.X[:, chosen], self.y) if chosen.any() else 1.0


def run_peer(X: np.ndarray, y: np.ndarray, score: Score, evaluations: int) -> None:
    task = Task(PeerProblem(scale(X), y, score), max_evals=evaluations)
    ParticleSwarmOptimization(population_size=POPULATION, seed=0).run(task)


def compare(folder: Path, work: Work, name: str) -> tuple[float, float]:
    """The ratios with the memory of scores on and off."""
    dataset = load(folder, name)
    X, y = dataset.X.to_numpy(), dataset.sample.labels
    params = {**work.params, "iterations": work.evaluations // POPULATION}
    selectors = [FeatureSelector(work.method, {**params, "remember": on}, preset="published") for on in (True, False)]
    FeatureSelector(work.method, {**params, "iterations": 1}, preset="published").fit(X[::10], y[::10])
    run_peer(X, y, work.peer_score, 1)
    peer, on, off = seconds(
        partial(run_peer, X, y, work.peer_score, work.evaluations), *(partial(each.fit, X, y) for each in selectors)
    )
    print_row([work.title, name, f"{peer:.2f}", f"{on:.4f}", f"{peer / on:.1f}×", f"{peer / off:.1f}×"])
    return peer / on, peer / off


def measure(folder: Path) -> list[Standing]:
    print_header("work", "set", "peer, s", "SubsetLab, s", "ratio", "ratio, scores not remembered")
    found = []
    for work in WORKS:
        ratios = {name: compare(folder, work, name) for name in work.sets}
        for side, title in enumerate((work.title, f"{work.title}, not remembered")):
            found += standings(title, {name: both[side] for name, both in ratios.items()}, work.target)
    return found


if __name__ == "__main__":
    report(__doc__, measure)
