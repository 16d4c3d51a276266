"""How the held-out score came about: by model, by class or predicted value, and by fold."""

from subsetlab.reporting.run.tables import band_sheet, class_sheet, fold_sheet, metric_sheet, model_sheet
from subsetlab.reporting.run.validation import (
    evidence_model,
    evidence_samples,
    how_split,
    model_account,
    search_score_caution,
    verdict,
)
from subsetlab.runs.run import Run
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.plots.classes import ClassFigure
from subsetlab_gui.plots.predictions import PredictionFigure
from subsetlab_gui.widgets.basic import STRETCH, Frame, column, label, row, scrolling
from subsetlab_gui.widgets.sheet_view import TitledSheet


class ValidationTab(Tab):
    def __init__(self) -> None:
        super().__init__()
        self.verdict, self.text = label(wrap=True), label(look="muted", wrap=True)
        self.model = label(look="muted", wrap=True)
        self.models, self.classes, self.folds = TitledSheet(0), TitledSheet(0), TitledSheet(5)
        self.scores = TitledSheet(0)
        self.figure, self.predictions = ClassFigure(), PredictionFigure()
        self.predictions.setFixedHeight(270)
        tables = row((self.models, 2), (self.classes, 3), spacing=24)
        parts = self.model, self.predictions, self.figure, tables, self.scores, self.folds, self.text
        self._findings = Frame(layout=column(*parts, spacing=14))
        page = column(self.verdict, self._findings, STRETCH, spacing=14, margin=(4, 12, 6, 0))
        self.setLayout(column(scrolling(Frame(layout=page))))

    def show_outcome(self, run: Run) -> None:
        held_out = run.result.held_out if run.result else None
        self._findings.setVisible(held_out is not None)
        if held_out is None:
            self.verdict.setText(_why_none(run))
            return
        result, confusion = run.answer, held_out.confusion
        self.verdict.setText(verdict(held_out))
        notes = (
            how_split(run.dataset, held_out),
            search_score_caution(run),
            *evidence_model(result),
            *evidence_samples(result),
        )
        self.model.setText("".join(model_account(run)))
        self.model.setVisible(result.model is not None)
        self.text.setText("\n\n".join(notes))
        self.models.show_sheet(model_sheet(result.evidence, result.metric) if result.evidence else None)
        self.scores.show_sheet(metric_sheet(held_out))
        self.folds.show_sheet(fold_sheet(held_out))
        self.figure.setVisible(confusion is not None)
        self.predictions.setVisible(confusion is None)
        if confusion is not None:
            self.classes.show_sheet(class_sheet(confusion))
            self.figure.setFixedHeight(min(max(225, 80 + 13 * len(confusion.classes)), 440))
            self.figure.show_scores(confusion, held_out.roc)
        elif held_out.predictions is not None:
            self.classes.show_sheet(band_sheet(held_out.predictions))
            self.predictions.show_predictions(run.dataset.target, held_out.predictions)


def _why_none(run: Run) -> str:
    if not run.dataset.target:
        return "With nothing to predict, there is nothing to test on held-out rows."
    if run.result is not None and run.result.picked:
        return (
            "This subset was picked by hand after the scores were seen, so no rows were held out from that choice. "
            "The Features tab leads back to the search's own subset and its validation."
        )
    if run.state.ended:
        return "This run has no held-out score. For one, let a run finish with at least 2 held-out folds."
    return "The held-out score appears here when the run has finished."
