"""Try a case: pick or type a row, and see what the rules make of it."""

from html import escape

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from subsetlab.data.dataset import Dataset
from subsetlab.data.table import UNTICKED, Table
from subsetlab.io.cells import decimal_mark, is_blank, parse_number
from subsetlab.rules.classes import ClassRules
from subsetlab.rules.model import OTHERWISE, RuleSet
from subsetlab.rules.sugeno.model import NumberRules
from subsetlab.rules.wording import signed, whole_percent
from subsetlab_gui.panels.rules.cards import Reaction, class_name, muted
from subsetlab_gui.panels.rules.rows import cell_text, target_text
from subsetlab_gui.plots.figure import shortened
from subsetlab_gui.widgets.basic import STRETCH, Frame, ShortLabel, column, label, row, scrolling, tooltip

_MAX_FIELDS = 100
_MAX_CLASSES = 4
_ONLY_ROW = np.arange(1)


class CasePage(QWidget):
    #: The reactions have changed.
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[RuleSet, Dataset] | None = None
        #: What the user has put in place of the row's own cells. It outlasts a move of the slider.
        self._typed: dict[str, str] = {}
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        #: By rule index. None while a field cannot be read.
        self.reactions: dict[int, Reaction] | None = None
        self.row = QSpinBox(minimum=1)
        self.row.setKeyboardTracking(False)
        self.row.setAccessibleName("Row")
        self.row.setMinimumWidth(90)
        self._actual = ShortLabel(look="muted")
        self.verdict = label(wrap=True)
        self.verdict.setTextFormat(Qt.TextFormat.RichText)
        self._form = scrolling(Frame())
        picker = row(label("Start from row"), self.row, (self._actual, 1))
        tile = Frame("main-tile", column(self.verdict, margin=10))
        self.setLayout(column(tile, picker, (self._form, 1), spacing=10, margin=(0, 8, 0, 0)))
        self.row.valueChanged.connect(lambda number: self.start_from(number - 1))

    def show_rules(self, rules: RuleSet, dataset: Dataset) -> None:
        if self._shown is None or self._shown[1] is not dataset:
            self._typed = {}
        self._shown = rules, dataset
        self.row.setMaximum(dataset.table.row_count)
        self._build_form()

    def start_from(self, table_row: int) -> None:
        self._typed = {}
        with QSignalBlocker(self.row):
            self.row.setValue(table_row + 1)
        self._build_form()

    def _text(self, name: str, dataset: Dataset) -> str:
        return self._typed.get(name, cell_text(dataset, name, self.row.value() - 1))

    def _build_form(self) -> None:
        if self._shown is None:
            return
        (rules, dataset), grid = self._shown, QGridLayout()
        self.fields = {}
        for line, (name, categories) in enumerate(list(rules.inputs.items())[:_MAX_FIELDS]):
            self.fields[name] = field = self._field(name, categories, self._text(name, dataset))
            field.setAccessibleName(name)
            title = ShortLabel(name)
            title.setToolTip(tooltip(name))
            grid.addWidget(title, line, 0)
            grid.addWidget(field, line, 1)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        hidden = len(rules.columns) - len(self.fields)
        rest = [label(f"{hidden:,} more columns keep the row's values.", "small")] if hidden else []
        self._form.setWidget(Frame(layout=column(grid, *rest, STRETCH)))
        self._predict()

    def _field(self, name: str, categories: tuple[str, ...] | None, text: str) -> QLineEdit | QComboBox:
        def note(typed: str) -> None:
            self._typed[name] = typed
            self._predict()

        if categories is None:
            number = QLineEdit(text, placeholderText="blank")
            number.textChanged.connect(note)
            return number
        choice = QComboBox()
        choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for category in dict.fromkeys([UNTICKED, *categories]):
            choice.addItem(category or "(blank)", category)
        choice.setCurrentIndex(max(choice.findData(text), 0))
        choice.currentIndexChanged.connect(lambda: note(choice.currentData()))
        return choice

    def _predict(self) -> None:
        if self._shown is None:
            return
        rules, dataset = self._shown
        known = np.flatnonzero(dataset.sample.rows == self.row.value() - 1)
        actual = f"where {rules.target} is {target_text(dataset, known[0]) if len(known) else 'blank'}"
        self._actual.setText("with your changes" if self._typed else actual)

        texts = {name: self._text(name, dataset) for name in rules.columns}
        values = [_value(texts[name], categories) for name, categories in rules.inputs.items()]
        if None in values:
            name = rules.columns[values.index(None)]
            self.verdict.setText(escape(f"'{texts[name]}' is not a number. Correct {name}, or leave it blank."))
            self.reactions = None
        else:
            nominal = {index: each for index, each in enumerate(rules.inputs.values()) if each is not None}
            case = Table("the case", rules.columns, np.array(values, float).reshape(-1, 1), nominal, ())
            self.verdict.setText(_verdict(rules, case))
            self.reactions = _reactions(rules, case, texts)
        self.changed.emit()


