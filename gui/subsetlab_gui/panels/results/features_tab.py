"""The columns one by one, the score against their number, and subsets picked by hand."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QHeaderView, QMenu

from subsetlab.reporting.run.summary import agreement, explanation, overlap, run_label
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run
from subsetlab_gui.panels.results.feature_list import FeatureModel
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.plots.features import FeatureFigure
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, Frame, button, column, label, menu_button, row
from subsetlab_gui.widgets.tables import TableView

_ADVICE = "Tick columns, or click a point on the curve, to use your own subset."
_ADVICE_WITHOUT_CURVE = "Tick columns to use your own subset."


class FeaturesTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._run: Run | None = None
        self._overlaid: list[Run] = []
        session.runs.edited.connect(self.forget)  # so that the ticks of a refused pick are put back
        self.caption = label(wrap=True)
        self.back = button("Back to the search's subset", self._go_back, "link")
        self.overlay_menu = QMenu(self)
        self.overlay = menu_button("Overlay runs", self.overlay_menu, "Show other runs on this table beside this one.")
        self.overlay_menu.aboutToShow.connect(self._offer_runs)

        self.model, self.figure = FeatureModel(), FeatureFigure()
        self.table = TableView("Columns and their evidence", self.model)
        self.model.ticked.connect(lambda: self.pick(self.model.ticks))
        self.table.selectionModel().currentRowChanged.connect(self._show_column)
        self._body = Frame(layout=row((self.table, 4), (self.figure, 3), spacing=14))
        heading = row((self.caption, 1), self.back, self.overlay, spacing=14)
        self.setLayout(column(heading, (self._body, 1000), STRETCH, spacing=10, margin=(4, 10, 0, 0)))

    def forget(self) -> None:
        super().forget()
        self._overlaid = [run for run in self._overlaid if run in self._session.runs.all]

    def show_outcome(self, run: Run) -> None:
        self._run, result = run, run.result
        for part in (self._body, self.overlay):
            part.setVisible(result is not None)
        self.back.setVisible(result is not None and result.picked)
        if result is None:
            self.caption.setText("The columns appear here once a search has chosen them.")
            return
        found, others = run.found or result, [other for other in self._comparable(run) if other in self._overlaid]
        if result.picked:
            sentences = [explanation(run.dataset, result)]
        else:
            sentences = agreement(run.dataset, result.held_out) if result.held_out else []
            sentences += [_ADVICE if result.evidence else _ADVICE_WITHOUT_CURVE] * (run.state.ended and not others)
        self.caption.setText(" ".join([*sentences, *overlap([result, *(other.answer for other in others)])]))
        self.model.show_run(run, others)
        header, modes = self.table.horizontalHeader(), QHeaderView.ResizeMode
        for index in range(self.model.columnCount()):
            header.setSectionResizeMode(index, modes.Stretch if index in (0, 3) else modes.Fixed)
            self.table.setColumnWidth(index, 114 if index == 2 else 54)
            self.table.setColumnHidden(index, index in (1, 2) and not run.validates)
        self.figure.prepare(with_curve=run.validates)
        self.figure.sizes.show_curves(found, [other.found or other.answer for other in others])
        self.figure.sizes.choose = partial(self._pick_size, found)
        self._show_column()

    def pick(self, names: Iterable[str]) -> None:
        if self._run is not None:
            self._session.runs.pick(self._run, names)

    def _pick_size(self, found: Result, x: float, y: float) -> None:
        if found.evidence is not None:
            size = min((point.size for point in found.evidence.curve), key=lambda size: abs(size - x))
            self.pick(found.evidence.ranking[:size])

    def _go_back(self) -> None:
        if self._run is not None and self._run.found is not None:
            self.pick(self._run.found.selected)

    def _show_column(self) -> None:
        """Uses the model's run, because a change of focus can call this while the tab is switching runs."""
        if self.model.run is not None and self.model.names:
            name, dataset = self.model.names[max(self.table.currentIndex().row(), 0)], self.model.run.dataset
            self.figure.column.show_column(dataset, name)

    def _comparable(self, run: Run) -> list[Run]:
        return [
            other
            for other in self._session.runs.all
            if other is not run and other.result is not None and other.state.ended
            and (other.dataset.table.name, other.dataset.target) == (run.dataset.table.name, run.dataset.target)
            and other.dataset.task == run.dataset.task
        ]  # fmt: skip

    def _offer_runs(self) -> None:
        self.overlay_menu.clear()
        for other in self._comparable(self._run) if self._run else []:
            action = self.overlay_menu.addAction(" · ".join([other.plan.method.name, *run_label(other)]))
            action.setCheckable(True)
            action.setChecked(other in self._overlaid)
            action.toggled.connect(partial(self._overlay, other))
        if self.overlay_menu.isEmpty():
            self.overlay_menu.addAction("First run another method or seed on this table").setEnabled(False)

    def _overlay(self, other: Run, wanted: bool) -> None:
        self._overlaid = [run for run in self._overlaid if run is not other] + [other] * wanted
        if self._run is not None:
            self.show_outcome(self._run)
