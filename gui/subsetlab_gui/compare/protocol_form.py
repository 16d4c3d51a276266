"""How the methods are run and tested."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from subsetlab.errors import InputError
from subsetlab.experiments.design import BUDGETS, NUMBERS, PROTOCOL, TRAINING, Experiment, as_list
from subsetlab.methods import DEFAULT_METHOD
from subsetlab.models import MODELS
from subsetlab.reporting.experiment.conclusion import WARNINGS
from subsetlab.runs.plan import parameters_of
from subsetlab_gui.compare.choices import ManyChoices
from subsetlab_gui.compare.sweep_dialog import typed_values
from subsetlab_gui.widgets.basic import label
from subsetlab_gui.widgets.forms import ComboBox, FormLayout, NumberBox

_BUDGET_HELP = (
    "A fair comparison gives each search the same budget. Population searches then run until it is spent, without "
    "polishing or pruning; other methods stop at it. Several values make a sweep."
)
_SCHEDULER_HELP = "The address of a Dask scheduler on a network that you trust, such as tcp://10.0.0.5:8786."


class ProtocolForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._form = FormLayout(self)
        self.protocol, self.warning = ComboBox(PROTOCOL.label, PROTOCOL.options), label(look="problem", wrap=True)
        self._form.add_field(PROTOCOL.label, self.protocol, PROTOCOL.help)
        self._form.addRow(self.warning)
        self.models = ManyChoices({key: model.name for key, model in MODELS.items()})
        self.models.setPlaceholderText("Tick one")
        self._form.add_field("Models", self.models, "They test each subset. The first one ticked gives the main score.")
        self.numbers = {parameter.key: NumberBox(parameter) for parameter in NUMBERS}
        for parameter in NUMBERS:
            self._form.add_field(parameter.label, self.numbers[parameter.key], parameter.help)
            self.numbers[parameter.key].valueChanged.connect(self.changed)
        self.budgets = {key: QLineEdit(placeholderText="no limit") for key in BUDGETS}
        for title, field in zip(("Evaluations per search", "Seconds per search"), self.budgets.values(), strict=True):
            self._form.add_field(title, field, _BUDGET_HELP)
            field.textChanged.connect(self.changed)
        self.scheduler = QLineEdit(placeholderText="none: this computer")
        self._form.add_field("Dask scheduler", self.scheduler, _SCHEDULER_HELP)
        self.protocol.currentIndexChanged.connect(self.changed)
        self.models.changed.connect(self.changed)
        self.changed.connect(self._show_relevant)

    def values(self) -> dict[str, Any]:
        """As the fields of an `Experiment`, with the budgets for its settings."""
        if not self.models.chosen and self.protocol.currentData() != TRAINING:
            raise InputError("Tick at least one model.")
        known = parameters_of(DEFAULT_METHOD)
        budgets = {key: typed_values(known[key], field.text()) for key, field in self.budgets.items()}
        return {
            "protocol": self.protocol.currentData(),
            "models": tuple(self.models.chosen) or Experiment.models,
            **{each.key: each.parse(self.numbers[each.key].value()) for each in NUMBERS},
            "settings": {key: values if len(values) > 1 else values[0] for key, values in budgets.items() if values},
        }

    def fill(self, experiment: Experiment) -> None:
        self.protocol.choose(experiment.protocol)
        self.models.choose(experiment.models)
        for key, box in self.numbers.items():
            box.setValue(getattr(experiment, key))
        for key, field in self.budgets.items():
            field.setText(", ".join(map(str, as_list(experiment.settings.get(key, [])))))

    def _show_relevant(self) -> None:
        protocol = self.protocol.currentData()
        self.warning.setText(WARNINGS.get(protocol, ""))
        self._form.setRowVisible(self.warning, protocol in WARNINGS)
        for field in (self.models, self.numbers["folds"]):
            self._form.setRowVisible(field, protocol != TRAINING)
        self._form.setRowVisible(self.numbers["judge_neighbours"], protocol != TRAINING and "knn" in self.models.chosen)
