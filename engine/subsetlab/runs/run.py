"""A whole run: search all rows for the answer, learn its rules, then validate."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from enum import Enum

from subsetlab.control import Control, Crew, Stopped, available_threads
from subsetlab.data.dataset import Dataset
from subsetlab.errors import InputError
from subsetlab.rules.model import RuleSet
from subsetlab.runs.plan import Plan
from subsetlab.runs.result import History, Result
from subsetlab.runs.rule_learning import answer_rules
from subsetlab.runs.search import Search
from subsetlab.runs.validation import Fold, make_folds, validate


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


def thread_pool(threads: int | None) -> ThreadPoolExecutor | nullcontext[None]:
    """A pool for a `Crew`, or none if one thread is asked for. None asks for every core."""
    count = available_threads() if threads is None else threads
    if count < 1:
        raise InputError(f"The number of threads must be at least 1, not {threads}.")
    return ThreadPoolExecutor(count, thread_name_prefix="subsetlab") if count > 1 else nullcontext()


class Run:
    """One thread calls `execute`. Any other may use `control`, and read the state, progress, history and result."""

    def __init__(self, dataset: Dataset, plan: Plan, threads: int | None = None) -> None:
        self.dataset, self.plan = dataset, plan
        self.control = Control()
        self.state = State.WAITING
        #: Set as soon as the subset is known, and again when its held-out score is.
        self.result: Result | None = None
        self._threads = threads
        self._search = Search(dataset, plan)
        self._folds: list[Fold] = []
        self._started: float | None = None
        self._ended: float | None = None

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
    def balanced(self) -> bool:
        return self._search.balanced

    @property
    def validates(self) -> bool:
        return bool(self.dataset.target and self.plan.settings["folds"])

    @property
    def step_count(self) -> int:
        return len(self._search.steps)

    @property
    def history(self) -> History:
        return self._search.history if self.result is None else self.result.history

    @property
    def progress(self) -> float:
        """The share of the work that is done."""
        if self.state is State.FINISHED:
            return 1.0
        folds = len(self._folds) or self.plan.settings["folds"] * self.validates
        return (self._search.progress + sum(fold.progress for fold in self._folds)) / (1 + folds)

    @property
    def seconds(self) -> float:
        """Time spent working, pauses aside."""
        return 0.0 if self._started is None else (self._ended or self.control.clock()) - self._started

    @property
    def seconds_left(self) -> float | None:
        progress = self.progress
        return self.seconds * (1 - progress) / progress if progress > 0.01 else None

    def execute(self) -> Result | None:
        """After a stop, the result is the best subset so far with no held-out score, or None if there was none yet."""
        self._started, ending = self.control.clock(), State.FAILED
        try:
            with thread_pool(self._threads) as pool:
                self._work(Crew(self.control, pool))
            ending = State.FINISHED
        except Stopped:
            if self._search.steps:
                result = self.result or self._conclude(Control())
                note = "The run was stopped, so this is the best subset so far and it has no held-out score."
                self.result = replace(result, notices=(*result.notices, note))
            ending = State.STOPPED
        finally:
            self._ended, self.state = self.control.clock(), ending
        return self.result

    def _work(self, crew: Crew) -> None:
        self.state = State.SEARCHING
        self._search.run(crew)
        self.result = self._conclude(self.control)
        if self.validates:
            self.state = State.VALIDATING
            self._folds = make_folds(self.dataset, self.plan)
            self.result = replace(self.result, held_out=validate(self.dataset, self.plan, self._folds, crew))

    def _conclude(self, control: Control) -> Result:
        search, dataset = self._search, self.dataset
        rules = answer_rules(dataset, self.plan, search.chosen, search.balanced, control) if dataset.target else None
        return Result(
            selected=tuple(dataset.features[place] for place in search.selected),
            class_count=len(dataset.classes),
            search_score=search.steps[-1].best.score,
            balanced=search.balanced,
            penalty=search.penalty,
            evaluations=search.evaluations,
            history=self.history,
            rules=rules,
            notices=tuple(self._notices()),
        )

    def _notices(self) -> list[str]:
        search, settings, notices = self._search, self.plan.settings, list(self._search.report.notices)
        rows, columns = len(self.dataset.sample.rows), len(self.dataset.features)
        if len(search.candidates) < columns:
            ranker = {"forest": "forest importance", "fisher": "Fisher score"}[settings["ranker"]]
            ranker = ranker if self.dataset.target else "variance"
            notices.append(f"Screening by {ranker} left {len(search.candidates):,} of {columns:,} columns to search.")
        if search.rows_searched < rows:
            notices.append(f"The search used a stratified sample of {search.rows_searched:,} of the {rows:,} rows.")
        if search.rows_scored < search.rows_searched:
            notices.append(f"Subsets were scored on a stratified sample of {search.rows_scored:,} rows.")
        if search.cut_short:
            notices.append("The search ended when its budget was spent.")
        if settings["max_seconds"]:
            notices.append("With a limit on time, the same seed may give another result.")
        if self.dataset.target and 0 < settings["judge_rows"] < rows:
            notices.append(
                f"The judge and the rules learned from stratified samples of {settings['judge_rows']:,} rows."
            )
        if search.balanced and settings["metric"] == "auto":
            notices.append("The classes are uneven, so the search and the judge count every class equally.")
        return notices