def _value(text: str, categories: tuple[str, ...] | None) -> float | None:
    """None if a number is wanted and the text is none."""
    if categories is not None:
        return categories.index(text) if text in categories else np.nan
    text = text.strip()
    number = np.nan if is_blank(text) else parse_number(text, decimal_mark([text]) or ".")
    return None if number is None or np.isinf(number) else number


def _verdict(rules: RuleSet, case: Table) -> str:
    if isinstance(rules, NumberRules):
        value, lines = _estimate(rules, case)
    else:
        assert isinstance(rules, ClassRules)
        value, lines = _decision(rules, case)
    return "<br>".join([f'<span style="font-size:17px">{escape(rules.target)} is {value}</span>', *map(muted, lines)])


def _estimate(rules: NumberRules, case: Table) -> tuple[str, list[str]]:
    value, added = rules.outputs(case, _ONLY_ROW)[0], rules.contributions(rules.firing(case, _ONLY_ROW))[:, 0]
    parts = [f"It starts at {signed(rules.base.effect)}"]
    for verb, own in (("add", added[added > 0]), ("take off", -added[added < 0])):
        parts += [f"rules {verb} {rules.show(own.sum())}"] * bool(len(own))
    lines = [" · ".join(parts)]
    if not rules.limits[0] <= (total := rules.base.effect + added.sum()) <= rules.limits[1]:
        end = "lowest" if total < value else "highest"
        lines.append(f"That makes {rules.show(total)}, so it is held at the {end} value seen.")
    return f"about <b>{escape(rules.show(value))}</b>", lines


def _decision(rules: ClassRules, case: Table) -> tuple[str, list[str]]:
    winner, decider, confidence = (each[0] for each in rules.predict(case, _ONLY_ROW))
    reason = "no rule applies strongly enough, so the default class wins"
    if decider != OTHERWISE:
        reason = f"{rules.name(decider).lower()} decides"
    lines = [f"{whole_percent(min(confidence, 0.999))} confidence · {reason}"]
    if len(points := rules.points(rules.firing(case, _ONLY_ROW))[:, 0]):
        leading = np.argsort(-points, kind="stable")[:_MAX_CLASSES]
        lines.append("Points: " + ", ".join(f"{points[label]:.2f} for {rules.classes[label]}" for label in leading))
    return class_name(rules.classes[winner], rules), lines


def _reactions(rules: RuleSet, case: Table, texts: dict[str, str]) -> dict[int, Reaction]:
    def remark(name: str, degree: float) -> str:
        fit = "fits" if degree == 1 else "fails" if degree == 0 else f"fits {whole_percent(degree)}"
        return f"{shortened(texts[name].strip() or 'blank', 10)} {fit}"

    assert isinstance(rules, ClassRules | NumberRules)
    decider, firing = rules.predict(case, _ONLY_ROW).deciders[0], rules.firing(case, _ONLY_ROW)[:, 0].tolist()
    reactions = {OTHERWISE: Reaction(0.005, decider == OTHERWISE)}  # between the rules that fire and those that do not
    for index, rule in enumerate(rules.rules):
        degrees = zip(rule.conditions, rules.degrees(rule, case, _ONLY_ROW), strict=False)
        remarks = [remark(condition.column, degree) for condition, (degree,) in degrees]
        reactions[index] = Reaction(firing[index], decider == index, remarks)
    return reactions
