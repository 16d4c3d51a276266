"""A form generated from the settings' declarations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from subsetlab.parameters import Choice, Number, Parameter, Settings, Switch
from subsetlab.runs.plan import sections
from subsetlab_gui.widgets.basic import label
from subsetlab_gui.widgets.forms import ComboBox, FormLayout, NumberBox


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
        self.method_id = method_id
        self.fields: dict[str, Field] = {}
        self._advanced = False
        self._form = FormLayout(self, right_margin=6)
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

    def restrict(self, key: str, allows: Callable[[str], bool]) -> None:
        """Offer only some options of a choice."""
        parameter, box = self.fields[key].parameter, self.fields[key].widget
        assert isinstance(parameter, Choice) and isinstance(box, ComboBox)
        options = {value: words for value, words in parameter.options.items() if allows(value)}
        if [*options] != [box.itemData(index) for index in range(box.count())]:
            box.offer(options)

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
        field.widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        field.widget.installEventFilter(self)
        hint = f"On the command line: --set {parameter.key}=…"
        self._form.add_field(parameter.label, field.widget, parameter.help, hint)

    def _make_field(self, parameter: Parameter) -> Field:
        if isinstance(parameter, Number):
            number = NumberBox(parameter)
            field, changed = Field(parameter, number, number.setting, number.show_setting), number.valueChanged
        elif isinstance(parameter, Choice):
            choice = ComboBox(parameter.label, parameter.options)
            field, changed = Field(parameter, choice, choice.currentData, choice.choose), choice.currentIndexChanged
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
            # An advanced setting that has been changed stays visible, so that no hidden setting affects the run.
            wanted = self._advanced or not parameter.advanced or values[key] != parameter.default
            self._form.setRowVisible(field.widget, wanted and parameter.applies(values))
