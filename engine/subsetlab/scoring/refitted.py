"""The slow, general path: a judge is fitted afresh on every fold of every subset."""

from collections.abc import Callable

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.models.judges import TrainTestSplit
from subsetlab.scoring.base import Classifier, Task
from subsetlab.tasks import TaskRunner


class RefittedScorer(Classifier):
    cost = 10**9

    def __init__(self, vote: Callable[[TrainTestSplit], Doubles], task: Task) -> None:
        self._data, folds = task.folded()
        super().__init__(self._data.labels, task.balanced)
        self._vote, self._balanced, self._runner = vote, task.balanced, TaskRunner(task.token)
        self._seed = task.generator.integers(2**63)
        tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        self._splits = [(np.delete(np.arange(len(folds)), test) if len(tests) > 1 else test, test) for test in tests]

    def _count_hits(self, masks: Bools, hits: Ints, negative_brier: Doubles) -> None:
        labels = self._data.labels
        for subset, mask in enumerate(masks):
            votes = self._votes(mask)
            hits[subset] = self._credits[votes.argmax(axis=1) == labels].sum()
            if negative_brier.size:
                negative_brier[subset] = 2 * votes[np.arange(len(labels)), labels] - (votes**2).sum(axis=1)

    def _votes(self, mask: Bools) -> Doubles:
        # Every subset starts from one seed, so that its score does not depend on when it is asked for.
        data, generator = self._data.select_columns(np.flatnonzero(mask)), np.random.default_rng(self._seed)

        def vote(split: tuple[Ints, Ints]) -> Doubles:
            return self._vote(
                TrainTestSplit(data.take(split[0]), data.take(split[1]), self._balanced, generator, self._runner)
            )

        return np.concatenate(self._runner.map(vote, self._splits))
