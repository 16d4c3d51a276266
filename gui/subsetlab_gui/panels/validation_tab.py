"""How the held-out score came about, fold by fold."""

from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from subsetlab.phrases import percent
from subsetlab.runs.run import Run
from subsetlab.runs.summary import how_validated
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.widgets import STRETCH, column, label, plain_table, tooltip

_HEADINGS = ("Fold", "Rows held out", "Chosen columns", "All columns", "What this fold's search chose")


class ValidationTab(Tab):
    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.folds = QTableWidget(0, len(_HEADINGS))
        self.folds.setAccessibleName("Folds")
        self.folds.setHorizontalHeaderLabels(_HEADINGS)
        self.folds.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        plain_table(self.folds)
        self.folds.setColumnWidth(0, 50)
        self.folds.setColumnWidth(2, 115)
        self.folds.horizontalHeader().setStretchLastSection(True)
        layout = column(self.text, (self.folds, 1000), STRETCH, spacing=16)
        layout.setContentsMargins(4, 12, 0, 0)
        self.setLayout(layout)

    def show_outcome(self, run: Run) -> None:
        held_out = run.result.held_out if run.result else None
        self.folds.setVisible(held_out is not None)
        if held_out is None:
            self.text.setText(
                "This run has no held-out score. For one, let a run finish with at least 2 held-out folds."
                if run.state.ended
                else "The held-out score appears here when the run has finished."
            )
            return
        self.text.setText("\n\n".join(how_validated(run.dataset, run.answer.search_score, held_out)))
        self.folds.setRowCount(len(held_out.folds))
        for place, fold in enumerate(held_out.folds):
            chosen = f"{len(fold.selected):,}: {', '.join(fold.selected[:100])}"
            cells = (str(place + 1), f"{fold.rows:,}", percent(fold.accuracy), percent(fold.all_features), chosen)
            for position, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setToolTip(tooltip(text))
                self.folds.setItem(place, position, item)
