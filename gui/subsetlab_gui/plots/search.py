"""A search's curves and its heat map of column weights."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from subsetlab.arrays import Doubles
from subsetlab.methods.base import PHASES
from subsetlab.methods.report import MUTATIONS
from subsetlab.phrases import percent
from subsetlab.reporting.run.summary import score_name
from subsetlab.runs.result import History
from subsetlab.runs.run import Run
from subsetlab_gui.plots.charts import ChartPlot
from subsetlab_gui.plots.figure import Figure, Plot, line_pen, swatch, thinned
from subsetlab_gui.plots.heat_map import MAX_ROWS, HeatMap
from subsetlab_gui.widgets import theme

#: The phases that drop columns by a test of their own, and what the curves say of them.
_DROPS = {"prune": "columns pruned", "confirm": "checked by folds"}


class CurvePlot(Plot):
    def __init__(self, colours: theme.Colours, x_label: str, pens: tuple[str, ...], least_span: float) -> None:
        super().__init__(colours, x_label)
        self._least_span = least_span
        self._drops: dict[str, pg.InfiniteLine] = {}
        self.lines = [pg.PlotCurveItem(pen=line_pen(pen), antialias=True, connect="finite") for pen in pens]
        for curve in reversed(self.lines):
            self.addItem(curve)
        self.marks = self.add_dots([], [], colours.series[1], 7)
        self.getAxis("left").setWidth(38)

    def mark_pruning(self, history: History, count: int) -> None:
        """Explains why the score can fall at the very end."""
        for phase, words in _DROPS.items():
            reached = phase in history.phases[:count]
            if reached and phase not in self._drops:
                pen = pg.mkPen(self.colours.faint, style=Qt.PenStyle.DashLine)
                self._drops[phase] = self.add_rule(0, 90, pen, words, position=0.1, before=True)
            if phase in self._drops:
                self._drops[phase].setVisible(reached)
            if reached:
                self._drops[phase].setValue(history.phases.index(phase))

    def show_series(self, series: list[Doubles], count: int, span: int) -> None:
        """Draw the first `count` points. The axes fit all of them, so that they hold still in a replay."""
        indices = thinned(count)
        for curve, values in zip(self.lines, series, strict=True):
            curve.setData(indices + 1, values[indices])
        known = (joined := np.concatenate(series))[~np.isnan(joined)]
        low, high = (known.min(), known.max()) if len(known) else (0, self._least_span)
        spare = max(self._least_span - (high - low), 0) / 2
        self.setRange(xRange=(0, span), yRange=(low - spare, high + spare), padding=0.04)


def _fitness_names(own_model: bool) -> tuple[str, str]:
    """A method with a model of its own keeps the fittest subset that it has tried, until the folds check it."""
    return ("kept", "tried") if own_model else ("best", "mean")


class SearchFigure(Figure):
    """The compact form is one low row, without the subset's size."""

    def __init__(self, compact: bool = False, colours: theme.Colours | None = None) -> None:
        super().__init__(colours)
        self._compact = compact
        self._extras: object = None
        self.traces: dict[str, CurvePlot] = {}

    def show_history(self, history: History, run: Run, count: int | None = None) -> None:
        if self.needs_plots():
            self._build()
        count = len(history) if count is None else count
        span = max(len(history), run.plan.settings.get("iterations", 1) if run.result is None else 1)
        self.accuracy.set_title(f"Search {score_name(run)}, %")
        self.accuracy.show_series([100 * history.scores], count, span)
        self.accuracy.mark_pruning(history, count)
        own_model, series = run.plan.method.rate is not None, self.colours.series
        upper, lower = _fitness_names(own_model)
        self.fitness.set_title("Fitness", f"&nbsp;{swatch(upper, series[0])} {swatch(lower, series[1])}")
        self.fitness.show_series([history.best_fitness, history.mean_fitness], count, span)
        if own_model:
            self.fitness.mark_pruning(history, count)
        self.heat_map.show_weights(history, count, span)
        self._title_heat_map(history, run)
        plots = [self.accuracy, self.fitness, self.heat_map]
        if not self._compact:
            self.sizes.show_series([history.sizes], count, span)
            self._show_extras(history, count, span, own_model)
            plots += [self.sizes, *self.traces.values()]
        for plot in plots:
            plot.describe = partial(self._describe, plot, history, count, own_model)

    def _build(self) -> None:
        colours, x_label = self.colours, "" if self._compact else "iteration"
        self.accuracy = CurvePlot(colours, x_label, (colours.series[0],), least_span=2)
        self.fitness = CurvePlot(colours, x_label, colours.series[:2], least_span=0.02)
        self.heat_map = HeatMap(colours, x_label, named=not self._compact)
        self._extras, self.traces = None, {}
        if self._compact:
            self.arrange([self.accuracy, self.fitness, self.heat_map])
        else:
            self.sizes = CurvePlot(colours, x_label, (colours.series[2],), least_span=4)
            self.sizes.set_title("Columns in the subset")

    def _show_extras(self, history: History, count: int, span: int, own_model: bool) -> None:
        """The method's own measures and charts. Their plots are made when they first appear."""
        names, colours = [name for name in history.traces if name != MUTATIONS], self.colours
        optimised = own_model or "search" in history.phases  # otherwise the plot of fitness is left out
        if (extras := (names, optimised, [chart.title for chart in history.charts])) != self._extras:
            self._extras = extras
            self.traces = {name: CurvePlot(colours, "iteration", (colours.series[5],), 0.02) for name in names}
            self.charts = [ChartPlot(colours) for _ in history.charts]
            top = [self.accuracy, *[self.fitness] * optimised, *self.traces.values(), *self.charts[:-2], self.sizes]
            self.arrange(top[: max(len(top) - 1, 4)], [self.heat_map, self.charts[-2:]], heights=(3, 4))
        mutations = np.flatnonzero(history.traces.get(MUTATIONS, np.zeros(0))[:count] > 0)
        for name, plot in self.traces.items():
            plot.set_title(name, f"&nbsp;{swatch('mutation', colours.series[1])}" * (MUTATIONS in history.traces))
            plot.show_series([history.traces[name]], count, span)
            plot.marks.setData(mutations + 1, history.traces[name][mutations])
        chosen = history.masks[count - 1] if count else np.zeros(len(history.columns), bool)
        for chart_plot, chart in zip(self.charts, history.charts, strict=True):
            chart_plot.show_chart(chart, history.columns, chosen)

    def _title_heat_map(self, history: History, run: Run) -> None:
        title = run.plan.method.weights_title
        if self._compact:
            self.heat_map.set_title(f"{title.partition(':')[0]}, by column and iteration")
            return
        shades = pg.colormap.get("viridis").map(np.linspace(0, 1, 8), mode="qcolor")
        scale = "".join(f'<span style="color:{shade.name()}">█</span>' for shade in shades)
        cut = f"the top {MAX_ROWS} of {len(history.columns):,} columns; " if len(history.columns) > MAX_ROWS else ""
        self.heat_map.set_title(title, f"&nbsp; 0 {scale} 1")
        self.heat_map.set_x_label(f"iteration ({cut}● is in the subset)")

    def _describe(self, plot: Plot, history: History, count: int, own_model: bool, x: float, y: float) -> list[str]:
        step = round(x) - 1
        if not 0 <= step < count:
            return []
        if plot is self.heat_map:
            column = self.heat_map.rows[min(max(int(y), 0), len(self.heat_map.rows) - 1)]
            return [f"Iteration {step + 1:,}", f"{history.columns[column]}: {history.weights[step, column]:.2f}"]
        measure, (upper, lower) = "the model's fit" if own_model else "score", _fitness_names(own_model)
        return [
            f"Iteration {step + 1:,}. {PHASES[history.phases[step]]}",
            f"Search score {percent(history.scores[step])} (not held out), subset of {history.masks[step].sum():,}",
            f"Fitness ({measure} less the cost of columns): {upper} {history.best_fitness[step]:.3f}, "
            f"{lower} {history.mean_fitness[step]:.3f}",
            *(f"{name}: {values[step]:.4g}" for name, values in history.traces.items() if not np.isnan(values[step])),
        ]
