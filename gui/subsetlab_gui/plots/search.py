"""A search's curves and its heat map of column weights."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from subsetlab.arrays import Doubles, Ints
from subsetlab.methods.base import PHASES
from subsetlab.phrases import percent
from subsetlab.runs.result import History
from subsetlab.runs.run import Run
from subsetlab_gui import theme
from subsetlab_gui.plots.figure import Figure, Plot, shortened, swatch

_MOST_ROWS = 100
_MOST_POINTS = 600
_NAME_HEIGHT = 12
_LONGEST_NAME = 22


class CurvePlot(Plot):
    def __init__(self, colours: theme.Colours, x_label: str, pens: tuple[str, ...], least_span: float) -> None:
        super().__init__(colours, x_label)
        self._least_span = least_span
        self._pruning: pg.InfiniteLine | None = None
        self.lines = [pg.PlotCurveItem(pen=pg.mkPen(pen, width=1.5), antialias=True) for pen in pens]
        for curve in reversed(self.lines):
            self.addItem(curve)
        self.getAxis("left").setWidth(38)

    def mark_pruning(self, history: History, count: int) -> None:
        """Explains why the score can fall at the very end."""
        if self._pruning is None:
            pen = pg.mkPen(self.colours.faint, style=Qt.PenStyle.DashLine)
            words = {"position": 0.1, "color": self.colours.muted, "anchors": [(1, 0.5), (1, 0.5)]}
            self._pruning = pg.InfiniteLine(pen=pen, label="lucky columns dropped", labelOpts=words)
            self._pruning.label.setFont(self.getAxis("left").style["tickFont"])
            self.addItem(self._pruning)
        pruned = "prune" in history.phases[:count]
        self._pruning.setVisible(pruned)
        if pruned:
            self._pruning.setValue(history.phases.index("prune"))

    def show_series(self, series: list[Doubles], count: int, span: int) -> None:
        """Draw the first `count` points. The axes fit all of them, so that they hold still in a replay."""
        places = _thinned(count)
        for curve, values in zip(self.lines, series, strict=True):
            curve.setData(places + 1, values[places])
        low, high = (min(map(np.min, series)), max(map(np.max, series))) if len(series[0]) else (0, self._least_span)
        spare = max(self._least_span - (high - low), 0) / 2
        self.setRange(xRange=(0, span), yRange=(low - spare, high + spare), padding=0.04)


class HeatMap(Plot):
    def __init__(self, colours: theme.Colours, x_label: str, named: bool) -> None:
        super().__init__(colours, x_label)
        self.image = pg.ImageItem(axisOrder="col-major")
        self.image.setColorMap(pg.colormap.get("viridis"))
        self.addItem(self.image)
        self.invertY()
        #: The history's column in each row of the map.
        self.rows: Ints = np.zeros(0, np.int64)
        self._names: list[tuple[int, str]] = []
        if named:
            self.getAxis("left").setStyle(hideOverlappingLabels=False)
            self.vb.sigResized.connect(self._label_rows)
        else:
            self.hideAxis("left")

    def show_weights(self, history: History, count: int, span: int) -> None:
        self.image.setVisible(count > 0)
        if count == 0:
            self._names = []
        else:
            priority = np.lexsort((-history.weights[-1], ~history.masks[-1]))[:_MOST_ROWS]
            self.rows = np.sort(priority)
            self.image.setImage(history.weights[np.ix_(_thinned(count), self.rows)], levels=(0, 1))
            self.image.setRect(QRectF(0.5, 0, count, len(self.rows)))
            self.setRange(xRange=(0.5, span + 0.5), yRange=(0, len(self.rows)), padding=0)
            chosen = history.masks[count - 1]
            self._names = [
                (
                    row,
                    shortened(history.columns[priority[place]], _LONGEST_NAME)
                    + (" ●" if chosen[priority[place]] else ""),
                )
                for place, row in enumerate(np.searchsorted(self.rows, priority).tolist())
            ]
        self._label_rows()

    def _label_rows(self) -> None:
        """Name as many rows as fit, the chosen and the weightiest first."""
        gap = _NAME_HEIGHT * len(self._names) / max(self.vb.height(), 1)
        ticks: list[tuple[float, str]] = []
        for row, name in self._names:
            if all(abs(row + 0.5 - other) >= gap for other, _ in ticks):
                ticks.append((row + 0.5, name))
        self.getAxis("left").setTicks([ticks])


class SearchFigure(Figure):
    """The compact form is one low row, without the subset's size."""

    def __init__(self, compact: bool = False, colours: theme.Colours | None = None) -> None:
        super().__init__(colours)
        self._compact = compact

    def show_history(self, history: History, run: Run, count: int | None = None) -> None:
        if self.needs_plots():
            self._build()
        count = len(history) if count is None else count
        span = max(len(history), run.plan.settings.get("iterations", 1) if run.result is None else 1)
        self.accuracy.set_title(f"Search {'balanced ' if run.balanced else ''}accuracy, %")
        self.accuracy.show_series([100 * history.scores], count, span)
        self.accuracy.mark_pruning(history, count)
        self.fitness.show_series([history.best_fitness, history.mean_fitness], count, span)
        if not self._compact:
            self.sizes.show_series([history.sizes], count, span)
        self.heat_map.show_weights(history, count, span)
        self._title_heat_map(history, run)
        for plot in self.ci.items:
            plot.describe = partial(self._describe, plot, history, count)

    def _build(self) -> None:
        colours, x_label = self.colours, "" if self._compact else "iteration"
        self.accuracy = CurvePlot(colours, x_label, (colours.series[0],), least_span=2)
        self.fitness = CurvePlot(colours, x_label, colours.series[:2], least_span=0.02)
        self.fitness.set_title(
            "Fitness", f"&nbsp;{swatch('best', colours.series[0])} {swatch('mean', colours.series[1])}"
        )
        self.heat_map = HeatMap(colours, x_label, named=not self._compact)
        self.ci.addItem(self.accuracy, 0, 0)
        self.ci.addItem(self.fitness, 0, 1)
        if self._compact:
            self.ci.addItem(self.heat_map, 0, 2)
            return
        self.sizes = CurvePlot(colours, x_label, (colours.series[2],), least_span=4)
        self.sizes.set_title("Columns in the best subset")
        self.ci.addItem(self.sizes, 0, 2)
        self.ci.addItem(self.heat_map, 1, 0, colspan=3)
        self.ci.layout.setRowStretchFactor(0, 1)
        self.ci.layout.setRowStretchFactor(1, 2)

    def _title_heat_map(self, history: History, run: Run) -> None:
        title = run.plan.method.weights_title
        if self._compact:
            self.heat_map.set_title(f"{title.partition(':')[0]}, by column and iteration")
            return
        shades = pg.colormap.get("viridis").map(np.linspace(0, 1, 8), mode="qcolor")
        scale = "".join(f'<span style="color:{shade.name()}">█</span>' for shade in shades)
        cut = f"(top {_MOST_ROWS} of {len(history.columns):,})" if len(history.columns) > _MOST_ROWS else ""
        self.heat_map.set_title(title, f"{cut} &nbsp; 0 {scale} 1 &nbsp; ● in the best subset")

    def _describe(self, plot: Plot, history: History, count: int, x: float, y: float) -> list[str]:
        step = round(x) - 1
        if not 0 <= step < count:
            return []
        if plot is self.heat_map:
            column = self.heat_map.rows[min(max(int(y), 0), len(self.heat_map.rows) - 1)]
            return [f"Iteration {step + 1:,}", f"{history.columns[column]}: {history.weights[step, column]:.2f}"]
        return [
            f"Iteration {step + 1:,}. {PHASES[history.phases[step]]}",
            f"Search score {percent(history.scores[step])} (not held out), subset of {history.masks[step].sum():,}",
            f"Fitness (score less the cost of columns): best {history.best_fitness[step]:.3f}, "
            f"mean {history.mean_fitness[step]:.3f}",
        ]


def _thinned(count: int) -> Ints:
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.int64)
