"""The one loop in which every search runs: for the answer, inside each fold, and for the estimators."""

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Prepared, Sample, Scaling
from subsetlab.data.similarity import CoverageScorer, unit_variances
from subsetlab.errors import InputError
from subsetlab.evaluation.splitters.k_fold import is_uneven, sample_rows
from subsetlab.kernels.rng import new_state
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.ranking import SIZE, leading
from subsetlab.methods.report import Report
from subsetlab.rules.clusters.learner import FuzzyLearner
from subsetlab.runs.plan import Plan, Stream, stream
from subsetlab.runs.result import History
from subsetlab.scoring import SCORERS
from subsetlab.scoring.base import Task
from subsetlab.scoring.budget import Budget
from subsetlab.scoring.objective import Objective
from subsetlab.scoring.screening import screen, screen_size
from subsetlab.tasks import Stopped, TaskRunner

_MOST_HISTORY_CELLS = 100_000_000
#: Variance is a weak guide, so screening by it keeps many.
_KEPT_WITHOUT_TARGET = 2000


def automatic_penalty(labels: Ints, balanced: bool) -> float:
    """A tenth of the largest standard error that the score can have on these rows."""
    counts = np.bincount(labels)
    counts = counts[counts > 0]
    # A balanced score is as noisy as its small classes make it; the tiniest are counted as a twentieth of the rows.
    rows = len(counts) ** 2 / (1 / np.maximum(counts, len(labels) / 20)).sum() if balanced else len(labels)
    return float(0.05 / np.sqrt(min(rows, len(labels))))


