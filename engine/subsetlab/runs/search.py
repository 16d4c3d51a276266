"""The one loop in which every search runs: for the answer, inside each fold, and for the estimators."""

from collections.abc import Callable

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Prepared, Sample
from subsetlab.data.similarity import unit_variances
from subsetlab.data.target_encoding import prepare_for_search
from subsetlab.errors import InputError
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.importance import screen
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.evaluation.splitters.base import Splitter
from subsetlab.kernels.rng import new_state
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.ranking import SIZE, leading
from subsetlab.methods.report import Report
from subsetlab.rules.clusters.learner import ClusterLearner
from subsetlab.runs.plan import Plan
from subsetlab.runs.result import History
from subsetlab.scoring import SCORERS
from subsetlab.scoring.base import Task
from subsetlab.scoring.budget import Budget
from subsetlab.scoring.coverage import CoverageScorer
from subsetlab.scoring.objective import Candidate, Objective
from subsetlab.scoring.screening import screen_size
from subsetlab.streams import Stream, stream
from subsetlab.targets.base import SupervisedTarget
from subsetlab.targets.metrics import choose_metric
from subsetlab.tasks import Stopped, TaskRunner

#: Iterations times columns.
MAX_HISTORY_CELLS = 100_000_000
#: Variance is a weak guide, so screening by it keeps many.
_KEPT_WITHOUT_TARGET = 2000


