"""A form generated from the settings' declarations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from subsetlab.parameters import Choice, Number, Parameter, Settings, Switch
from subsetlab.runs.plan import sections
from subsetlab_gui.widgets.basic import label, tooltip


class NumberBox(QDoubleSpinBox):
    """One step below its range stands for the declared word, such as "auto"."""

    def __init__(self, parameter: Number) -> None:
        super().__init__()
        self._parameter = parameter
        self.setDecimals(0 if parameter.whole else 6)
        self.setSingleStep(parameter.step)
        self.setRange(parameter.low - (parameter.step if parameter.unset else 0), parameter.high)
        self.setSpecialValueText(parameter.unset or "")
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)

    def setting(self) -> float | None:
        return None if self.value() < self._parameter.low else self.value()

    def show_setting(self, value: float | None) -> None:
        self.setValue(self.minimum() if value is None else value)

    def textFromValue(self, value: float) -> str:
        if value < self._parameter.low:
            return self.specialValueText()
        return f"{value:.6f}".rstrip("0").rstrip(".").replace(".", self.locale().decimalPoint())

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """Lets a number be typed straight over the word."""
        word = self.specialValueText()
        if word and text != word and word in text:
            text = text.replace(word, "")
            position = len(text)
        return super().validate(text, position)


@dataclass(frozen=True)
class Field:
    parameter: Parameter
    widget: QWidget
    read: Callable[[], Any]
    write: Callable[[Any], object]


class SettingsForm(QWidget):
    edited = Signal()

    def __init__(self, method_id: str) -> None:
        super().__init__()
        self.fields: dict[str, Field] = {}
        self._advanced = False
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 6, 0)
        self._form.setVerticalSpacing(5)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, parameters in sections(method_id).items():
            heading = label(title.upper(), "section")
            heading.setContentsMargins(0, 8 if self.fields else 0, 0, 0)
            self._form.addRow(heading)
            for parameter in parameters:
                self._add(parameter)
        self.edited.connect(self._show_relevant)
        self._show_relevant()

    def values(self) -> dict[str, Any]:
        return {key: field.read() for key, field in self.fields.items()}

    def fill(self, settings: Settings) -> None:
        for key, field in self.fields.items():
            field.write(settings[key])

    def show_advanced(self, shown: bool) -> None:
        self._advanced = shown
        self._show_relevant()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the form must not change the settings that pass under the pointer."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _add(self, parameter: Parameter) -> None:
        self.fields[parameter.key] = field = self._make_field(parameter)
        name = label(parameter.label)
        for widget in (name, field.widget):
            widget.setToolTip(tooltip(parameter.help, f"On the command line: --set {parameter.key}=…"))
        field.widget.setAccessibleName(parameter.label)
        field.widget.setMinimumWidth(60)
        field.widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        field.widget.installEventFilter(self)
        self._form.addRow(name, field.widget)

    def _make_field(self, parameter: Parameter) -> Field:
        if isinstance(parameter, Number):
            number = NumberBox(parameter)
            field, changed = Field(parameter, number, number.setting, number.show_setting), number.valueChanged
        elif isinstance(parameter, Choice):
            choice = QComboBox()
            for value, words in parameter.options.items():
                choice.addItem(words, value)
            field = Field(
                parameter, choice, choice.currentData, lambda value: choice.setCurrentIndex(choice.findData(value))
            )
            changed = choice.currentIndexChanged
        elif isinstance(parameter, Switch):
            switch = QCheckBox()
            field, changed = Field(parameter, switch, switch.isChecked, switch.setChecked), switch.toggled
        else:
            text = QLineEdit()
            field, changed = Field(parameter, text, text.text, text.setText), text.textChanged
        field.write(parameter.default)
        changed.connect(self.edited)
        return field

    def _show_relevant(self) -> None:
        values = self.values()
        for key, field in self.fields.items():
            parameter = field.parameter
            # An advanced setting that has been changed stays in sight, so that nothing acts unseen.
            wanted = self._advanced or not parameter.advanced or values[key] != parameter.default
            self._form.setRowVisible(field.widget, wanted and parameter.applies(values))
