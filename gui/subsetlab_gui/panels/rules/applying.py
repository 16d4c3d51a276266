"""Applying the rules to another file."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from subsetlab.data.opening import open_table
from subsetlab.io.origin import ReadOptions
from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.exports import protect_source
from subsetlab.reporting.predictions import Predicted, predict_table
from subsetlab.runs.run import Run
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.state.session import Session

_MAX_NOTICES = 8


def apply_to_file(owner: QWidget, session: Session, run: Run) -> None:
    """The file is read before asking where to save, so that a missing column is reported first."""
    rules, learned_from = run.rules, run.dataset.table.source
    chosen, _ = QFileDialog.getOpenFileName(
        owner, "Apply the rules to a table", str(learned_from.parent if learned_from else Path.home())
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
        text = "\n\n".join([predicted.summary, *notices, f"Saved {path}"])
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Predictions saved", text, QMessageBox.StandardButton.Ok, owner)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    reading, activity = ReadOptions(missing=rules.missing), f"Applying the rules to {source.name}…"
    session.workers.start(
        lambda: predict_table(rules, open_table(source, reading, keep_cells=True)), ask_where, activity=activity
    )
