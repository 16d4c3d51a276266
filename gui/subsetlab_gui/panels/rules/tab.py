"""The rules in full, with a slider for their number, beside their terms, their rows and a case to try."""

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtWidgets import QSlider, QTabWidget, QTextBrowser

from subsetlab.phrases import counted
from subsetlab.reporting.rules.summary import rules_caption
from subsetlab.rules.model import RuleSet
from subsetlab.runs.run import Run
from subsetlab_gui.panels.rules.cards import rule_cards
from subsetlab_gui.panels.rules.case import CasePage
from subsetlab_gui.panels.rules.rows import RowsPage
from subsetlab_gui.panels.rules.terms import MembersDialog, TermsPage
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, Frame, button, column, label, row, tooltip


class RulesTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        #: Only while it has rules.
        self._run: Run | None = None
        self.caption = label(look="strong", wrap=True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Number of rules")
        self.slider.setFixedWidth(170)
        self.slider.setToolTip(tooltip("More rules fit the table more closely. Watch the held-out score."))
        self.size_note = label()
        self.reset = button("", self._restore_count, "link")
        scale = row(label("Simpler", "muted"), self.slider, label("More accurate", "muted"), spacing=10)
        self._sizer = Frame(layout=scale)

        self.cards = QTextBrowser(openLinks=False)
        self.cards.setAccessibleName("Rules")
        self.cards.document().setDocumentMargin(0)
        self.terms, self.rows, self.case = TermsPage(), RowsPage(), CasePage()
        self.pages = QTabWidget()
        for title, page in {"Terms": self.terms, "Rows": self.rows, "Try a case": self.case}.items():
            self.pages.addTab(page, title)
        self._how = label(look="small", wrap=True)

        self._controls = Frame(layout=row(self._sizer, self.size_note, self.reset, STRETCH, spacing=16))
        self._body = Frame(layout=column((row((self.cards, 11), (self.pages, 10), spacing=14), 1), self._how))
        # The caption's height changes with the slider, so it stands below: the slider must not move under the pointer.
        self.setLayout(
            column(self._controls, self.caption, (self._body, 1000), STRETCH, spacing=6, margin=(4, 10, 0, 0))
        )

        self.slider.valueChanged.connect(self._choose_step)
        self.pages.currentChanged.connect(self._show_page)
        self.cards.anchorClicked.connect(self._follow)
        self.terms.renamed.connect(self._adopt)
        self.rows.picked.connect(self._try_row)
        self.case.changed.connect(self._show_cards)

    def show_outcome(self, run: Run) -> None:
        self._run = run if run.result is not None and run.result.rules is not None else None
        for part in (self._controls, self._body):
            part.setVisible(self._run is not None)
        if self._run is None:
            waiting = "The rules appear here once a search has chosen its columns."
            self.caption.setText(waiting if run.dataset.target else "Rules need a column to predict.")
            return
        pending = not run.state.ended and run.answer.held_out is None
        self.caption.setText("The rules' held-out score is being measured." if pending else rules_caption(run.answer))
        self._how.setText(run.rules.how_to_read)
        self._show_size(run)
        self._show_page()

    def _show_size(self, run: Run) -> None:
        rules, path = run.rules, run.rules.model_path
        self._sizer.setVisible(len(path) > 1)
        # While it works, the run replaces its result, and would undo a change.
        for widget in (self._sizer, self.terms.rename):
            widget.setEnabled(run.state.ended)
        size, by_hand = counted(len(rules.rules), "rule"), rules.picked_by_hand
        if path:
            size += "" if by_hand or run.plan.settings["rule_count"] else ", chosen from the data"
            self.reset.setText(f"Back to {rules.learned_count}")
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(len(path) - 1)
                self.slider.setValue([len(step.rules) for step in path].index(len(rules.rules)))
        self.size_note.setText(size)
        self.reset.setVisible(by_hand)

    def _show_page(self) -> None:
        """Only the page in front is drawn."""
        if self._run is not None:
            page = (self.terms, self.rows, self.case)[self.pages.currentIndex()]
            page.show_rules(self._run.rules, self._run.dataset)
            self._show_cards()

    def _show_cards(self) -> None:
        if self._run is not None:
            reactions = self.case.reactions if self.pages.currentWidget() is self.case else None
            scrolled = self.cards.verticalScrollBar().value() if reactions is None else 0
            self.cards.setHtml(rule_cards(self._run.rules, reactions))
            self.cards.verticalScrollBar().setValue(scrolled)

    def _choose_step(self, index: int) -> None:
        if self._run is not None:
            self._adopt(self._run.rules.with_count(len(self._run.rules.model_path[index].rules)))

    def _restore_count(self) -> None:
        if self._run is not None:
            self._adopt(self._run.rules.with_count(self._run.rules.learned_count or 0))

    def _adopt(self, rules: RuleSet) -> None:
        if self._run is not None:
            self._session.runs.edit_rules(self._run, rules)

    def _follow(self, link: QUrl) -> None:
        index, *condition = map(int, link.toString().split("/"))
        if not condition:
            self.pages.setCurrentWidget(self.rows)
            self.rows.choose(index)
        elif self._run is not None:
            rules = self._run.rules
            MembersDialog(self, rules.name(index), rules.phrases(rules.rules[index])[condition[0]]).open()

    def _try_row(self, table_row: int) -> None:
        self.pages.setCurrentWidget(self.case)
        self.case.start_from(table_row)
