"""The terms of the rules: their curves, a page at a time, and their names."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from subsetlab.data.dataset import Dataset
from subsetlab.errors import InputError
from subsetlab.rules.model import RuleSet
from subsetlab.rules.wording import Phrase
from subsetlab_gui.plots.membership import MembershipFigure
from subsetlab_gui.widgets.basic import STRETCH, Dialog, Frame, ShortLabel, button, column, label, row, scrolling

_PLOTS_A_PAGE = 4


class RenameDialog(Dialog):
    def __init__(self, parent: QWidget, rules: RuleSet, columns: Sequence[str]) -> None:
        super().__init__(parent, "Rename terms", 420, 600)
        #: With the new names, once the dialog is accepted.
        self.rules = rules
        self.fields: dict[str, list[QLineEdit]] = {}
        grid = QGridLayout()
        for name in columns:
            grid.addWidget(ShortLabel(name, "strong"), grid.rowCount(), 0, 1, 2)
            terms = rules.terms(name)
            self.fields[name] = [QLineEdit(term.name, maxLength=60) for term in terms]
            for line, (term, field) in enumerate(zip(terms, self.fields[name], strict=True), grid.rowCount()):
                field.setAccessibleName(f"{name}, {term.span}")
                grid.addWidget(label(term.span, "muted"), line, 0)
                grid.addWidget(field, line, 1)
        grid.setRowStretch(grid.rowCount(), 1)
        self.problem = label(look="problem", wrap=True)
        self.save = button("Rename", self._rename, "primary")
        self.save.setDefault(True)
        note = label("Use your own words. The predictions stay the same.", "muted", wrap=True)
        buttons = row(STRETCH, button("Cancel", self.reject), self.save)
        self.setLayout(column(note, (scrolling(Frame(layout=grid)), 1), self.problem, buttons, margin=14))
        self.resize(420, min(150 + 33 * grid.rowCount(), 600))

    def _rename(self) -> None:
        rules = self.rules
        try:
            for name, fields in self.fields.items():
                if any(field.isModified() for field in fields):
                    rules = rules.renamed(name, [field.text() for field in fields])
        except InputError as error:
            self.problem.setText(str(error))
            return
        self.rules = rules
        self.accept()


class MembersDialog(Dialog):
    """The categories of a condition that has too many to name."""

    def __init__(self, parent: QWidget, rule: str, phrase: Phrase) -> None:
        super().__init__(parent, f"{rule}: list of values", 340, 460)
        self.members = QPlainTextEdit("\n".join(phrase.members), readOnly=True)
        self.members.setAccessibleName("Values")
        heading = label(f"{phrase.column} is {phrase.value}:", "strong", wrap=True)
        self.setLayout(column(heading, (self.members, 1), row(STRETCH, button("Close", self.accept)), margin=14))


class TermsPage(QWidget):
    #: Carries the rules with their new names.
    renamed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[RuleSet, Dataset] | None = None
        self._first = 0
        #: The columns on this page that have named terms.
        self._renamable: list[str] = []
        self.figure = MembershipFigure(across=2)
        self.rename = button("Rename terms…", self._ask_names, "link")
        self._page = label(look="small")
        self.previous = button("‹ Previous", lambda: self._turn_to(self._first - _PLOTS_A_PAGE), "link")
        self.next = button("Next ›", lambda: self._turn_to(self._first + _PLOTS_A_PAGE), "link")
        self._pager = Frame(layout=row(self.previous, self._page, self.next, spacing=12))
        self.setLayout(column((self.figure, 1), row(self.rename, STRETCH, self._pager), spacing=2, margin=(0, 6, 0, 0)))

    def show_rules(self, rules: RuleSet, dataset: Dataset) -> None:
        same_columns = self._shown is not None and self._shown[0].columns == rules.columns
        self._shown = rules, dataset
        self._turn_to(self._first if same_columns else 0)

    def _turn_to(self, first: int) -> None:
        if self._shown is None:
            return
        rules, dataset = self._shown
        count = len(rules.columns)
        self._first, end = first, min(first + _PLOTS_A_PAGE, count)
        self.figure.show_terms(rules, range(first, end), dataset)
        self._renamable = list(filter(rules.terms, rules.columns[first:end])) if rules.is_linguistic else []
        self.rename.setVisible(bool(self._renamable))
        self._pager.setVisible(count > _PLOTS_A_PAGE)
        self._page.setText(f"columns {first + 1:,} to {end:,} of {count:,}")
        self.previous.setEnabled(first > 0)
        self.next.setEnabled(end < count)

    def _ask_names(self) -> None:
        if self._shown is not None:
            dialog = RenameDialog(self, self._shown[0], self._renamable)
            dialog.accepted.connect(lambda: self.renamed.emit(dialog.rules))
            dialog.open()
