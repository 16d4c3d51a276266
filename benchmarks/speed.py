"""Times the fuzzy and k-NN searches beside NiaPy with scikit-learn: warm, on one thread, the whole `fit`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from niapy.algorithms.basic import ParticleSwarmOptimization
from niapy.problems import Problem
from niapy.task import Task
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from common import LARGE, SMALL, load, parser, print_header, print_row, seconds
from subsetlab import FeatureSelector

POPULATION = 20

Score = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Work:
    title: str
    sets: tuple[str, ...]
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
    Work("fuzzy, 20 × 300", SMALL, 6000, "memory-search", {}, bayes_training_accuracy),
    Work("5-NN, 300 evaluations", SMALL, 300, "particle-swarm", _KNN, neighbours_accuracy),
    Work("5-NN, 100 evaluations", LARGE, 100, "particle-swarm", _KNN, neighbours_accuracy),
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


def compare(folder: Path, work: Work) -> None:
    ratios = []
    for name in work.sets:
        dataset = load(folder, name)
        X, y = dataset.X.to_numpy(), dataset.sample.labels
        ours = []
        for remember in (True, False):
            params = {**work.params, "iterations": work.evaluations // POPULATION, "remember": remember}
            selector = FeatureSelector(work.method, params, preset="published", n_jobs=1)
            FeatureSelector(work.method, {**params, "iterations": 1}, preset="published").fit(X, y)
            ours.append(seconds(partial(selector.fit, X, y)))
        run_peer(X, y, work.peer_score, 1)
        peer = seconds(partial(run_peer, X, y, work.peer_score, work.evaluations))
        ratios.append([peer / each for each in ours])
        print_row([work.title, name, f"{peer:.2f}", f"{ours[0]:.4f}", *(f"{ratio:.1f}×" for ratio in ratios[-1])])
    means = (f"**{geometric_mean(column):.1f}×**" for column in zip(*ratios, strict=True))
    print_row([work.title, "**geometric mean**", "", "", *means])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--small", action="store_true", help="leave out the large sets, which take minutes")
    arguments = options.parse_args()
    print_header("work", "set", "peer, s", "SubsetLab, s", "ratio", "ratio, scores not remembered")
    with threadpool_limits(1):
        for work in WORKS:
            if work.sets is SMALL or not arguments.small:
                compare(arguments.folder, work)


if __name__ == "__main__":
    main()
