"""The Results panel: one run in tabs, the list of runs, scoring and Export, and the Compare tab."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidgetItem, QTabWidget, QWidget

from subsetlab.data.table import Table
from subsetlab.reporting.run.summary import run_label
from subsetlab.runs.run import Run
from subsetlab_gui.compare.page import ComparePage
from subsetlab_gui.export.run_menu import run_export_menu
from subsetlab_gui.export.scoring import ScoreDialog
from subsetlab_gui.panels.results.features_tab import FeaturesTab
from subsetlab_gui.panels.results.search_tab import SearchTab
from subsetlab_gui.panels.results.summary_tab import SummaryTab
from subsetlab_gui.panels.results.validation_tab import ValidationTab
from subsetlab_gui.panels.rules.tab import RulesTab
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import (
    STRETCH,
    Frame,
    ShortLabel,
    add_action,
    button,
    column,
    label,
    menu_button,
    row,
    tooltip,
)
from subsetlab_gui.widgets.tables import horizontal_list

_INTRODUCTION = (
    "SubsetLab searches for the few columns that predict it, tests them on rows that the search never saw,\n"
    "and writes rules that you can read and export."
)


class RunItem(QListWidgetItem):
    def __init__(self, number: int, run: Run) -> None:
        super().__init__()
        self.number, self.run = number, run
        self.setToolTip(tooltip(_subject(run), "Right-click to run it again, or to remove it."))

    def refresh(self, open_table: Table | None) -> None:
        table = self.run.dataset.table
        is_open = open_table is not None and (table.name, table.source) == (open_table.name, open_table.source)
        parts = [f"{self.number}. {self.run.plan.method.name}", *([] if is_open else [table.name])]
        self.setText(" · ".join([*parts, *run_label(self.run)]))


def _subject(run: Run) -> str:
    return f"{run.dataset.target or 'no target'} in {run.dataset.table.name}"


class ResultsPanel(Frame):
    #: The Compare tab was opened or left.
    comparing = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__("card")
        self._session, self._runs_started = session, 0
        self.summary, self.search, self.features = SummaryTab(), SearchTab(), FeaturesTab(session)
        self.rules, self.validation = RulesTab(session), ValidationTab()
        self._tabs: dict[str, Tab] = {
            "Summary": self.summary,
            "Search": self.search,
            "Features": self.features,
            "Rules": self.rules,
            "Validation": self.validation,
        }
        self.tabs = QTabWidget()
        for title, tab in self._tabs.items():
            self.tabs.addTab(tab, title)
        self._empty, self.compare = _empty_page(), QWidget()
        #: Built when it is first wanted, so that it does not slow the window's start.
        self.compare_page: ComparePage | None = None
        self.tabs.addTab(self._empty, "Results")
        self.tabs.addTab(self.compare, "Compare")
        #: The run's tab that was last in front.
        self._front: Tab = self.summary
        self._has_run: bool | None = None
        self._subject = ShortLabel(look="muted")
        self._subject.setFixedSize(260, 28)
        self._subject.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.tabs.setCornerWidget(self._subject)

        self.runs = horizontal_list("Runs", 36)
        self.runs.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.again_action = add_action(self.runs, "Run again", self._run_again, "Ctrl+Shift+R")
        self.remove_action = add_action(self.runs, "Remove this run", self._remove_run, QKeySequence.StandardKey.Delete)
        self.remove_action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.tab_actions = [
            add_action(self, title, partial(self.tabs.setCurrentWidget, tab), f"Ctrl+{number}")
            for number, (title, tab) in enumerate(self._tabs.items(), 1)
        ]
        self.export_menu = run_export_menu(self, session, self._exportable_run)
        self.export_button = menu_button("Export", self.export_menu)
        self.score_action = add_action(self, "Score a &file…", self._score_file)
        self.score_button = button(
            "Score a file…", self._score_file, tip="Add a prediction to each row of another table."
        )
        footer = row(label("RUNS", "section"), (self.runs, 1), self.score_button, self.export_button, spacing=12)
        self._footer = Frame(layout=footer)
        self.setLayout(column((self.tabs, 1), self._footer, margin=12))

        self.runs.itemSelectionChanged.connect(self._show_current)
        self.tabs.currentChanged.connect(self._follow_tab)
        session.data.opened.connect(self._follow_table)
        session.runs.started.connect(lambda run: self._add_runs([run]))
        session.runs.replaced.connect(self._list_runs)
        session.runs.removed.connect(self._drop_run)
        session.runs.progressed.connect(self._follow)
        session.runs.edited.connect(self._follow)
        self._show_current()

    @property
    def current(self) -> Run | None:
        """The selected run. The list's current item will not do: Qt sets it when the list merely gets the focus."""
        return next((item.run for item in self.runs.selectedItems() if isinstance(item, RunItem)), None)

    def show_compare(self, path: Path | None = None) -> None:
        """With an experiment file, or the index of a folder of results, opened in it."""
        self.tabs.setCurrentWidget(self.compare)
        if path is not None and self.compare_page is not None:
            self.compare_page.open_file(path)

    def redraw(self) -> None:
        """After a change of theme."""
        for tab in self._tabs.values():
            tab.forget()
        if self.compare_page is not None:
            self.compare_page.views.refresh()
        self._show_current()

    def _is_complete(self, run: Run | None) -> bool:
        return run is not None and run.result is not None and run is not self._session.runs.active

    def _exportable_run(self) -> Run | None:
        """None behind the Compare tab, which has its own Export menu."""
        return (
            self.current if self._is_complete(self.current) and self.tabs.currentWidget() is not self.compare else None
        )

    def _score_file(self) -> None:
        if (run := self._exportable_run()) is not None:
            ScoreDialog(self, self._session, run).open()

    def _list_runs(self) -> None:
        self.runs.clear()
        self._runs_started = 0
        self._add_runs(self._session.runs.all)
        self.redraw()

    def _run_again(self) -> None:
        if (run := self.current) is not None:
            self._session.run_again(run)

    def _add_runs(self, runs: list[Run]) -> None:
        for run in runs:
            self._runs_started += 1
            self.runs.insertItem(0, RunItem(self._runs_started, run))
        self._label_runs(runs)
        self.runs.setCurrentRow(0)
        self._leave_compare()

    def _follow_table(self) -> None:
        """A run that is still going stays selected, since it is why Run is unavailable."""
        self._label_runs(self._session.runs.all)
        self.runs.setCurrentRow(-1 if self._session.runs.active is None else 0)
        self._leave_compare()

    def _leave_compare(self) -> None:
        self.tabs.setCurrentWidget(self._empty if self.current is None else self._front)

    def _follow_tab(self) -> None:
        front = self.tabs.currentWidget()
        if front is self.compare and self.compare_page is None:
            self.compare_page = ComparePage(self._session)
            self.compare.setLayout(column(self.compare_page))
            self._session.experiment.restore()
        elif isinstance(front, Tab):
            self._front = front
        self._footer.setHidden(front is self.compare)
        self.comparing.emit(front is self.compare)
        self._show_current()

    def _items(self) -> list[RunItem]:
        return [cast(RunItem, self.runs.item(index)) for index in range(self.runs.count())]

    def _label_runs(self, runs: list[Run]) -> None:
        for item in self._items():
            if item.run in runs:
                item.refresh(self._session.data.table)

    def _follow(self, run: Run) -> None:
        self._label_runs([run])
        self.again_action.setEnabled(self.current is not None and self._session.runs.active is None)
        if run is self.current:
            self._show_current()

    def _remove_run(self) -> None:
        if self.current is not None:
            self._session.runs.remove(self.current)

    def _drop_run(self, run: Run) -> None:
        self.runs.takeItem([item.run for item in self._items()].index(run))
        self.redraw()

    def _show_current(self) -> None:
        """Only the tab in front is drawn; the others catch up when they come forward."""
        run = self.current
        self._offer_tabs(run is not None)
        self.export_menu.refresh()
        self.export_button.setEnabled(self._is_complete(run))
        for each in (self.score_action, self.score_button):
            each.setEnabled(run is not None and self._exportable_run() is run and run.answer.rules is not None)
        self.again_action.setEnabled(run is not None and self._session.runs.active is None)
        self.remove_action.setEnabled(run is not None and run is not self._session.runs.active)
        for action in self.tab_actions:
            action.setEnabled(run is not None)
        shown = run if self.tabs.currentWidget() is self._front else None
        self._subject.setText("" if shown is None else _subject(shown))
        if shown is not None:
            self._front.present(shown)

    def _offer_tabs(self, has_run: bool) -> None:
        """With no run, one empty page stands in for all of a run's tabs."""
        if has_run == self._has_run:
            return
        self._has_run = has_run
        front = self.compare if self.tabs.currentWidget() is self.compare else self._front if has_run else self._empty
        with QSignalBlocker(self.tabs):
            for page in (*self._tabs.values(), self._empty):
                self.tabs.setTabVisible(self.tabs.indexOf(page), (page is self._empty) != has_run)
            self.tabs.setCurrentWidget(front)


def _empty_page() -> Frame:
    title = label("Check the column to predict, then press Run", "headline", wrap=True)
    text = label(_INTRODUCTION, "muted", wrap=True)
    for each in (title, text):
        each.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return Frame(layout=column(STRETCH, title, text, STRETCH))
