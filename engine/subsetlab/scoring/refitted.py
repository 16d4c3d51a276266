"""The slow, general path: a model is fitted afresh on every fold of every subset."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.evaluation.splitters.base import train_test_rows
from subsetlab.models.base import Model, ModelOptions
from subsetlab.scoring.base import Classifier, Task
from subsetlab.tasks import TaskRunner


class RefittedScorer(Classifier):
    cost = 10**9

    def __init__(self, model: type[Model], task: Task) -> None:
        self._data, folds = task.folded()
        super().__init__(self._data)
        self._model, self._runner = model, TaskRunner(task.token)
        self._seed, self._splits = task.generator.integers(2**63), train_test_rows(folds)

    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        labels = self._data.labels
        for subset, mask in enumerate(masks):
            probabilities = self._probabilities(mask)
            correct[subset] = self._weights[probabilities.argmax(axis=1) == labels].sum()
            if negative_brier.size:
                true_class = probabilities[np.arange(len(labels)), labels]
                negative_brier[subset] = 2 * true_class - (probabilities**2).sum(axis=1)

    def _probabilities(self, mask: Bools) -> Doubles:
        data = self._data.select_columns(np.flatnonzero(mask))
        # Every subset starts from one seed, so that its score does not depend on when it is asked for.
        options = ModelOptions(np.random.default_rng(self._seed), self._runner)

        def predict(split: tuple[Ints, Ints]) -> Doubles:
            return self._model(data.take(split[0]), options).predict(data.take(split[1]))

        return np.concatenate(self._runner.map(predict, self._splits))
