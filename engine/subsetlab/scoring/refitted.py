"""The slow, general path: a model is fitted afresh on every fold of every subset."""

from dataclasses import replace

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.evaluation.splitters.base import train_test_rows
from subsetlab.models.base import Model, ModelOptions
from subsetlab.scoring.base import Classifier, Regressor, Scorer, Task
from subsetlab.targets.quantity import Quantity
from subsetlab.tasks import TaskRunner

_COST = 10**9


class _Refits:
    def __init__(self, model: type[Model], data: Prepared, folds: Ints, task: Task) -> None:
        self._model, self._data, self._runner = model, data, TaskRunner(task.token)
        self._seed, self._splits = task.generator.integers(2**63), train_test_rows(folds)

    def outputs(self, mask: Bools) -> Doubles:
        """The model's output for each row, from the other folds."""
        data = self._data.select_columns(np.flatnonzero(mask))
        # Every subset starts from one seed, so that its score does not depend on when it is asked for.
        options = ModelOptions(np.random.default_rng(self._seed), self._runner)

        def predict(split: tuple[Ints, Ints]) -> Doubles:
            return self._model(data.take(split[0]), options).predict(data.take(split[1]))

        return np.concatenate(self._runner.map(predict, self._splits))


class RefittedClassifier(Classifier):
    cost = _COST

    def __init__(self, model: type[Model], task: Task) -> None:
        self._data, folds = task.folded()
        super().__init__(self._data)
        self._refits = _Refits(model, self._data, folds, task)

    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        labels = self._data.labels
        for subset, mask in enumerate(masks):
            probabilities = self._refits.outputs(mask)
            correct[subset] = self._weights[probabilities.argmax(axis=1) == labels].sum()
            if negative_brier.size:
                true_class = probabilities[np.arange(len(labels)), labels]
                negative_brier[subset] = 2 * true_class - (probabilities**2).sum(axis=1)


class RefittedRegressor(Regressor):
    cost = _COST

    def __init__(self, model: type[Model], task: Task) -> None:
        data, folds = task.folded()
        super().__init__(data)
        self._refits = _Refits(model, replace(data, target=Quantity.of(self._targets)), folds, task)

    def _predict(self, masks: Bools) -> Doubles:
        return np.array([self._refits.outputs(mask) for mask in masks]).reshape(len(masks), len(self._targets))


def refitted_scorer(model: type[Model], task: Task) -> Scorer:
    return (RefittedRegressor if task.data.predicts_number else RefittedClassifier)(model, task)