class Search:
    """One search on some rows of a data set. Other threads may read its attributes while it runs."""

    def __init__(self, dataset: Dataset, plan: Plan, sample: Sample | None = None, fold: int | None = None) -> None:
        self.sample = sample = dataset.sample if sample is None else sample
        self._plan, self.fold = plan, fold
        if plan.method.needs_target and not dataset.target:
            raise InputError(f"The method '{plan.method.id}' needs a target. Without one, use 'ant-colony'.")
        self._features, self._required = dataset.features, dataset.required
        settings, kept = plan.settings, int(dataset.required.sum())
        self._limit = settings["max_features"] or len(dataset.features)
        if kept > self._limit:
            raise InputError(f"{kept} columns must be kept, but the setting 'max_features' allows only {self._limit}.")
        self._supervised, screened = bool(dataset.target), settings["screen"]
        if screened is None and not self._supervised:
            screened = _KEPT_WITHOUT_TARGET
        self._screen_size = screen_size(screened, len(dataset.features) - kept)
        if settings.get("iterations", 0) * self._screen_size > _MOST_HISTORY_CELLS:
            raise InputError(
                f"The history of {settings['iterations']:,} iterations on {self._screen_size:,} columns would not fit "
                "in memory. Lower the setting 'iterations' or 'screen'."
            )
        self.learner = FuzzyLearner.from_settings(settings, dataset.classes)
        self.balanced = is_uneven(sample.labels) if settings["metric"] == "auto" else settings["metric"] == "balanced"

        #: The features that screening left, as places in `dataset.features`. Steps refer to these.
        self.candidates: Ints = np.arange(len(dataset.features))
        #: Grows as the search runs. A fold's search keeps only its latest step.
        self.steps: list[Step] = []
        self.report = Report()
        self._history: History | None = None
        self.rows_searched = self.rows_scored = len(sample.rows)
        #: Whether the budget of evaluations or time shortened the search.
        self.cut_short = False
        self.penalty = 0.0
        self.evaluations = 0

    @property
    def progress(self) -> float:
        return self.steps[-1].progress if self.steps else 0.0

    @property
    def selected(self) -> Ints:
        """The best subset so far, as places in `dataset.features`."""
        return self.candidates[self.steps[-1].best.mask]

    @property
    def chosen(self) -> Sample:
        """The rows that the search was given, in the columns of its best subset."""
        return self.sample.select_columns(self.selected)

    @property
    def history(self) -> History:
        """Only the steps since the last look are added, since a window looks many times a second."""
        if not self.steps:
            return History.begun(())
        known = self._history if self.fold is None else None
        known = known or History.begun([self._features[index] for index in self.candidates.tolist()])
        self._history = history = known.followed_by(self.steps[len(known) :], self.report.charts)
        return history

    def run(self, runner: TaskRunner) -> None:
        """Raises `Stopped` after a stop. The steps so far remain, and the last of them shows the best subset."""
        problem = self._prepare(runner)
        try:
            for step in self._plan.method.search(problem):
                self._record(step)
                runner.token.checkpoint()
        except Stopped:
            if self.steps and not np.array_equal((last := self.steps[-1]).best.mask, last.current.mask):
                self._record(Step("choose", last.best, last.best, last.best.fitness, last.weights, last.progress))
            raise
        finally:
            self.evaluations, self.cut_short = problem.budget.spent, problem.budget.cut_short

    def _record(self, step: Step) -> None:
        if self.fold is None or not self.steps:
            self.steps.append(step)
        else:
            self.steps[0] = step

    def score_of(self, indices: Ints, runner: TaskRunner) -> float:
        """The scorer's value for any subset, on the rows that this search would score."""
        problem = self._prepare(runner, indices if self._supervised else self.candidates)
        return float(problem.objective.scores(np.isin(self.candidates, indices)[None])[0])

    def _prepare(self, runner: TaskRunner, candidates: Ints | None = None) -> Problem:
        settings, generator = self._plan.settings, stream(self._plan, Stream.SEARCH, self.fold)
        kind, budget = (
            SCORERS[settings["scorer"]],
            Budget(settings["max_evaluations"], settings["max_seconds"], runner.token),
        )
        runner.token.checkpoint()
        most_rows = most_scored = settings["search_rows"]
        if most_rows is None:
            most_rows, most_scored = self._plan.method.usual_rows or kind.usual_rows, kind.usual_rows
        sample = self.sample.take(sample_rows(self.sample.labels, most_rows, generator, protect_rare=self.balanced))
        self.rows_searched = len(sample.rows)
        data = Scaling(sample).apply(sample)

        self.candidates = self._screen(data, generator, runner) if candidates is None else candidates
        data = data.select_columns(self.candidates)
        scoring, scored = stream(self._plan, Stream.SCORER, self.fold), data
        if 0 < most_scored < len(data.labels):
            scored = data.take(sample_rows(data.labels, most_scored, scoring, protect_rare=self.balanced))
        self.rows_scored = len(scored.labels)
        if self._supervised:
            task = Task(scored, settings, self.balanced, self.learner, scoring, runner.token)
            scorer, penalty = kind.build(task), automatic_penalty(scored.labels, self.balanced)
            if SIZE in self._plan.method.parameters:  # a ranking tries few subsets, so chance adds less to their scores
                penalty /= 4
        else:  # a column must explain half a column's worth of the table
            scorer, penalty = CoverageScorer(scored), 0.5 / len(self.candidates)
        self.penalty = penalty if settings["size_penalty"] is None else settings["size_penalty"]
        required, state = self._required[self.candidates], new_state(generator)
        objective = Objective(scorer, required, self._limit, self.penalty, state, runner, settings["remember"], budget)
        return Problem(data, objective, settings, generator, self.balanced, runner, self.report)

    def _screen(self, data: Prepared, generator: np.random.Generator, runner: TaskRunner) -> Ints:
        if self._supervised:
            ranker = self._plan.settings["ranker"]
            return screen(data, self._required, self._screen_size, ranker, self.balanced, generator, runner)
        size = self._screen_size + int(self._required.sum())
        return np.flatnonzero(leading(np.argsort(-unit_variances(data), kind="stable"), size, self._required))
