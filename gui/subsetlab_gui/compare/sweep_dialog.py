"""A form, generated from the settings' declarations, in which each setting may have several values."""

import re
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from subsetlab.errors import InputError
from subsetlab.experiments.design import BUDGETS, MethodSpec, as_list
from subsetlab.experiments.variants import ALL_METHODS, settings_of, shared_only
from subsetlab.methods import METHODS
from subsetlab.parameters import Choice, Number, Parameter, Settings, Switch
from subsetlab_gui.compare.choices import ManyChoices
from subsetlab_gui.widgets.basic import STRETCH, Dialog, Frame, button, column, label, restyle, row, scrolling
from subsetlab_gui.widgets.forms import ComboBox, FormLayout, preset_options

#: These shape what a single run shows, and nothing that an experiment measures.
_NO_EFFECT = ("evidence", "rule_model", "rule_count")
#: 0,5 and 1,000 could each be one number or two.
_AMBIGUOUS = re.compile(r"(?<![\d.,])(\d+,\d+|\d{1,3}(,\d{3})+)(?![\d.]|,\d)")


def in_brief(settings: Settings) -> list[str]:
    return [f"{key} = {', '.join(str(each).lower() for each in as_list(value))}" for key, value in settings.items()]


def typed_values(parameter: Parameter, text: str) -> list[Any]:
    if not isinstance(parameter, Number):
        return [text.strip()] if text.strip() else []
    if ambiguous := _AMBIGUOUS.search(text):
        raise InputError(
            f"{parameter.label}: is '{ambiguous[0]}' one number or several? Put a space after each comma in a list, "
            "and write a number as 1000 or 0.5."
        )
    values = [parameter.parse(word) for word in re.split(r"[,;\s]+", text) if word]
    return [parameter.unset if value is None else value for value in dict.fromkeys(values)]


def _options(parameter: Parameter) -> Mapping[Any, str]:
    return parameter.options if isinstance(parameter, Choice) else {True: "On", False: "Off"}


class SweepDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, parameters: Sequence[Parameter], settings: Settings) -> None:
        super().__init__(parent, title, 500, 580)
        parameters = [parameter for parameter in parameters if parameter.key not in _NO_EFFECT]
        self._parameters = {parameter.key: parameter for parameter in parameters}
        self._kept = {key: value for key, value in settings.items() if key not in self._parameters}
        self.fields: dict[str, QLineEdit | ManyChoices] = {}
        self.name, self.preset = QLineEdit(), ComboBox("Start from")
        self._form = FormLayout(right_margin=8)
        self.message, self._advanced = label(wrap=True), QCheckBox("Advanced")
        self.ok = button("OK", self.accept, "primary")
        self.ok.setDefault(True)
        for parameter in parameters:
            self._add(parameter, as_list(settings.get(parameter.key, [])))
        hint = "Type or tick several values, such as 10, 20, 50, to try each of them. A blank keeps the default."
        footer = row(self._advanced, STRETCH, button("Cancel", self.reject), self.ok)
        area = scrolling(Frame(layout=self._form))
        self.setLayout(column(label(hint, "muted", wrap=True), (area, 1), self.message, footer, spacing=10, margin=16))
        self._advanced.toggled.connect(self._show_relevant)
        self._show_relevant()
        self._check()

    @classmethod
    def for_method(cls, parent: QWidget, spec: MethodSpec, protocol: str) -> "SweepDialog":
        method = ALL_METHODS[spec.id]
        parameters = [each for key, each in settings_of(spec.id, protocol).items() if key not in shared_only()]
        dialog = cls(parent, method.name, parameters, spec.settings)
        dialog.name.setText(spec.label or "")
        dialog.name.setPlaceholderText(method.name)
        dialog.preset.offer(preset_options(method.presets))
        dialog._form.insertRow(0, "Name in the tables", dialog.name)
        dialog._form.insertRow(1, "Start from", dialog.preset)

        def show_defaults() -> None:
            preset = method.presets.get(dialog.preset.currentData(), {})
            for key, parameter in dialog._parameters.items():
                value = preset.get(key, parameter.default)
                words = _options(parameter)[value] if isinstance(parameter, Choice | Switch) else parameter.spell(value)
                dialog.fields[key].setPlaceholderText(words)

        dialog.preset.choose(spec.preset)
        dialog.preset.currentIndexChanged.connect(show_defaults)
        show_defaults()
        return dialog

    @classmethod
    def for_all(cls, parent: QWidget, specs: Sequence[MethodSpec], protocol: str, settings: Settings) -> "SweepDialog":
        """Offers what at least two of the methods have, or the only one has."""
        ids = {spec.id for spec in specs if spec.id in METHODS}
        offered = [settings_of(method_id, protocol) for method_id in METHODS if method_id in ids]
        parameters = {key: each for known in reversed(offered) for key, each in known.items()}
        keys = dict.fromkeys(key for known in offered for key in known if key not in ("seed", "folds", *BUDGETS))
        common = [key for key in keys if key in settings or sum(key in known for known in offered) >= min(2, len(ids))]
        # A setting that none of the ticked methods has is dropped, since the form could not show it.
        kept = {key: value for key, value in settings.items() if key in keys or key in BUDGETS}
        return cls(parent, "Settings for all methods", [parameters[key] for key in common], kept)

    def settings(self) -> dict[str, Any]:
        given = {key: values for key in self.fields if (values := self._values(key))}
        return self._kept | {key: values if len(values) > 1 else values[0] for key, values in given.items()}

    def spec(self, method_id: str) -> MethodSpec:
        return MethodSpec(method_id, self.name.text().strip() or None, self.preset.currentData(), self.settings())

    def _add(self, parameter: Parameter, values: list[Any]) -> None:
        field: QLineEdit | ManyChoices
        if isinstance(parameter, Choice | Switch):
            field = ManyChoices(_options(parameter))
            field.choose(map(parameter.parse, values))
            field.changed.connect(self._check)
        else:
            field = QLineEdit(", ".join(map(str, values)))
            field.textChanged.connect(self._check)
        field.setPlaceholderText("each method's own")
        self.fields[parameter.key] = field
        self._form.add_field(parameter.label, field, parameter.help, f"In an experiment file: {parameter.key}")

    def _values(self, key: str) -> list[Any]:
        field = self.fields[key]
        return field.chosen if isinstance(field, ManyChoices) else typed_values(self._parameters[key], field.text())

    def _show_relevant(self) -> None:
        for key, field in self.fields.items():
            filled = field.chosen if isinstance(field, ManyChoices) else field.text()
            wanted = self._advanced.isChecked() or not self._parameters[key].advanced
            self._form.setRowVisible(field, wanted or bool(filled))

    def _check(self) -> None:
        try:
            count = prod(len(as_list(value)) for value in self.settings().values())
            problem, text = False, f"This is a sweep of {count:,} variants." if count > 1 else ""
        except InputError as error:
            problem, text = True, str(error)
        self.message.setText(text)
        restyle(self.message, "problem" if problem else "strong")
        self.ok.setEnabled(not problem)
