"""The answer at a glance."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from subsetlab.evaluation.held_out import HeldOut
from subsetlab.reporting.run.summary import explanation, headline, stand_in_notes, unsure_columns
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run, State
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import Metric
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
    def __init__(self, title: str, meaning: str, field: str, look: str = "tile") -> None:
        """It shows this `field` of a run's `Scores`."""
        self._field = field
        self.figure, self._detail, self.error = label(look="figure"), ShortLabel(look="small"), ShortLabel(look="small")
        lines = ShortLabel(title, "small"), self.figure, self._detail, self.error
        super().__init__(look, column(*lines, spacing=0, margin=9))
        self.setToolTip(tooltip(meaning))
        self.error.setToolTip(tooltip("The mean absolute error on held-out rows, in the target's units."))

    def show_none(self, reason: str) -> None:
        self.figure.setText("–")
        self._detail.setText(reason)
        self.error.setText("")

    def show_score(self, held_out: HeldOut, metric: Metric) -> None:
        scores, usual = held_out.scores[metric.id], held_out.without_wild
        self.figure.setText(metric.show(getattr(scores, self._field)))
        low, high = scores.interval
        span = f"{100 * low:.0f} to {high:.0%}" if metric.is_share else f"{low:.2f} to {high:.2f}"
        detail = f", 95% interval {span}" if self._field == "subset" else " (variation explained)" * (metric.id == "r2")
        self._detail.setText(metric.name + detail.replace("-", "−"))
        if errors := (usual or held_out).scores.get("mae"):
            note = ", without wild values" * bool(usual and self._field == "subset")
            self.error.setText(f"typical error {METRICS['mae'].show(getattr(errors, self._field))}{note}")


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
            "Chosen columns, held out", "The model's score on rows that the search never saw.", "subset", "main-tile"
        )
        self._all = Tile("All columns", "The same model and rows, with no selection.", "all_features")
        self._guess = Tile("Guessing", "Always answering with the commonest class, or the middle value.", "guess")
        self._rules_score = Tile("The rules alone", "The fuzzy rules' own score on the same held-out rows.", "rules")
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
                text += " A column that no repeat chooses is dropped." * run.plan.method.confirmed_by_folds
            self.columns.show_result(result)
            self._folds_heading.setVisible(result.held_out is not None)
            self._rules.setText(brief_rules(result.rules) if result.rules else "")
            self._notices.setText("\n".join([*stand_in_notes(result)[:3], *unsure_columns(result), *result.notices]))
        self.headline.setText(title)
        self.explanation.setText(text)

    def show_steps(self, run: Run) -> None:
        self.figure.show_history(run.history, run)

    def _show_scores(self, run: Run) -> None:
        held_out, tiles = run.result and run.result.held_out, (self.held_out, self._all, self._guess, self._rules_score)
        pending = not run.state.ended and run.validates
        for tile in tiles:
            tile.error.setVisible(run.dataset.sample.predicts_number)
            if held_out:
                tile.show_score(held_out, run.metric)
            elif run.found and run.found.held_out and tile in (self._all, self._guess):  # whatever the subset
                tile.show_score(run.found.held_out, run.metric)
            else:
                tile.show_none("being measured" if pending else "picked by hand" if run.found else "not measured")