class Search:
    """One search on a data set, or on one fold's training rows. Other threads may read its attributes while it runs."""

    def __init__(
        self, dataset: Dataset, plan: Plan, splitter: Splitter | None = None, fold: Fold | None = None
    ) -> None:
        sample = fold.training if fold else dataset.sample
        self.metric = choose_metric(plan.settings["metric"], sample.target)
        self.sample, self.splitter = sample.weighted_for(self.metric), splitter or choose_splitter(dataset)
        self._plan, self.fold = plan, fold.number if fold else None
        if sample.target.kind not in plan.method.targets:
            raise InputError(f"The method '{plan.method.id}' needs a target. Without one, use 'ant-colony'.")
        self._features, self._required, self._table_rows = dataset.features, dataset.required, dataset.sample.row_count
        settings, kept = plan.settings, int(dataset.required.sum())
        self._limit = settings["max_features"] or len(dataset.features)
        if kept > self._limit:
            raise InputError(f"{kept} columns must be kept, but the setting 'max_features' allows only {self._limit}.")
        self._supervised, screened = isinstance(sample.target, SupervisedTarget), settings["screen"]
        if screened is None and not self._supervised:
            screened = _KEPT_WITHOUT_TARGET
        self._screen_size = screen_size(screened, len(dataset.features) - kept)
        if settings.get("iterations", 0) * self._screen_size > MAX_HISTORY_CELLS:
            raise InputError(
                f"The history of {settings['iterations']:,} iterations on {self._screen_size:,} columns would not fit "
                "in memory. Lower the setting 'iterations' or 'screen'."
            )
        ClusterLearner.from_settings(settings, dataset.classes)  # refuses unknown classes before any work is done

        #: The features that screening left, as indices in `dataset.features`. Steps refer to these.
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
        """The best subset so far, as indices in `dataset.features`."""
        return self.candidates[self.steps[-1].best.mask]

    @property
    def chosen(self) -> Sample:
        """The rows that the search was given, in the columns of its best subset."""
        return self.sample.select_columns(self.selected)

    @property
    def steered_by_bands(self) -> list[str]:
        """The method and the scorer, where they need classes and the target is a number."""
        method, scorer = self._plan.method, self._plan.settings["scorer"]
        parts = {f"method '{method.id}'": method.needs_classes}
        parts[f"scorer '{scorer}'"] = method.rate is None and SCORERS[scorer].needs_classes
        return [part for part, needs_classes in parts.items() if needs_classes and self.sample.predicts_number]

    @property
    def history(self) -> History:
        """Only the steps since the last look are added, since a window looks many times a second."""
        if not self.steps:
            return History.begun(())
        known = self._history if self.fold is None else None
        known = known or History.begun([self._features[index] for index in self.candidates.tolist()])
        self._history = history = known.followed_by(self.steps[len(known) :], self.report.charts)
        return history

    def run(
        self, runner: TaskRunner, problem: Problem | None = None, on_step: Callable[[Step], None] | None = None
    ) -> None:
        """`problem` is from `prepare`. Raises `Stopped` after a stop; the last step then shows the best subset."""
        problem = problem or self.prepare(runner)
        try:
            for step in self._plan.method.search(problem):
                self._record(step)
                if on_step:
                    on_step(step)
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
        """The search score of any subset, on the rows that this search would score."""
        if rate := self._plan.method.rate:
            return rate(self.prepare(runner, self.candidates), np.isin(self.candidates, indices)).score
        problem = self.prepare(runner, indices if self._supervised else self.candidates)
        return float(problem.objective.scores(np.isin(self.candidates, indices)[None])[0])

    def settle_on(self, indices: Ints, runner: TaskRunner) -> None:
        """After the search, make the subset that the folds confirmed its answer, in one more step."""
        rate = self._plan.method.rate
        assert rate is not None
        if screened_out := np.setdiff1d(indices, self.candidates).tolist():
            self._readmit(screened_out)
        mask = np.isin(self.candidates, indices)
        answer = Candidate(mask, *rate(self.prepare(runner, self.candidates), mask), len(indices))
        self.report.show_size(answer, answer)
        weights = np.where(mask, 1, 0.2) * self.steps[-1].weights  # dropped columns stay faintly visible
        self._record(Step("confirm", answer, answer, answer.fitness, weights, 1.0))

    def _readmit(self, indices: list[int]) -> None:
        """Add candidates that no step so far holds. Each fold screens for itself, so it may choose such a column."""
        more = 0, len(indices)

        def widened(step: Step) -> Step:
            current, best = (each._replace(mask=np.pad(each.mask, more)) for each in (step.current, step.best))
            return step._replace(current=current, best=best, weights=np.pad(step.weights, more))

        self.candidates, self.steps = np.append(self.candidates, indices), [*map(widened, self.steps)]
        self._history = None

    def value_by_scorer(self, runner: TaskRunner) -> float:
        """The scorer's value for the best subset, even where the method has a model of its own."""
        problem = self.prepare(runner, self.candidates, with_scorer=True)
        return float(problem.objective.scores(self.steps[-1].best.mask[None])[0])

    def prepare(self, runner: TaskRunner, candidates: Ints | None = None, with_scorer: bool = False) -> Problem:
        """Sample, scale and screen the rows, and build any scorer. The budget of time starts here."""
        with_scorer = with_scorer or self._plan.method.rate is None
        settings, kind = self._plan.settings, SCORERS[self._plan.settings["scorer"]]
        budget = Budget(settings["max_evaluations"], settings["max_seconds"], runner.token)
        generator, scoring = (stream(settings, purpose, self.fold) for purpose in (Stream.SEARCH, Stream.SCORER))
        runner.token.checkpoint()
        max_rows = max_scored = settings["search_rows"]
        if max_rows is None:
            method, max_scored = self._plan.method, kind.usual_rows
            max_rows = (
                method.rows_for(self._table_rows, self.sample) if method.rows_for else method.usual_rows or max_scored
            )
        data = prepare_for_search(self.sample, max_rows, generator)
        self.candidates = self._screen(data, generator, runner) if candidates is None else candidates
        data = data.select_columns(self.candidates)
        scored = data.subsample(max_scored, scoring) if with_scorer else data
        self.rows_searched, self.rows_scored = data.row_count, scored.row_count
        if not with_scorer:
            scorer, penalty = None, 0.0  # the method's own cost is no fixed amount a column
        elif self._supervised:
            scorer = kind.build(Task(scored, settings, self.splitter, scoring, runner.token))
            # A tenth of the largest standard error that the score can have on these rows.
            penalty = float(0.05 / np.sqrt(scored.target.effective_rows))
            if SIZE in self._plan.method.parameters:  # a ranking tries few subsets, so chance adds less to their scores
                penalty /= 4
        else:  # a column must explain half a column's worth of the table
            scorer, penalty = CoverageScorer(scored), 0.5 / len(self.candidates)
        self.penalty = penalty if settings["size_penalty"] is None else settings["size_penalty"]
        required, state = self._required[self.candidates], new_state(generator)
        objective = Objective(scorer, required, self._limit, self.penalty, state, runner, settings["remember"], budget)
        return Problem(
            data,
            objective,
            settings,
            generator,
            self.splitter,
            runner,
            self.report,
            self._table_rows,
            self.fold is None,
        )

    def _screen(self, data: Prepared, generator: np.random.Generator, runner: TaskRunner) -> Ints:
        if self._supervised:
            ranker = self._plan.settings["ranker"]
            return screen(data, self._required, self._screen_size, ranker, generator, runner)
        size = self._screen_size + int(self._required.sum())
        return np.flatnonzero(leading(np.argsort(-unit_variances(data), kind="stable"), size, self._required))
