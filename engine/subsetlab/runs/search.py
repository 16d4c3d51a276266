"""The one loop in which every search runs: for the answer, inside each fold, and for the estimators."""

from enum import IntEnum

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.control import Crew
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample, Scaling
from subsetlab.data.splits import is_uneven, sample_rows
from subsetlab.errors import InputError
from subsetlab.kernels.chance import new_state
from subsetlab.methods.base import Problem, Step
from subsetlab.rules.learner import FuzzyLearner
from subsetlab.runs.plan import Plan
from subsetlab.runs.result import History
from subsetlab.scoring import SCORERS
from subsetlab.scoring.base import Task
from subsetlab.scoring.objective import Objective
from subsetlab.scoring.screening import screen, screen_size

_MOST_HISTORY_CELLS = 100_000_000


class Stream(IntEnum):
    """Each use of chance has its own stream, so that no thread's timing can shift another's numbers."""

    SEARCH = 0
    SCORER = 1
    RULES = 2
    JUDGE = 3
    FOLDS = 4
    VERDICT = 5


def stream(plan: Plan, purpose: Stream, fold: int | None = None) -> np.random.Generator:
    return np.random.default_rng([plan.settings["seed"], purpose, 0 if fold is None else fold + 1])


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
        self._plan, self._fold = plan, fold
        self._features, self._required = dataset.features, dataset.required
        settings, kept = plan.settings, int(dataset.required.sum())
        self._limit = settings["max_features"] or len(dataset.features)
        if kept > self._limit:
            raise InputError(f"{kept} columns must be kept, but the setting 'max_features' allows only {self._limit}.")
        self._screen_size = screen_size(settings["screen"], len(dataset.features) - kept)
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
        self.rows_searched = len(sample.rows)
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
    def history(self) -> History:
        steps = self.steps[:]  # read first: the candidates are final once there is a step
        return History.of([self._features[place] for place in self.candidates.tolist()], steps)

    def run(self, crew: Crew) -> None:
        """Raises `Stopped` after a stop; the steps so far remain."""
        problem = self._prepare(crew)
        for step in self._plan.method.search(problem):
            if self._fold is None or not self.steps:
                self.steps.append(step)
            else:
                self.steps[0] = step
            self.evaluations = problem.objective.evaluations
            crew.control.checkpoint()

    def _prepare(self, crew: Crew) -> Problem:
        settings, generator = self._plan.settings, stream(self._plan, Stream.SEARCH, self._fold)
        scorer = SCORERS[settings["scorer"]]
        crew.control.checkpoint()
        most_rows = scorer.usual_rows if settings["search_rows"] is None else settings["search_rows"]
        sample = self.sample.take(sample_rows(self.sample.labels, most_rows, generator, protect_rare=self.balanced))
        self.rows_searched = len(sample.rows)
        data = Scaling(sample).apply(sample)

        self.candidates = screen(
            data, self._required, self._screen_size, settings["ranker"], self.balanced, generator, crew
        )
        data = data.narrow(self.candidates)
        penalty = settings["size_penalty"]
        self.penalty = automatic_penalty(data.labels, self.balanced) if penalty is None else penalty
        scoring = stream(self._plan, Stream.SCORER, self._fold)
        task = Task(data, settings, self.balanced, self.learner, scoring, crew.control)
        required, state = self._required[self.candidates], new_state(generator)
        objective = Objective(
            scorer.build(task), required, self._limit, self.penalty, state, crew, settings["remember"]
        )
        return Problem(data, objective, settings, generator)
