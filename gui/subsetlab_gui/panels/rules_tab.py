"""The rules in full, beside their membership curves."""

from PySide6.QtWidgets import QTextBrowser

from subsetlab.rules.model import RuleSet
from subsetlab.rules.wording import HOW_TO_READ
from subsetlab.runs.rule_summary import rules_caption
from subsetlab.runs.run import Run
from subsetlab_gui.panels.rule_cards import rule_cards
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.plots.membership import MembershipFigure
from subsetlab_gui.session import Session
from subsetlab_gui.widgets import STRETCH, Frame, button, column, label, row

_MOST_CONDITIONS = 30
_MOST_LINES = 400
_CURVES_A_PAGE = 6


class RulesTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rules: RuleSet | None = None
        self._first = 0
        self.caption = label(look="strong", wrap=True)
        self.cards = QTextBrowser(openLinks=False)
        self.cards.setAccessibleName("Rules")
        self.cards.document().setDocumentMargin(0)
        self.figure = MembershipFigure(across=2)
        self._page = label(look="small")
        self.previous = button("‹ Previous", lambda: self._turn_to(self._first - _CURVES_A_PAGE), "link")
        self.next = button("Next ›", lambda: self._turn_to(self._first + _CURVES_A_PAGE), "link")
        self._pager = Frame(layout=row(STRETCH, self.previous, self._page, self.next, STRETCH, spacing=14))
        curves = column((self.figure, 1), self._pager, spacing=2)
        self._body = Frame(
            layout=column((row((self.cards, 1), (curves, 1), spacing=14), 1), label(HOW_TO_READ, "small", wrap=True))
        )
        layout = column(self.caption, (self._body, 1000), STRETCH, spacing=10)
        layout.setContentsMargins(4, 12, 0, 0)
        self.setLayout(layout)

    def show_outcome(self, run: Run) -> None:
        self._body.setVisible(run.result is not None and run.result.rules is not None)
        if run.result is None or run.result.rules is None:
            waiting = "The rules appear here once a search has chosen its columns."
            self.caption.setText(waiting if run.dataset.target else "Rules need a column to predict.")
            return
        self.caption.setText(rules_caption(run.result))
        self._rules = rules = run.result.rules
        most_rules = _MOST_LINES // min(len(rules.columns), _MOST_CONDITIONS)
        self.cards.setHtml(rule_cards(rules, most_rules, _MOST_CONDITIONS))
        self._turn_to(0)

    def _turn_to(self, first: int) -> None:
        if self._rules is None:
            return
        count = len(self._rules.columns)
        self._first, end = first, min(first + _CURVES_A_PAGE, count)
        self.figure.show_terms(self._rules, range(first, end))
        self._pager.setVisible(count > _CURVES_A_PAGE)
        self._page.setText(f"columns {first + 1:,} to {end:,} of {count:,}")
        self.previous.setEnabled(first > 0)
        self.next.setEnabled(end < count)
