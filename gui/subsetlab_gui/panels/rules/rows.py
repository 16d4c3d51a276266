"""The rows behind a rule."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from subsetlab.arrays import Ints
from subsetlab.data.checks.unusable import ID
from subsetlab.data.dataset import Dataset
from subsetlab.phrases import counted
from subsetlab.rules.classes import ClassRules
from subsetlab.rules.model import RuleSet
from subsetlab.rules.sugeno.model import NumberRules
from subsetlab.rules.wording import signed
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import STRETCH, column, label, row
from subsetlab_gui.widgets.tables import Index, TableModel, TableView


def cell_text(dataset: Dataset, name: str, table_row: int) -> str:
    table = dataset.table
    value = table.values[position := table.find(name), table_row]
    return "" if np.isnan(value) else table.spell(position, value)


def target_text(dataset: Dataset, position: int) -> str:
    """The class or the number at a position in the data set's sample."""
    sample = dataset.sample
    return (
        dataset.classes[sample.labels[position]] if dataset.classes else signed(float(sample.target.values[position]))
    )


class RowsModel(TableModel):
    """The row's number, its target, for a number the rules' prediction, and then the named columns."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._dataset: Dataset | None = None
        self._names: list[str] = []
        self._predicted: Callable[[int], str] | None = None
        #: Indices into the data set's sample.
        self.indices: Ints = np.arange(0)

    def show_rows(
        self, dataset: Dataset, indices: Ints, names: list[str], predicted: Callable[[int], str] | None = None
    ) -> None:
        """`predicted` spells the prediction for one of the rows shown."""
        self.beginResetModel()
        self._dataset, self.indices, self._predicted = dataset, indices, predicted
        self._names = ["row", dataset.target, *["predicted"] * bool(predicted), *names]
        self.extent = len(indices), len(self._names)
        self.endResetModel()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        wanted = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self._names[section] if wanted else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self._dataset is None:
            return None
        sample, position = self._dataset.sample, self.indices[index.row()]
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 1 and self._dataset.classes:
            return QColor(theme.colours().of_class(sample.labels[position]))
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if index.column() == 0:
            return f"{sample.rows[position] + 1:,}"
        if index.column() == 1:
            return target_text(self._dataset, position)
        if index.column() == 2 and self._predicted:
            return self._predicted(index.row())
        return cell_text(self._dataset, self._names[index.column()], sample.rows[position])


class RowsPage(QWidget):
    #: Carries a row of the table that the user wants to try.
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[RuleSet, Dataset] | None = None
        self.rule = QComboBox()
        self.rule.setAccessibleName("Rule")
        self.rule.setMinimumWidth(110)
        self.exceptions = QCheckBox("Only where it is wrong")
        self.count = label(look="muted")
        self.model = RowsModel(self)
        self.table = TableView("Rows behind the rule", self.model)
        self.table.horizontalHeader().setResizeContentsPrecision(30)
        hint = label("Double-click a row to see why it gets its prediction.", "small")
        controls = row(self.rule, self.exceptions, STRETCH, self.count, spacing=12)
        self.setLayout(column(controls, (self.table, 1), hint, margin=(0, 8, 0, 0)))
        self.rule.activated.connect(self._fill)
        self.exceptions.toggled.connect(self._fill)
        self.table.activated.connect(self._pick)

    def show_rules(self, rules: RuleSet, dataset: Dataset) -> None:
        self._shown, index = (rules, dataset), self.rule.currentData()
        self.exceptions.setVisible(isinstance(rules, ClassRules))
        self.rule.clear()
        for each in rules.indexed:
            self.rule.addItem(rules.name(each), each)
        self.choose(index)

    def choose(self, index: int | None) -> None:
        self.rule.setCurrentIndex(next((found for each in (index, 0) if (found := self.rule.findData(each)) >= 0), 0))
        self._fill()

    def _fill(self) -> None:
        if self._shown is None:
            return
        (rules, dataset), index = self._shown, self.rule.currentData()
        rule, sample = rules.indexed[index], dataset.sample
        covered = rules.covered(dataset.table, sample.rows, index)
        ids = [name for name, reason in dataset.set_aside.items() if reason.startswith(ID)]
        names = list(dict.fromkeys([*ids[:1], *(condition.column for condition in rule.conditions), *rules.columns]))
        count = counted(int(covered.sum()), "row")
        if isinstance(rules, ClassRules):
            wrong = covered & (sample.labels != rules.classes.index(rules.indexed[index].label))
            self.count.setText(f"{count}, {wrong.sum():,} wrong")
            self.model.show_rows(dataset, np.flatnonzero(wrong if self.exceptions.isChecked() else covered), names)
        elif isinstance(rules, NumberRules):
            values, mean = rules.outputs(dataset.table, sample.rows[covered]), rules.indexed[index].mean
            count += "" if rule.conditions else " that no rule covers"
            self.count.setText(count if mean is None else f"{count}, average {rules.show(mean)}")
            self.model.show_rows(dataset, np.flatnonzero(covered), names, lambda line: rules.show(values[line]))
        for position in range(min(self.model.columnCount(), 30)):
            width = max(self.table.sizeHintForColumn(position), self.table.horizontalHeader().sectionSizeHint(position))
            self.table.setColumnWidth(position, min(width + 10, 200))

    def _pick(self, index: QModelIndex) -> None:
        if self._shown is not None:
            self.picked.emit(int(self._shown[1].sample.rows[self.model.indices[index.row()]]))
