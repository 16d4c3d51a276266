"""How the methods are run and judged."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from subsetlab.errors import InputError
from subsetlab.experiments.design import BUDGETS, NUMBERS, PROTOCOL, TRAINING, Experiment, as_list
from subsetlab.methods import DEFAULT_METHOD
from subsetlab.models import MODELS
from subsetlab.reporting.experiment.conclusion import WARNINGS
from subsetlab.runs.plan import parameters_of
from subsetlab_gui.compare.choices import ManyChoices
from subsetlab_gui.compare.sweep_dialog import typed_values
from subsetlab_gui.widgets.basic import label, tooltip
from subsetlab_gui.widgets.forms import NumberBox

_BUDGET_HELP = (
    "A fair race gives each search the same budget. Population searches then run until it is spent, without "
    "polishing or pruning; other methods stop at it. Several values make a sweep."
)
_SCHEDULER_HELP = "The address of a Dask scheduler on a network that you trust, such as tcp://10.0.0.5:8786."


class ProtocolForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(5)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.protocol, self.warning = QComboBox(), label(look="problem", wrap=True)
        for value, words in PROTOCOL.options.items():
            self.protocol.addItem(words, value)
        self._add(PROTOCOL.label, self.protocol, PROTOCOL.help)
        self._form.addRow(self.warning)
        self.judges = ManyChoices({key: judge.name for key, judge in MODELS.items()})
        self.judges.setPlaceholderText("Tick one")
        self._add("Judges", self.judges, "The classifiers that test each subset. The first ticked is the headline.")
        self.numbers = {parameter.key: NumberBox(parameter) for parameter in NUMBERS}
        for parameter in NUMBERS:
            self._add(parameter.label, self.numbers[parameter.key], parameter.help)
            self.numbers[parameter.key].valueChanged.connect(self.changed)
        self.budgets = {key: QLineEdit(placeholderText="no limit") for key in BUDGETS}
        for title, field in zip(("Evaluations a search", "Seconds a search"), self.budgets.values(), strict=True):
            self._add(title, field, _BUDGET_HELP)
            field.textChanged.connect(self.changed)
        self.scheduler = QLineEdit(placeholderText="none: this computer")
        self._add("Dask scheduler", self.scheduler, _SCHEDULER_HELP)
        self.protocol.currentIndexChanged.connect(self.changed)
        self.judges.changed.connect(self.changed)
        self.changed.connect(self._show_relevant)

    def values(self) -> dict[str, Any]:
        """As the fields of an `Experiment`, with the budgets for its settings."""
        if not self.judges.chosen and self.protocol.currentData() != TRAINING:
            raise InputError("Tick at least one judge.")
        known = parameters_of(DEFAULT_METHOD)
        budgets = {key: typed_values(known[key], field.text()) for key, field in self.budgets.items()}
        return {
            "protocol": self.protocol.currentData(),
            "models": tuple(self.judges.chosen) or Experiment.models,
            **{each.key: each.parse(self.numbers[each.key].value()) for each in NUMBERS},
            "settings": {key: values if len(values) > 1 else values[0] for key, values in budgets.items() if values},
        }

    def fill(self, experiment: Experiment) -> None:
        self.protocol.setCurrentIndex(self.protocol.findData(experiment.protocol))
        self.judges.choose(experiment.models)
        for key, box in self.numbers.items():
            box.setValue(getattr(experiment, key))
        for key, field in self.budgets.items():
            field.setText(", ".join(map(str, as_list(experiment.settings.get(key, [])))))

    def _add(self, title: str, field: QWidget, explanation: str) -> None:
        name = label(title)
        for widget in (name, field):
            widget.setToolTip(tooltip(explanation))
        field.setAccessibleName(title)
        field.setMinimumWidth(60)
        self._form.addRow(name, field)

    def _show_relevant(self) -> None:
        protocol = self.protocol.currentData()
        self.warning.setText(WARNINGS.get(protocol, ""))
        self._form.setRowVisible(self.warning, protocol in WARNINGS)
        for field in (self.judges, self.numbers["folds"]):
            self._form.setRowVisible(field, protocol != TRAINING)
        self._form.setRowVisible(self.numbers["judge_neighbours"], protocol != TRAINING and "knn" in self.judges.chosen)
