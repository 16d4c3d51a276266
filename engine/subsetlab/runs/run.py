"""A whole run: search all rows for the answer, learn its rules, repeat the search in folds, then test it."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.evaluation.headline import fit_predictor
from subsetlab.evaluation.profiles import find_stand_ins
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.rules.learners import rule_notices
from subsetlab.rules.model import RuleSet
from subsetlab.runs.confirmation import confirm
from subsetlab.runs.notices import search_notices
from subsetlab.runs.plan import Plan
from subsetlab.runs.result import History, Result
from subsetlab.runs.rule_learning import answer_rules
from subsetlab.runs.search import Search
from subsetlab.runs.validation import Validation
from subsetlab.targets.metrics.base import Metric
from subsetlab.tasks import CancellationToken, Stopped, TaskRunner, thread_pool

_STOPPED = "The run was stopped, so this is the best subset so far and it has no held-out score."
_STOPPED_LATE = "The run was stopped before its further evidence was gathered."


class State(Enum):
    WAITING = "waiting"
    SEARCHING = "searching"
    VALIDATING = "validating"
    FINISHED = "finished"
    STOPPED = "stopped"
    FAILED = "failed"

    @property
    def ended(self) -> bool:
        return self in (State.FINISHED, State.STOPPED, State.FAILED)


class Ending(NamedTuple):
    """How a stored run ended."""

    state: State
    seconds: float
    result: Result
    found: Result | None = None


class Run:
    """One thread calls `execute`. Any other may use `token`, and read the state, progress, history and result."""

    def __init__(
        self, dataset: Dataset, plan: Plan, threads: int | None = None, test: Table | None = None,
        ending: Ending | None = None,
    ) -> None:  # fmt: skip
        """With a `test` table, its rows give the held-out score. With an `ending`, the run is not to be executed."""
        self.dataset, self.plan, self.test, self.token = dataset, plan, test, CancellationToken()
        self.state = ending.state if ending else State.WAITING
        #: Set as soon as a subset is known, and again if the folds change it, and with each later finding.
        self.result = ending.result if ending else None
        #: The search's own result, while `result` holds a subset that was picked by hand.
        self.found = ending.found if ending else None
        self._started = 0.0 if ending else None
        self._ended = ending.seconds if ending else None
        self._threads = threads
        self._validation: Validation | None = None
        if ending is None:
            if test is not None and not plan.settings["folds"]:
                raise InputError(f"The setting 'folds' is 0, which skips validation, so {test.name} would not be used.")
            self._search = Search(dataset, plan, choose_splitter(dataset, test))

    @property
    def sources(self) -> list[Path]:
        return [table.source for table in (self.dataset.table, self.test) if table and table.source]

    @property
    def answer(self) -> Result:
        """The result, for callers that cannot do without one."""
        if self.result is None:
            raise InputError("This run has no result yet.")
        return self.result

    @property
    def rules(self) -> RuleSet:
        if self.answer.rules is None:
            raise InputError("This run had no target, so it has no rules.")
        return self.answer.rules

    @property
    def metric(self) -> Metric:
        return self.result.metric if self.result else self._search.metric

    @property
    def validates(self) -> bool:
        return bool(self.dataset.target and self.plan.settings["folds"])

    @property
    def step_count(self) -> int:
        return len(self._search.steps) if self.result is None else len(self.result.history)

    @property
    def history(self) -> History:
        return self._search.history if self.result is None else self.result.history

    @property
    def progress(self) -> float:
        """The share of the work that is done."""
        if self.state.ended:
            return float(self.state is State.FINISHED)
        return (self._validation or self._search).progress

    @property
    def seconds(self) -> float:
        """Time spent working, pauses aside."""
        if self._started is None:
            return 0.0
        return (self.token.clock() if self._ended is None else self._ended) - self._started

    @property
    def seconds_left(self) -> float | None:
        progress = self.progress
        return self.seconds * (1 - progress) / progress if progress > 0.01 else None

    def execute(self) -> Result | None:
        """After a stop, the result is the best subset so far with no held-out score, or None if there was none yet."""
        self._started, state = self.token.clock(), State.FAILED
        try:
            with thread_pool(self._threads) as pool:
                self._work(TaskRunner(self.token, pool))
            state = State.FINISHED
        except Stopped:
            if self._search.steps:
                result = self.result or self._conclude(CancellationToken())
                note = _STOPPED if result.held_out is None else _STOPPED_LATE
                self.result = replace(result, notices=(*result.notices, note))
            state = State.STOPPED
        finally:
            self._ended, self.state = self.token.clock(), state
            self._validation = None  # on a tall table, its folds' row numbers are most of what a run holds
            if self.result is not None:
                self._search.steps = []
        return self.result

    @thread_pool(1)  # for the same arithmetic as in the run
    def pick(self, names: Sequence[str], token: CancellationToken) -> Result:
        """A result for a subset of the user's choosing. `adopt` makes it the answer."""
        dataset, found, runner = self.dataset, self.found or self.answer, TaskRunner(token)
        indices = np.flatnonzero(np.isin(dataset.features, names) | dataset.required)
        selected = tuple(dataset.features[index] for index in indices)
        if not selected:
            raise InputError("A subset needs at least one column.")
        if selected == found.selected:
            return found
        sample = dataset.sample.select_columns(indices).weighted_for(found.metric)
        return replace(
            found,
            selected=selected,
            search_score=Search(dataset, self.plan).score_of(indices, runner),
            rules=answer_rules(dataset, self.plan, sample, token) if dataset.target else None,
            model=fit_predictor(dataset, sample, self.plan.settings, runner) if dataset.target else None,
            stand_ins=find_stand_ins(dataset, selected, runner),
            held_out=None,
            evidence=None,
            picked=True,
        )

    def adopt(self, result: Result) -> None:
        self.result, self.found = result, (self.found or self.result) if result.picked else None

    def _work(self, runner: TaskRunner) -> None:
        dataset, plan, search = self.dataset, self.plan, self._search
        self.state = State.SEARCHING
        # Before the search, so that rows that cannot be tested cost no time.
        self._validation = validation = Validation(dataset, plan, search) if self.validates else None
        search.run(runner)
        notices = validation.notices if validation else []
        self._present(notices, runner)
        if validation is None:
            if dataset.target:
                self._add(model=fit_predictor(dataset, search.chosen, plan.settings, runner))
            return
        self.state = State.VALIDATING
        subsets = validation.search_folds(runner)
        if plan.method.confirmed_by_folds:
            confirmed = confirm(dataset, self.answer.selected, subsets, runner)
            if confirmed.selected != self.answer.selected:
                search.settle_on(np.flatnonzero(np.isin(dataset.features, confirmed.selected)), runner)
                self._present([*confirmed.notices, *notices], runner)
        fit = partial(fit_predictor, dataset, search.chosen, plan.settings)
        held_out, model = validation.held_out(runner.start(fit), runner)
        self._add(held_out=held_out, model=model)
        if plan.settings["evidence"]:
            self._add(evidence=validation.evidence(held_out, runner))

    def _present(self, notices: list[str], runner: TaskRunner) -> None:
        """Make the search's subset the result, with its rules and then its stand-ins."""
        result = self._conclude(self.token)
        self.result = replace(result, notices=(*result.notices, *notices))
        self._add(stand_ins=find_stand_ins(self.dataset, result.selected, runner))

    def _add(self, **findings: Any) -> None:
        self.result = replace(self.answer, **findings)

    def _conclude(self, token: CancellationToken) -> Result:
        search, dataset = self._search, self.dataset
        rules = answer_rules(dataset, self.plan, search.chosen, token) if dataset.target else None
        return Result(
            selected=tuple(dataset.features[index] for index in search.selected),
            search_score=search.steps[-1].best.score,
            metric=search.metric,
            penalty=search.penalty,
            evaluations=search.evaluations,
            history=search.history,
            rules=rules,
            notices=(
                *search_notices(dataset, self.plan.settings, search),
                *rule_notices(self.plan.settings, search.sample.target),
            ),
            remarks={dataset.features[search.candidates[index]]: word for index, word in search.report.remarks.items()},
        )
