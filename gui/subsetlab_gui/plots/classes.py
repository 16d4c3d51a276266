"""Held-out predictions by class: the confusion matrix, and the ROC curve."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from subsetlab.evaluation.class_scores import Confusion, Roc
from subsetlab.phrases import counted, percent
from subsetlab_gui.plots.figure import Figure, Plot, shortened

_MAX_NUMBERED = 14
_MAX_NAMED = 30


class ClassFigure(Figure):
    def show_scores(self, confusion: Confusion, roc: Roc | None) -> None:
        self.confusion = self._confusion(confusion)
        self.arrange([self.confusion, *([self._roc(roc)] if roc else [])])

    def _confusion(self, confusion: Confusion) -> Plot:
        colours, classes, counts = self.colours, confusion.classes, np.array(confusion.counts)
        shares, size = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), len(classes)
        plot = Plot(colours, "predicted class")
        plot.add_shading(shares, 1, colours.button, QRectF(-0.5, -0.5, size, size))
        plot.set_title("Confusion matrix", "&nbsp;rows of each true class")
        for true, predicted in np.argwhere(counts * (size <= _MAX_NUMBERED)):
            colour = "white" if shares[true, predicted] > 0.6 else colours.text
            number = pg.TextItem(f"{counts[true, predicted]:,}", colour, anchor=(0.5, 0.5))
            number.setFont(plot.getAxis("left").style["tickFont"])
            number.setPos(predicted, true)
            plot.addItem(number)
        for side, letters in (("left", 16), ("bottom", max(2, 50 // size))):
            named = list(enumerate(shortened(name, letters) for name in classes))
            plot.name_ticks(side, named[:: -(-size // _MAX_NAMED)])
        plot.invertY()
        plot.setRange(xRange=(-0.5, size - 0.5), yRange=(-0.5, size - 0.5), padding=0)

        def describe(x: float, y: float) -> list[str]:
            true, predicted = (min(max(round(each), 0), size - 1) for each in (y, x))
            rows = f"{counted(counts[true, predicted], 'row')}, {percent(shares[true, predicted])} of that class"
            return [f"Truly {classes[true]}, predicted {classes[predicted]}", rows]

        plot.describe = describe
        return plot

    def _roc(self, roc: Roc) -> Plot:
        colours = self.colours
        false, true = np.array(roc.false_positive_rates), np.array(roc.true_positive_rates)
        plot = Plot(colours, "false positive rate")
        plot.set_title(f"ROC for {shortened(roc.positive, 16)}", f"&nbsp;true positive rate; AUC {roc.area:.3f}")
        plot.addItem(pg.PlotCurveItem([0, 1], [0, 1], pen=pg.mkPen(colours.faint, style=Qt.PenStyle.DashLine)))
        plot.add_line(false, true, colours.series[0])
        plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        plot.describe = lambda x, y: [
            f"Finding {percent(np.interp(x, false, true))} of {roc.positive}",
            f"costs {percent(min(max(x, 0), 1))} of the others as false alarms",
        ]
        return plot
