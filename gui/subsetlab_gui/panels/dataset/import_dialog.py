"""The import preview: what was guessed about a file, the means to change it, and the rows that result."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from subsetlab.data.opening import first_lines
from subsetlab.data.table import Table
from subsetlab.findings import Finding
from subsetlab.io.origin import SEPARATORS, ReadOptions
from subsetlab.phrases import counted
from subsetlab_gui.panels.dataset.findings import FindingList
from subsetlab_gui.panels.dataset.rows import RowView
from subsetlab_gui.state.opening import Opening
from subsetlab_gui.state.workers import Workers
from subsetlab_gui.widgets.basic import STRETCH, Dialog, Frame, ShortLabel, button, column, label, row, scrolling
from subsetlab_gui.widgets.forms import ComboBox

_PREVIEWED_ROWS = 200
_ENCODINGS = {
    "utf-8": "UTF-8", "utf-8-sig": "UTF-8 with BOM", "utf-16": "UTF-16",
    "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic",
    "cp1253": "Greek", "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic", "cp1257": "Baltic",
    "gb18030": "Chinese, simplified", "big5": "Chinese, traditional", "cp932": "Japanese", "cp949": "Korean",
    "mac_roman": "Western, old Mac",
}  # fmt: skip
#: By field of `ReadOptions`: its title, and the words for each of its values.
_FIELDS: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "header_row": ("Header", {0: "none"} | {number: f"row {number}" for number in range(1, 201)}),
    "separator": ("Separator", {mark: name for name, mark in SEPARATORS.items()} | {":": "colon"}),
    "decimal": ("Decimals", {".": "point", ",": "comma"}),
    "encoding": ("Encoding", _ENCODINGS),
    "features_in_rows": ("Features", {False: "in columns", True: "in rows"}),
}


class ImportDialog(Dialog):
    #: Carries the `ReadOptions` to open the file with.
    confirmed = Signal(object)

    def __init__(self, parent: QWidget, workers: Workers, opening: Opening) -> None:
        super().__init__(parent, "Import options", 1000, 580)
        self._workers, self._opening = workers, Opening(opening.source, opening.options)
        self._sheets: tuple[str, ...] = ()

        self.choices = {name: ComboBox(title, narrow=True) for name, (title, _) in _FIELDS.items()}
        self._form = QFormLayout(verticalSpacing=8)
        for name, choice in self.choices.items():
            self._form.addRow(_FIELDS[name][0], choice)
            choice.setMaxVisibleItems(16)
            choice.setMinimumContentsLength(14)
            choice.activated.connect(partial(self._choose, name))
        self.missing = QLineEdit("; ".join(opening.options.missing), placeholderText="such as -999; unknown")
        self.missing.setToolTip("More cells that mean a blank, with semicolons between them. NA and ? are known.")
        self.missing.textEdited.connect(self._choose_missing)
        self._form.addRow("Also blank", self.missing)
        self.notices, self.problem = FindingList("muted"), FindingList("problem")
        self.rows, self._size = RowView(), label(look="muted")
        self.text = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self._raw = Frame("card", column(label("AS IT IS WRITTEN", "section"), self.text, spacing=4, margin=12))
        self._raw.setFixedHeight(150)
        self.open_button, cancel = button("Open", self._confirm, "primary"), button("Cancel", self.reject)
        self.open_button.setDefault(True)

        messages = scrolling(Frame(layout=column(self.problem, self.notices, STRETCH)))
        title = ShortLabel(opening.source.name, "strong")
        side = Frame("card", column(title, self._form, (messages, 1), spacing=12, margin=12))
        side.setFixedWidth(320)
        heading = row(label("AS IT WILL BE READ", "section"), STRETCH, self._size)
        result = column(self._raw, (Frame("card", column(heading, self.rows, margin=12)), 1), spacing=10)
        body = row(side, (result, 1), spacing=10)
        self.setLayout(column((body, 1), row(STRETCH, cancel, self.open_button), margin=12))
        self._offer(None)
        self._preview(opening.options)

    def done(self, result: int) -> None:
        self._opening.token.stop()
        super().done(result)

    def _choose(self, name: str, _: int) -> None:
        self._preview(replace(self._opening.options, **{name: self.choices[name].currentData()}))

    def _choose_missing(self, text: str) -> None:
        self._preview(replace(self._opening.options, missing=tuple(filter(None, map(str.strip, text.split(";"))))))

    def _preview(self, options: ReadOptions) -> None:
        self._opening.token.stop()
        self._opening = opening = Opening(self._opening.source, options)

        def show(method: Any, outcome: object) -> None:
            if not opening.token.stopped:  # else it is outdated, or the dialog is gone
                method(outcome)

        show_table, show_text = partial(show, self._show_table), partial(show, self._show_text)
        self._workers.start(partial(opening.read, _PREVIEWED_ROWS), show_table, show_table)
        self._workers.start(partial(first_lines, opening.source, options), show_text, lambda _: None)

    def _show_text(self, lines: list[str]) -> None:
        self.text.setPlainText("\n".join(f"{number:>2}  {line}" for number, line in enumerate(lines, 1)))
        self._raw.setVisible(bool(lines))

    def _show_table(self, outcome: Table | BaseException) -> None:
        table = outcome if isinstance(outcome, Table) else None
        self.open_button.setEnabled(table is not None)
        self.rows.show_table(table)
        self.problem.show_findings([] if table else [Finding(str(outcome))])
        self.problem.setVisible(table is None)
        self.notices.show_findings([Finding(notice) for notice in table.notices] if table else [])
        size = f"{counted(len(table.names), 'column')}, the first {counted(table.row_count, 'row')}" if table else ""
        self._size.setText(size)
        self._offer(table)

    def _offer(self, table: Table | None) -> None:
        """The options that apply to the table's format. If there is no table, those that were offered stay."""
        self._sheets = table.origin.sheets if table else self._sheets
        for name, choice in self.choices.items():
            used = getattr(table.origin.options, name) if table else None
            words = {sheet: sheet for sheet in self._sheets} if name == "sheet" else _FIELDS[name][1]
            given = getattr(self._opening.options, name)
            guess = "guess" if given is not None or used is None else f"{words.get(used, used)} (guessed)"
            choice.offer({None: guess, **words})
            choice.choose(given)
            if table or not words:
                self._form.setRowVisible(choice, used is not None)

    def _confirm(self) -> None:
        self.confirmed.emit(self._opening.options)
        self.accept()
