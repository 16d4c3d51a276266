"""The score against the size of the subset, and one column's distribution in each class."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from subsetlab.arrays import Doubles
from subsetlab.evaluation.profiles import Distribution
from subsetlab.phrases import percent
from subsetlab.runs.result import Result
from subsetlab_gui.plots.figure import Figure, Plot, line_pen, shortened, swatch, translucent
from subsetlab_gui.widgets import theme

_MAX_OVERLAID = 4
_MAX_NAMED = 12


class SizePlot(Plot):
    def __init__(self, colours: theme.Colours) -> None:
        super().__init__(colours, "columns")
        self.getAxis("left").setWidth(30)

    def show_curves(self, result: Result, others: Sequence[Result]) -> None:
        """The others' curves take the series colours after the first."""
        self.clear()
        self.describe = lambda x, y: []
        self.set_title(f"Held-out {result.metric.name}, %", "&nbsp;by size")
        if result.evidence is None or result.scores is None:
            self.set_title("Score by size", "&nbsp;comes with the further evidence")
            return
        colours, dashed = self.colours, pg.mkPen(self.colours.muted, style=Qt.PenStyle.DashLine)
        curve, chosen, everything = result.evidence.curve, len(result.selected), 100 * result.scores.all_features
        sizes, _, lows, highs = np.array(curve).T * [[1], [100], [100], [100]]
        band = translucent(colours.series[0], 45)
        self.addItem(pg.FillBetweenItem(pg.PlotCurveItem(sizes, lows), pg.PlotCurveItem(sizes, highs), band))
        self.add_rule(chosen, 90, dashed, f"recommended: {chosen}", position=0.08, before=chosen > 0.55 * sizes[-1])
        self.add_rule(everything, 0, pg.mkPen(colours.faint), "all columns", position=0.02, before=False)
        headline = 100 * result.scores.subset
        self.add_dots([chosen], [headline], colours.text, 9).setSymbol("d")
        self.set_x_label("columns (◆ headline score)")
        heights, widest = [*lows, *highs, everything, headline], sizes[-1]
        for index, each in enumerate([result, *others]):
            if each.evidence is not None:
                x, y, *_ = np.array(each.evidence.curve).T * [[1], [100], [100], [100]]
                self.add_line(x, y, colours.of_class(index))
                self.add_dots(x, y, colours.of_class(index), 4 if index else 7)
                heights, widest = [*heights, *y], max(widest, x[-1])
        step = int(-(-widest // 6))
        self.getAxis("bottom").setTicks([[(size, f"{size:,}") for size in range(step, int(widest) + 1, step)]])
        self.setRange(xRange=(0.5, widest + 0.3), yRange=(min(heights) - 1, max(heights) + 1), padding=0.03)

        def describe(x: float, y: float) -> list[str]:
            point = curve[np.abs(sizes - x).argmin()]
            score = f"{percent(point.score)} (95% interval {percent(point.low)} to {percent(point.high)})"
            own = [f"With the subset that each fold chose, whatever its size: {headline:.1f}%"] * (point.size == chosen)
            return [f"With each fold's best {point.size:,}: {score}", *own, "Click to use this many."]

        self.describe = describe


class DistributionPlot(Plot):
    def show_column(self, name: str, spread: Distribution, classes: Sequence[str]) -> None:
        self.clear()
        shares = 100 * np.array(spread.shares)
        edges = np.array(spread.edges or np.arange(len(spread.names) + 1) - 0.5, np.float64)
        self.set_title(shortened(name, 26), "&nbsp;% of each class" if classes else "&nbsp;% of rows")
        ticks = [(index, shortened(bar, max(3, 40 // len(spread.names)))) for index, bar in enumerate(spread.names)]
        if spread.edges:
            self.getAxis("bottom").setTicks(None)
        else:
            self.name_ticks("bottom", ticks)
        self.setXRange(edges[0], edges[-1], padding=0)
        banded = len(shares) > _MAX_OVERLAID
        self.invertY(banded)
        if banded:
            self._show_bands(shares, edges, classes)
        else:
            self._show_overlaid(shares, edges, classes, bars=not spread.edges)

        def describe(x: float, y: float) -> list[str]:
            bar = int(np.searchsorted(edges, x)) - 1
            if not 0 <= bar < shares.shape[1]:
                return []
            where = spread.names[bar] if spread.names else f"{edges[bar]:.4g} to {edges[bar + 1]:.4g}"
            indices = [min(max(int(y), 0), len(shares) - 1)] if banded else range(len(shares))
            parts = (f"{shares[each, bar]:.1f}% of {classes[each] if classes else 'the rows'}" for each in indices)
            return [f"{name}: {where}", *parts]

        self.describe = describe

    def _show_overlaid(self, shares: Doubles, edges: Doubles, classes: Sequence[str], bars: bool) -> None:
        for index, heights in enumerate(shares):
            colour = self.colours.of_class(index)
            if bars:
                width = 0.76 / len(shares)
                self.add_bars(colour, x0=edges[:-1] + 0.12 + width * index, height=heights, width=0.92 * width)
            else:
                outline, fill = line_pen(colour), translucent(colour, 50)
                self.addItem(pg.PlotCurveItem(edges, heights, stepMode="center", pen=outline, fillLevel=0, brush=fill))
        keys = (swatch(shortened(name, 36 // len(shares)), self.colours.of_class(n)) for n, name in enumerate(classes))
        self.set_x_label("", " ".join(keys))
        self.getAxis("left").setTicks(None)
        self.setYRange(0, 1.05 * shares.max(initial=1), padding=0)

    def _show_bands(self, shares: Doubles, edges: Doubles, classes: Sequence[str]) -> None:
        area = QRectF(edges[0], 0, edges[-1] - edges[0], len(classes))
        self.add_shading(shares, shares.max(initial=1), self.colours.accent, area)
        self.set_x_label("a band for each class; stronger colour, more rows")
        named = [(index + 0.5, shortened(name, 10)) for index, name in enumerate(classes)]
        self.name_ticks("left", named[:: -(-len(named) // _MAX_NAMED)])
        self.setYRange(0, len(classes), padding=0)


class FeatureFigure(Figure):
    def prepare(self, with_curve: bool) -> None:
        if self.needs_plots():
            self.sizes, self.column = SizePlot(self.colours), DistributionPlot(self.colours)
        self.arrange(*[[self.sizes]] * with_curve, [self.column])
