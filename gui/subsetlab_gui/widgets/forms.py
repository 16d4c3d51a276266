"""The fields and the layout that every form of settings uses."""

from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from subsetlab.parameters import Number
from subsetlab_gui.widgets.basic import label, tooltip


class ComboBox(QComboBox):
    """Options are given as a mapping from each value to its words."""

    def __init__(self, name: str, options: Mapping[Any, str] | None = None, narrow: bool = False) -> None:
        """A `narrow` one does not widen its panel to fit a long option."""
        super().__init__()
        self.setAccessibleName(name)
        if narrow:
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.offer(options or {})

    def offer(self, options: Mapping[Any, str]) -> None:
        """Keeps the chosen value if it is still offered, and emits no signal."""
        chosen = self.currentData()
        with QSignalBlocker(self):
            self.clear()
            for value, words in options.items():
                self.addItem(words, value)
            self.choose(chosen)

    def choose(self, value: object) -> None:
        """Falls back on the first option."""
        self.setCurrentIndex(max(self.findData(value), 0))


def preset_options(presets: Iterable[str]) -> dict[str | None, str]:
    return {None: "Recommended settings", **{name: f"{name.capitalize()} settings" for name in presets}}


class FormLayout(QFormLayout):
    def __init__(self, parent: QWidget | None = None, right_margin: int = 0) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, right_margin, 0)
        self.setVerticalSpacing(5)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add_field(self, title: str, field: QWidget, *explanation: str) -> None:
        name = label(title)
        for widget in (name, field):
            widget.setToolTip(tooltip(*explanation))
        field.setAccessibleName(title)
        field.setMinimumWidth(60)
        self.addRow(name, field)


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
        """Lets a number be typed over the word without deleting it first."""
        word = self.specialValueText()
        if word and text != word and word in text:
            text = text.replace(word, "")
            position = len(text)
        return super().validate(text, position)
