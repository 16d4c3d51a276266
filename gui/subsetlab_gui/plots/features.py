"""The score against the size of the subset, and the Features tab's figure."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from subsetlab.runs.result import Result
from subsetlab_gui.plots.column import ColumnPlot
from subsetlab_gui.plots.figure import Figure, Plot, translucent
from subsetlab_gui.widgets import theme


class SizePlot(Plot):
    def __init__(self, colours: theme.Colours) -> None:
        super().__init__(colours, "columns")
        self.getAxis("left").setWidth(30)

    def show_curves(self, result: Result, others: Sequence[Result]) -> None:
        """The others' curves take the series colours after the first. One in another metric is left out."""
        self.clear()
        self.describe = lambda x, y: []
        metric, unit = result.metric, 100 if result.metric.is_share else 1
        self.set_title(f"Held-out {metric.name}{', %' * metric.is_share}", "&nbsp;by size")
        if result.evidence is None or result.scores is None:
            self.set_title("Score by size", "&nbsp;comes with the further evidence")
            return
        colours, dashed = self.colours, pg.mkPen(self.colours.muted, style=Qt.PenStyle.DashLine)
        curve, chosen, everything = result.evidence.curve, len(result.selected), unit * result.scores.all_features
        sizes, _, lows, highs = np.array(curve).T * [[1], [unit], [unit], [unit]]
        band = translucent(colours.series[0], 45)
        self.addItem(pg.FillBetweenItem(pg.PlotCurveItem(sizes, lows), pg.PlotCurveItem(sizes, highs), band))
        self.add_rule(chosen, 90, dashed, f"recommended: {chosen}", position=0.08, before=chosen > 0.55 * sizes[-1])
        self.add_rule(everything, 0, pg.mkPen(colours.faint), "all columns", position=0.02, before=False)
        headline = unit * result.scores.subset
        self.add_dots([chosen], [headline], colours.text, 9).setSymbol("d")
        self.set_x_label("columns (◆ headline score)")
        heights, widest = [*lows, *highs, everything, headline], sizes[-1]
        for index, each in enumerate([result, *others]):
            if each.evidence is not None and each.metric is metric:
                x, y, *_ = np.array(each.evidence.curve).T * [[1], [unit], [unit], [unit]]
                self.add_line(x, y, colours.of_class(index))
                self.add_dots(x, y, colours.of_class(index), 4 if index else 7)
                heights, widest = [*heights, *y], max(widest, x[-1])
        step = int(-(-widest // 6))
        self.getAxis("bottom").setTicks([[(size, f"{size:,}") for size in range(step, int(widest) + 1, step)]])
        # An interval of R² has no lower limit, and one long one would flatten the curve.
        lowest = max(min(heights), min(-unit / 2, everything, headline))
        self.setRange(xRange=(0.5, widest + 0.3), yRange=(lowest - unit / 100, max(heights) + unit / 100), padding=0.03)

        def describe(x: float, y: float) -> list[str]:
            point = curve[np.abs(sizes - x).argmin()]
            score, low, high = map(metric.show, point[1:])
            own = f"With the subset that each fold chose, whatever its size: {metric.show(headline / unit)}"
            return [
                f"With each fold's best {point.size:,}: {score} (95% interval {low} to {high})",
                *[own] * (point.size == chosen),
                "Click to use this many.",
            ]

        self.describe = describe


class FeatureFigure(Figure):
    def prepare(self, with_curve: bool) -> None:
        if self.needs_plots():
            self.sizes, self.column = SizePlot(self.colours), ColumnPlot(self.colours)
        self.arrange(*[[self.sizes]] * with_curve, [self.column])
