"""The answer at a glance."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from subsetlab.phrases import percent
from subsetlab.reporting.run.summary import explanation, headline, stand_in_notes, unsure_columns
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run, State
from subsetlab_gui.panels.rules.cards import brief_rules
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.plots.search import SearchFigure
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import STRETCH, Frame, ShortLabel, column, label, row, scrolling, tooltip

_MAX_COLUMNS = 25
_WITHOUT_RESULT = {
    State.STOPPED: ("Stopped before the search began", "Press Run to start again."),
    State.FAILED: ("This run failed", "Change the settings or the columns, and press Run again."),
}


class Tile(Frame):
    def __init__(self, title: str, meaning: str, look: str = "tile") -> None:
        self.figure, self._detail = label(look="figure"), ShortLabel(look="small")
        super().__init__(look, column(ShortLabel(title, "small"), self.figure, self._detail, spacing=0, margin=9))
        self.setToolTip(tooltip(meaning))

    def show_score(self, score: float | None, detail: str) -> None:
        self.figure.setText("–" if score is None else percent(score))
        self._detail.setText(detail)


class ChosenColumns(QWidget):
    """Each chosen column, with a mark for every fold that chose it too."""

    _LINE = 23

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self._result: Result | None = None

    def show_result(self, result: Result) -> None:
        self._result, self.names = result, result.ranked
        self.setFixedHeight(self._LINE * min(len(self.names), _MAX_COLUMNS + 1))
        self.setAccessibleName(f"Chosen columns: {', '.join(self.names[:_MAX_COLUMNS])}")
        self.setToolTip(tooltip(*self.names[:_MAX_COLUMNS]))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, colours = QPainter(self), theme.colours()
        held_out = self._result.held_out if self._result else None
        times_chosen, name_width = held_out.times_chosen if held_out else {}, self.width() - (150 if held_out else 0)
        for index, name in enumerate(self.names[: _MAX_COLUMNS + 1]):
            line = QRect(0, index * self._LINE, self.width(), self._LINE)
            painter.setPen(QColor(colours.text))
            if index == _MAX_COLUMNS and len(self.names) > index + 1:
                more = f"and {len(self.names) - index:,} more: see Export"
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, more)
                break
            shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, name_width - 6)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown)
            if held_out is not None:
                folds = len(held_out.subsets)
                painter.setPen(QColor(colours.muted))
                right = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
                painter.drawText(line, right, f"{times_chosen[name]} of {folds}")
                for fold in range(folds):
                    mark = QRect(name_width + 90 * fold // folds, line.center().y() - 3, max(90 // folds - 2, 1), 8)
                    painter.fillRect(mark, QColor(colours.accent if fold < times_chosen[name] else colours.border))


class SummaryTab(Tab):
    def __init__(self) -> None:
        super().__init__()
        self.headline, self.explanation = label(look="headline", wrap=True), label(look="muted", wrap=True)
        self.held_out = Tile(
            "Chosen columns, held out", "The model's score on rows that the search never saw.", "main-tile"
        )
        self._all = Tile("All columns", "The same model and rows, with no selection.")
        self._guess = Tile("Guessing", "Always answering with the commonest class.")
        self._rules_score = Tile("The rules alone", "The fuzzy rules' own score on the same held-out rows.")
        tiles = ((self.held_out, 5), (self._all, 3), (self._guess, 3), (self._rules_score, 3))
        self._tiles = Frame(layout=row(*tiles))
        self.columns, self._folds_heading = ChosenColumns(), label("FOLDS THAT AGREE", "section")
        self._folds_heading.setToolTip("Stability: how many of the repeated searches chose the column too.")
        self._notices = label(look="small", wrap=True)
        self._rules = label(wrap=True)
        self._rules.setTextFormat(Qt.TextFormat.RichText)
        heading = row(label("CHOSEN COLUMNS", "section"), STRETCH, self._folds_heading)
        chosen = column(heading, self.columns, self._notices, STRETCH, spacing=6)
        heading = row(label("RULES", "section"), STRETCH, label("as they fit the training rows", "small"))
        self._rules_part = Frame(layout=column(heading, self._rules, STRETCH, spacing=6))
        self._findings = Frame(layout=row((chosen, 2), (self._rules_part, 3), spacing=26))
        page = column(
            self.headline, self.explanation, self._tiles, self._findings, STRETCH, spacing=10, margin=(4, 10, 6, 0)
        )
        self.figure = SearchFigure(compact=True)
        self.figure.setFixedHeight(150)
        self.setLayout(column((scrolling(Frame(layout=page)), 1), self.figure))

    def show_outcome(self, run: Run) -> None:
        result = run.result
        self._findings.setVisible(result is not None)
        self._tiles.setVisible(bool(run.dataset.target))
        self._rules_part.setVisible(bool(run.dataset.target))
        self._show_scores(run)
        if result is None:
            aim = f"predict {run.dataset.target}" if run.dataset.target else "represent the table"
            working = f"Searching for the columns that {aim}…", "The plots below follow it live."
            title, text = _WITHOUT_RESULT.get(run.state, working)
        else:
            title, text = headline(run.dataset, result), explanation(run.dataset, result)
            if run.state is State.VALIDATING and result.held_out is None:
                text = "Now repeating the search without some of the rows, to test it on them."
            self.columns.show_result(result)
            self._folds_heading.setVisible(result.held_out is not None)
            self._rules.setText(brief_rules(result.rules) if result.rules else "")
            self._notices.setText("\n".join([*stand_in_notes(result)[:3], *unsure_columns(result), *result.notices]))
        self.headline.setText(title)
        self.explanation.setText(text)

    def show_steps(self, run: Run) -> None:
        self.figure.show_history(run.history, run)

    def _show_scores(self, run: Run) -> None:
        scores, measure = run.result.scores if run.result else None, run.metric.name
        if scores is None:
            pending = not run.state.ended and run.validates
            for tile in (self.held_out, self._all, self._guess, self._rules_score):
                tile.show_score(
                    None, "being measured" if pending else "picked by hand" if run.found else "not measured"
                )
            if run.found is not None and (baselines := run.found.scores):  # these do not depend on the subset
                self._all.show_score(baselines.all_features, measure)
                self._guess.show_score(baselines.guess, measure)
            return
        low, high = scores.interval
        self.held_out.show_score(scores.subset, f"{measure}, 95% interval {100 * low:.0f} to {high:.0%}")
        self._all.show_score(scores.all_features, measure)
        self._guess.show_score(scores.guess, measure)
        self._rules_score.show_score(scores.rules, measure)
