"""The open table, the user's choices about it, and the test file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from subsetlab.data.dataset import Dataset
from subsetlab.data.opening import Pasted
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.evaluation.splitters.separate_file import open_test_file
from subsetlab.findings import Change, Finding, FixableInputError
from subsetlab.io.origin import ReadOptions
from subsetlab.roles import SINGLE_ROLES, Kind, Role
from subsetlab_gui.state.opening import Opening
from subsetlab_gui.state.workers import Workers

#: A recipe with its data set, or with the reason why there is none.
Assembly = tuple[Recipe, Dataset | BaseException]


class DataState(QObject):
    opened = Signal()
    #: A file could not be opened.
    refused = Signal()
    #: Carries the `Opening` that has begun, or None when it has ended.
    opening_changed = Signal(object)
    #: The table, target, roles or test file changed, or an opening began or ended.
    changed = Signal()

    def __init__(self, parent: QObject, workers: Workers) -> None:
        super().__init__(parent)
        self._workers = workers
        #: The open table with the user's choices about it.
        self.recipe: Recipe | None = None
        #: None, with the reason in `problem`, if the target and roles do not make a usable data set.
        self.dataset: Dataset | None = None
        self.problem: Finding | None = None
        #: A second table, whose rows give the held-out score. An order column excludes it.
        self.test: Table | None = None
        #: The reading that is under way, the one that gave the open table, and the last that failed.
        self.opening: Opening | None = None
        self.last_opened: Opening | None = None
        self.last_refused: Opening | None = None

        # Requests are numbered, because an older one may finish after a newer one.
        self._role_requests = 0
        self._new_kinds: dict[str, Kind] = {}
        self._applying_roles = False
        self._reading_test: Callable[[], Table] | None = None

    @property
    def table(self) -> Table | None:
        return self.recipe.table if self.recipe else None

    @property
    def target(self) -> str | None:
        return self.recipe.target if self.recipe else None

    @property
    def roles(self) -> Mapping[str, Role]:
        return self.recipe.roles if self.recipe else {}

    @property
    def order_column(self) -> str | None:
        return next((name for name, role in self.roles.items() if role is Role.ORDER), None)

    @property
    def ready(self) -> bool:
        return self.dataset is not None and not (self.opening or self._applying_roles or self._reading_test)

    def open(self, source: Path | Pasted, target: str | None = None, options: ReadOptions | None = None) -> None:
        """If the file cannot be read, the open table stays open."""
        opening = Opening(source, options or ReadOptions(), previewed=options is not None)
        self._open(opening, lambda table: Recipe(table, target))

    def reopen(self, options: ReadOptions) -> None:
        """Read the open table's file another way. The choices about columns that are still there are kept."""
        if self.recipe is not None and self.last_opened is not None and options != self.last_opened.options:
            self._open(Opening(self.last_opened.source, options, previewed=True), self.recipe.moved_to)

    def cancel_opening(self) -> None:
        if self.opening is not None:
            self.opening.token.stop()
            self._set_opening(None)

    def set_target(self, name: str) -> None:
        self.apply(Change(target=name))

    def set_role(self, names: Iterable[str], role: Role | None) -> None:
        """None leaves the columns to the automatic check again."""
        chosen = [name for name in names if name != self.target]
        self.apply(Change(roles=dict.fromkeys(chosen[:1] if role in SINGLE_ROLES else chosen, role)))

    def apply(self, change: Change) -> None:
        if self.recipe is not None:
            self._new_kinds |= change.kinds  # left to the worker, since it copies the table
            self.recipe = self.recipe.changed(replace(change, kinds={}))
            if self.order_column is not None:
                self.test = self._reading_test = None
            self._reassemble(self.recipe)

    def open_test(self, path: str) -> None:
        """Any later choice of table or test rows takes its place, even if the file is still being read."""

        def finish(outcome: Table | BaseException) -> None:
            if self._reading_test is read:
                self._reading_test = None
                self.set_test(outcome) if isinstance(outcome, Table) else self._workers.failed.emit(outcome)
                self.changed.emit()

        if self.table is not None:
            self._reading_test = read = partial(open_test_file, path, self.table)
            self._workers.start(read, finish, finish, f"Opening {Path(path).name}…")
            self.changed.emit()

    def set_test(self, test: Table | None) -> None:
        """None holds out folds. Either way, the rows are no longer split by an order column."""
        if self.order_column is not None:
            self.set_role([self.order_column], None)
        self.test, self._reading_test = test, None
        self.changed.emit()

    def restore(self, assembly: Assembly | None, test: Table | None) -> None:
        self.cancel_opening()
        self.last_opened, self.test, self._reading_test = None, test, None
        self._role_requests += 1
        if assembly is not None:
            self._adopt(self._role_requests, assembly)
        self.opened.emit()

    def _open(self, opening: Opening, make_recipe: Callable[[Table], Recipe]) -> None:
        def finish(outcome: Assembly | BaseException) -> None:
            if opening is not self.opening:
                return
            if isinstance(outcome, BaseException):
                self._set_opening(None)
                self._workers.failed.emit(outcome)
                self.last_refused = opening
                self.refused.emit()
                return
            self._role_requests += 1
            self.last_opened, self.test, self._reading_test = opening, None, None
            self._adopt(self._role_requests, outcome)
            self._set_opening(None)
            self.opened.emit()

        self.cancel_opening()
        self._workers.start(lambda: assemble(make_recipe(opening.read())), finish, finish)
        self._set_opening(opening)

    def _set_opening(self, opening: Opening | None) -> None:
        self.opening = opening
        self.opening_changed.emit(opening)
        self.changed.emit()

    def _reassemble(self, recipe: Recipe) -> None:
        self._role_requests += 1
        self._applying_roles = True
        adopt, retyping = partial(self._adopt, self._role_requests), Change(kinds=dict(self._new_kinds))

        def refuse(error: BaseException) -> None:
            self._workers.failed.emit(error)
            adopt((recipe, error) if not retyping.kinds else None)

        self._workers.start(lambda: assemble(recipe.changed(retyping)), adopt, refuse)
        self.changed.emit()

    def _adopt(self, request: int, assembly: Assembly | None) -> None:
        """None says that the new types were refused, so the other changes go ahead without them."""
        if request != self._role_requests:
            return
        self._applying_roles, self._new_kinds = False, {}
        if assembly is None:
            self.apply(Change())
            return
        self.recipe, outcome = assembly
        if isinstance(outcome, Dataset):
            self.dataset, self.problem, self.recipe = outcome, None, Recipe.of(outcome)
        else:
            changes = outcome.changes if isinstance(outcome, FixableInputError) else ()
            self.dataset, self.problem = None, Finding(str(outcome), changes)
        self.changed.emit()


def assemble(recipe: Recipe) -> Assembly:
    """The user can fix an unusable choice in the panel, so its error is returned, not raised."""
    try:
        return recipe, recipe.build()
    except InputError as error:
        return recipe, error
