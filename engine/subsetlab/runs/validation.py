"""Nested cross-validation: the whole procedure is repeated in each fold, and tested on rows that it has not seen."""

from collections.abc import Callable
from functools import partial
from typing import Any

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.evaluate import evaluate
from subsetlab.evaluation.evidence import Evidence, gather_evidence
from subsetlab.evaluation.fold import Fold, from_guess, from_outputs
from subsetlab.evaluation.headline import fit_predictor, headline_model, predictions_of
from subsetlab.evaluation.held_out import ALL_FEATURES, GUESS, RULES, SUBSET, HeldOut, score_held_out
from subsetlab.models.predictor import Predictor
from subsetlab.runs.plan import Plan
from subsetlab.runs.rule_learning import learn_rules
from subsetlab.runs.search import Search
from subsetlab.targets.predictions import Predictions
from subsetlab.tasks import TaskRunner


class Validation:
    def __init__(self, dataset: Dataset, plan: Plan, answer: Search) -> None:
        """`answer` is the search on all rows. A fold that trains on all rows tests that search, and repeats none."""
        self._dataset, self._plan, self._answer = dataset, plan, answer
        self._folds = answer.splitter.outer_folds(dataset, plan.settings)
        self._scored = [fold for fold in self._folds if fold.scored]
        self._repeats = {
            fold: Search(dataset, plan, answer.splitter, fold)
            for fold in self._folds
            if fold.training is not dataset.sample
        }
        self.notices = [notice for fold in self._scored for notice in fold.notices]

    @property
    def progress(self) -> float:
        """The share of the run that is done, its own search included."""
        searches = [self._answer, *self._repeats.values()]
        searched = sum(search.progress for search in searches) / len(searches)
        fitted = sum(fold.progress for fold in self._scored) / len(self._scored)
        return 0.6 * searched + 0.4 * fitted * (1 if self._plan.settings["evidence"] else 2)

    def search_folds(self, runner: TaskRunner) -> list[tuple[str, ...]]:
        """Repeat the search in each fold, and return their subsets. This comes before `held_out`."""
        runner.map(lambda search: search.run(runner.serial()), self._repeats.values())
        for fold, search in self._repeats.items():
            fold.selected = search.selected
        return [fold.selected_names for fold in self._repeats]

    def held_out(self, answer_model: Callable[[], Predictor], runner: TaskRunner) -> tuple[HeldOut, Predictor]:
        """Also returns the answer's model, recalibrated on the held-out rows unless those are a test file's."""
        evaluation = evaluate(partial(self._procedure, answer_model), self._scored, runner)
        rows_from, name = self._answer.splitter.rows_from, headline_model(self._plan.settings)
        held_out, model = score_held_out(evaluation, self._scored, [*self._repeats], rows_from, name), answer_model()
        return held_out, model if rows_from == "test file" else model.recalibrated(evaluation[SUBSET])

    def evidence(self, held_out: HeldOut, runner: TaskRunner) -> Evidence:
        answer, names = self._answer, self._dataset.features
        return gather_evidence(answer.sample, names, answer.selected, self._scored, held_out, answer.metric, runner)

    def _procedure(
        self, answer_model: Callable[[], Predictor], fold: Fold, runner: TaskRunner
    ) -> dict[Any, Predictions]:
        search = self._repeats.get(fold, self._answer)
        fold.selected = search.selected
        # With the search's own stream, a separate test file meets the very rules that are shown.
        rules = learn_rules(self._dataset, self._plan, search.chosen, runner.token, search.fold)
        rule_sets = {RULES: rules} | {len(each.rules): each for each in rules.model_path}
        fit = partial(fit_predictor, self._dataset, settings=self._plan.settings, runner=runner, fold=search.fold)
        model = answer_model() if search is self._answer else fit(search.chosen)
        fold.leading_model, fold.progress = next(iter(model.weights), fold.leading_model), 0.25
        on_all = model if len(fold.selected) == len(fold.training.columns) else fit(search.sample)
        predictions: dict[Any, Predictions] = {
            SUBSET: predictions_of(model, fold.table, fold.test, runner),
            ALL_FEATURES: predictions_of(on_all, fold.table, fold.test, runner),
            GUESS: from_guess(fold.test, fold.training),
        }
        for name, each in rule_sets.items():
            predictions[name] = from_outputs(fold.test, each.outputs(fold.table, fold.test.rows))
        fold.progress = 0.5
        return predictions
