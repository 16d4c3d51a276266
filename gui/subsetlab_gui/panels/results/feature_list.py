"""Every input column with its evidence, and a tick for those in the subset."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from subsetlab.reporting.run.tables import COLUMN_HEADINGS, column_row
from subsetlab.reporting.sheets import shown
from subsetlab.runs.run import Run
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import tooltip
from subsetlab_gui.widgets.tables import COLOUR, DISPLAY, TOOLTIP, Index, TableModel

_MEANINGS = (
    "Tick or untick a column to use your own subset.",
    "How many repeats of the search chose the column.",
    "How far the held-out score falls without the column, in the folds that chose it, ± its 95% margin.",
    "A stand-in is a column outside the subset that holds nearly the same information.",
)


class FeatureModel(TableModel):
    #: The user has changed the ticks.
    ticked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.ticks: set[str] = set()
        self.run: Run | None = None
        self._others: list[tuple[str, set[str]]] = []
        self._fixed: set[str] = set()

    def show_run(self, run: Run, others: Sequence[Run]) -> None:
        found, features = run.found or run.answer, run.dataset.features
        listed = [
            *found.ranked,
            *(name for other in others for name in other.answer.selected),
            *(found.stability or ()),
            *(found.evidence.ranking if found.evidence else ()),
            *features,
        ]
        known = set(features)
        names = [name for name in dict.fromkeys(listed) if name in known]
        reshaped = names != self.names or len(others) != len(self._others)
        if reshaped:
            self.beginResetModel()
        self.run, self.names, self.ticks = run, names, set(run.answer.selected)
        self._others = [(other.plan.method.name, set(other.answer.selected)) for other in others]
        self._fixed = {features[index] for index in run.dataset.required.nonzero()[0]}
        self.extent = len(names), len(COLUMN_HEADINGS) + len(others)
        self.endResetModel() if reshaped else self.announce_cells()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        other = section - len(COLUMN_HEADINGS)
        if orientation == Qt.Orientation.Horizontal and role == DISPLAY:
            return COLUMN_HEADINGS[section] if other < 0 else self._others[other][0][:6]
        if orientation == Qt.Orientation.Horizontal and role == TOOLTIP:
            return tooltip(_MEANINGS[section] if other < 0 else f"Chosen by {self._others[other][0]}")
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags, name = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable, self.names[index.row()]
        free = self.run is not None and self.run.state.ended and name not in self._fixed and self.ticks != {name}
        return flags | Qt.ItemFlag.ItemIsUserCheckable if free and index.column() == 0 else flags

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        name, other = self.names[index.row()], index.column() - len(COLUMN_HEADINGS)
        if role == Qt.ItemDataRole.CheckStateRole and index.column() == 0:
            return Qt.CheckState.Checked if name in self.ticks else Qt.CheckState.Unchecked
        if role == COLOUR:
            own = theme.colours().text if name in self.ticks else theme.colours().muted
            return QColor(own if other < 0 else theme.colours().of_class(other + 1))
        if role not in (DISPLAY, TOOLTIP) or self.run is None:
            return None
        if other >= 0:
            return "●" if name in self._others[other][1] and role == DISPLAY else None
        # Folds and losses belong to the search; stand-ins belong to the subset that is ticked.
        source = self.run.answer if index.column() == 3 else self.run.found or self.run.answer
        text = shown(column_row(source, name)[index.column()])
        return text if role == DISPLAY else tooltip(text) if text else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.ticks ^= {self.names[index.row()]}
        self.dataChanged.emit(index, index)
        self.ticked.emit()
        return True
