"""Scoring another file with a run's model or its rules."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLayout, QMessageBox, QPushButton, QWidget

from subsetlab.data.opening import open_table
from subsetlab.io.origin import ReadOptions
from subsetlab.io.writing.atomic import write_file
from subsetlab.phrases import counted
from subsetlab.reporting.exports import protect_source
from subsetlab.reporting.predictions import Predicted, predict_table
from subsetlab.reporting.predictors import provenance, score_cautions, scored
from subsetlab.runs.run import Run
from subsetlab.storage.predictors import ScoredPredictor
from subsetlab.targets.metrics import METRICS
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, Dialog, Frame, button, column, label, row

_MAX_NOTICES = 8
_NO_MODEL = "This run has no model: it was stopped early, or saved by an earlier release. Run it again to get one."


class ScoreDialog(Dialog):
    """The model and the rules side by side, each with its held-out score."""

    def __init__(self, owner: QWidget, session: Session, run: Run) -> None:
        super().__init__(owner, "Score a file", 620, 0)
        self._owner, self._session, self._run = owner, session, run
        result, rules = run.answer, run.rules
        model = scored(result, result.model) if result.model else None
        with_rules = scored(result, rules)
        self.use_model = self._button("Use the model…", model, "primary")
        self.use_rules = self._button("Use the rules…", with_rules, "" if model else "primary")
        (self.use_model if model else self.use_rules).setDefault(True)
        about_model = _NO_MODEL if result.model is None else f"The {result.model.name} that the Summary scores."
        about_rules = f"{counted(len(rules.rules), 'rule')} that you can read. Each prediction names its main rule."
        tiles = row(
            (_tile("The model", about_model, model, self.use_model), 1),
            (_tile("The rules", about_rules, with_rules, self.use_rules), 1),
            spacing=12,
        )
        heading = label(f"Predict {run.dataset.target} for each row of another table", "strong", wrap=True)
        note = label(
            "You choose the table next. It is saved as a new CSV file, with the predictions added.", "muted", True
        )
        self.setLayout(
            column(heading, note, (tiles, 1), row(STRETCH, button("Cancel", self.reject)), spacing=10, margin=16)
        )
        self.resize(self.width(), self.heightForWidth(self.width()))  # a window does not grow to fit wrapped text

    def _button(self, text: str, offer: ScoredPredictor | None, look: str) -> QPushButton:
        def choose() -> None:
            self.accept()
            if offer is not None:
                score_file(self._owner, self._session, self._run, offer)

        made = button(text, choose, look)
        made.setEnabled(offer is not None)
        return made


def _tile(title: str, about: str, offer: ScoredPredictor | None, use: QPushButton) -> Frame:
    figures: list[QLayout | QWidget] = []
    if offer is not None and offer.held_out is not None:
        figures.append(label("ON HELD-OUT ROWS", "section"))
        for key, value in offer.held_out.scores.items():
            figures.append(row(label(METRICS[key].title), STRETCH, label(METRICS[key].show(value), "strong")))
        figures += [label(caution, "problem", wrap=True) for caution in score_cautions(offer.held_out)]
    elif offer is not None:
        figures.append(label("No held-out score", "muted"))
    description = label(about, "muted", wrap=True)
    description.setAlignment(Qt.AlignmentFlag.AlignTop)
    description.setMinimumHeight(3 * description.fontMetrics().lineSpacing())  # so that the two tiles' scores line up
    return Frame(
        "tile",
        column(
            label(title, "headline"),
            description,
            *figures,
            STRETCH,
            column(use, margin=(0, 6, 0, 0)),
            spacing=6,
            margin=12,
        ),
    )


def score_file(owner: QWidget, session: Session, run: Run, offer: ScoredPredictor) -> None:
    """The file is read before asking where to save, so that a missing column is reported first."""
    predictor, learned_from = offer.predictor, run.dataset.table.source
    chosen, _ = QFileDialog.getOpenFileName(
        owner, "Choose the table to score", str(learned_from.parent if learned_from else Path.home())
    )
    if not chosen:
        return
    source = Path(chosen)

    def ask_where(predicted: Predicted) -> None:
        saver = Saver(owner, session)
        saver.folder = source.parent
        if path := saver.ask_file("Save the predictions", f"{source.name.partition('.')[0]}-predictions.csv", ["csv"]):
            session.workers.start(lambda: save(predicted, path), lambda _: report(predicted, path))

    def save(predicted: Predicted, path: Path) -> None:
        protect_source(source, path)
        protect_source(learned_from, path)
        write_file(path, predicted.csv)

    def report(predicted: Predicted, path: Path) -> None:
        session.activity.emit(f"Saved {path}")
        notices = [*predicted.notices[:_MAX_NOTICES], *["…"] * (len(predicted.notices) > _MAX_NOTICES)]
        text = "\n\n".join([predicted.summary, provenance(offer), *notices, f"Saved {path}"])
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Predictions saved", text, QMessageBox.StandardButton.Ok, owner)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    reading, activity = ReadOptions(missing=predictor.missing), f"Scoring {source.name}…"
    session.workers.start(
        lambda: predict_table(predictor, open_table(source, reading, keep_cells=True)), ask_where, activity=activity
    )
