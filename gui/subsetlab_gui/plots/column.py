"""How one column goes with the target: its distribution in each class, or a number's mean across it."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from subsetlab.arrays import Doubles
from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.profiles import Distribution, profile
from subsetlab.evaluation.target_means import TargetMeans
from subsetlab.phrases import amount, counted
from subsetlab_gui.plots.figure import Plot, line_pen, shortened, swatch, translucent
from subsetlab_gui.plots.scale import Scale

_MAX_OVERLAID = 4
_MAX_NAMED = 12
# Above the first bar, in bars.
_LABEL_ROOM = 0.9


class ColumnPlot(Plot):
    def show_column(self, dataset: Dataset, name: str) -> None:
        self.clear()
        found = profile(dataset, name)
        if isinstance(found, TargetMeans):
            self._show_means(name, found, dataset.target)
        else:
            self._show_distribution(name, found, dataset.classes)

    def _show_means(self, name: str, found: TargetMeans, target: str) -> None:
        """Bars start at the mean of all rows, since a target's zero may be far from all its values."""
        means, lines, colours = np.array(found.means), np.arange(len(found.means)), self.colours
        self.set_title(shortened(name, 22))
        self.set_x_label(f"mean {shortened(target, 14)}")
        self.add_bars(colours.series[0], x0=found.overall, x1=means, y=lines, height=0.7)
        spare = 0.08 * (np.ptp(means) or abs(found.overall) or 1)
        scale = Scale(means.min() - spare, means.max() + spare)
        dashed, on_the_right = pg.mkPen(colours.muted, style=Qt.PenStyle.DashLine), found.overall > np.mean(scale.span)
        self.add_rule(found.overall, 90, dashed, "all rows", _LABEL_ROOM / 2 / (len(means) + 1), bool(on_the_right))
        self.name_ticks("bottom", scale.ticks(5))
        self.name_ticks("left", enumerate(shortened(each, 16) for each in found.names))
        self.invertY()
        self.setRange(xRange=scale.span, yRange=(-0.6 - _LABEL_ROOM, len(means) - 0.4), padding=0)

        def describe(x: float, y: float) -> list[str]:
            bar = min(max(round(y), 0), len(means) - 1)
            return [
                f"{name}: {found.names[bar]}",
                f"Mean {target} {amount(means[bar])} in {counted(found.rows[bar], 'row')}, "
                f"against {amount(found.overall)} in all",
            ]

        self.describe = describe

    def _show_distribution(self, name: str, spread: Distribution, classes: Sequence[str]) -> None:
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
