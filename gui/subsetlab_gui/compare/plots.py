"""Convergence curves, scores against size, and sweep curves."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from subsetlab.arrays import Doubles
from subsetlab.experiments.analysis import Analysis
from subsetlab.experiments.curves import MeanCurve, convergence, sweep
from subsetlab.experiments.measures import SIZE, Summary
from subsetlab.experiments.variants import swept_parameter
from subsetlab.phrases import counted
from subsetlab_gui.plots.figure import Figure, Plot, line_pen, shortened

_MAX_NAMED = 20
#: In percentage points. A narrower axis would exaggerate trivial differences.
_LEAST_SPAN = 2
#: When the colours repeat, the next line style and marker tell the methods apart.
_STYLES = (
    (Qt.PenStyle.SolidLine, "o", "●", "━━"),
    (Qt.PenStyle.DashLine, "s", "■", "╍╍"),
    (Qt.PenStyle.DotLine, "t1", "▲", "┉┉"),
    (Qt.PenStyle.DashDotLine, "d", "◆", "━·━"),
)


class ComparisonFigure(Figure):
    """One plot, with a key to the methods beside it."""

    def show_convergence(self, analysis: Analysis, dataset: int) -> None:
        curves = convergence(analysis.results, dataset)
        title = f"{analysis.results.datasets[dataset].name}: the search's own score, %, which is optimistic"
        note = "Mean and standard deviation over folds and repeats"
        plot = self._start(title, "evaluations", curves, note, marks=False)
        for curve in curves:
            x = np.log10(np.maximum(curve.x, 1))
            self._draw(plot, curve.variant, x, 100 * curve.means, 100 * curve.spreads, marks=len(x) < 2)
        # A log scale, since a filter takes a dozen evaluations and a search thousands.
        marks = [lead * 10**power for power in range(9) for lead in (1, 3)]
        plot.getAxis("bottom").setTicks([[(np.log10(mark), f"{mark:,}") for mark in marks]])
        plot.describe = lambda x, _: [
            f"After {10**x:,.0f} evaluations",
            *(f"{each.title}: {100 * np.interp(10**x, each.x, each.means):.1f}%" for each in curves[:_MAX_NAMED]),
        ]
        _fit(plot, "%")

    def show_trade_off(self, analysis: Analysis, sizes: Summary, dataset: int | None) -> None:
        summary, measure, results = analysis.summary, analysis.summary.measure, analysis.results
        sizes = replace(sizes, datasets=np.intersect1d(sizes.datasets, summary.datasets))  # both means cover the same
        xs, ys = (each.overall if dataset is None else each.means[dataset] for each in (sizes, summary))
        points = [
            MeanCurve(variant.title, index, [xs[index]], measure.shown(ys[index : index + 1]), np.zeros(1))
            for index, variant in enumerate(results.variants)
            if not np.isnan(xs[index] + ys[index])
        ]
        plot = self._start(f"{_subject(analysis, dataset)}: {measure.heading}", "columns kept", points)
        for point in points:
            self._draw(plot, point.variant, np.array(point.x), point.means, point.spreads, marks=True)
            if dataset is not None and not np.isnan(spread := summary.spreads[dataset, point.variant]):
                spans = {"height": 2 * measure.shown(spread), "width": 2 * sizes.spreads[dataset, point.variant]}
                pen = pg.mkPen(self.colours.of_class(point.variant))
                plot.addItem(pg.ErrorBarItem(x=np.array(point.x), y=point.means, pen=pen, **spans))

        def describe(x: float, y: float) -> list[str]:
            across, down = plot.vb.viewPixelSize()
            near = [each for each in points if np.hypot((each.x[0] - x) / across, (each.means[0] - y) / down) < 14]
            return [f"{at.title}: {measure.spell(ys[at.variant])} with {SIZE.spell(at.x[0])} columns" for at in near]

        plot.describe = describe
        _fit(plot, measure.unit, measure.in_target_units)

    def show_sweep(self, analysis: Analysis, key: str, dataset: int | None) -> None:
        """The values are evenly spaced, since they may be words or grow geometrically."""
        results, measure = analysis.results, analysis.summary.measure
        curves = sweep(results, analysis.summary, key, dataset)
        swept = [variant for variant in results.variants if key in variant.swept]
        values = list(dict.fromkeys(variant.swept[key] for variant in swept))
        if all(isinstance(value, int | float) for value in values):
            values.sort()
        note = "Averaged over the other swept settings" if any(len(each.swept) > 1 for each in swept) else ""
        plot = self._start(f"{_subject(analysis, dataset)}: {measure.heading}", key, curves, note)
        parameter = swept_parameter(swept[0], key, results.experiment.protocol)
        plot.name_ticks("bottom", enumerate(map(parameter.spell, values)))
        for curve in curves:
            indices = np.array([values.index(value) for value in curve.x])
            order = indices.argsort()
            means, spreads = measure.shown(curve.means[order]), measure.shown(curve.spreads[order])
            self._draw(plot, curve.variant, indices[order], means, spreads, marks=True)

        def describe(x: float, _: float) -> list[str]:
            value = values[int(np.clip(round(x), 0, len(values) - 1))]
            found = [(each.title, dict(zip(each.x, each.means, strict=True))) for each in curves]
            lines = [f"{title}: {measure.spell(means[value])}" for title, means in found if value in means]
            return [f"{key} = {parameter.spell(value)}", *lines]

        plot.describe = describe
        _fit(plot, measure.unit, measure.in_target_units)

    def _start(self, title: str, x_label: str, curves: Sequence[MeanCurve], note: str = "", marks: bool = True) -> Plot:
        self.ci.clear()
        self._band_opacity = min(34, 150 // max(len(curves), 1))
        plot = Plot(self.colours, x_label)
        plot.set_title(title, f'<span style="color:{self.colours.muted}">&nbsp; {note}</span>')
        plot.getAxis("left").setWidth(44)
        self.ci.addItem(plot, 0, 0)
        lines = [self._key_line(curve, marks) for curve in curves[:_MAX_NAMED]]
        lines += [f"and {len(curves) - _MAX_NAMED} more"] * (len(curves) > _MAX_NAMED)
        key = self.ci.addLabel("<br>".join(lines), 0, 1, color=self.colours.text, size="12px", justify="left")
        key.setMaximumWidth(key.minimumWidth())
        return plot

    def _key_line(self, curve: MeanCurve, marks: bool) -> str:
        *_, mark, stroke = self._style(curve.variant)
        colour, title = self.colours.of_class(curve.variant), escape(shortened(curve.title, 60))
        return f'<span style="color:{colour}">{mark if marks else stroke}</span> {title}'

    def _style(self, variant: int) -> tuple[Any, str, str, str]:
        return _STYLES[variant // len(self.colours.series) % len(_STYLES)]

    def _draw(self, plot: Plot, variant: int, x: Doubles, y: Doubles, spreads: Doubles, marks: bool) -> None:
        colour, (line, mark, *_) = QColor(self.colours.of_class(variant)), self._style(variant)
        if len(x) > 1:
            plot.addItem(pg.PlotCurveItem(x, y, pen=line_pen(colour, 1.8, style=line), antialias=True))
        if marks:  # cached markers would be bitmaps in an SVG or a PDF
            plot.addItem(pg.ScatterPlotItem(x, y, symbol=mark, size=10, brush=colour, pen=None, useCache=False))
        if len(x) > 1 and spreads.any():
            edges = [pg.PlotCurveItem(x, y + sign * spreads, pen=None) for sign in (-1, 1)]
            colour.setAlpha(self._band_opacity)
            for item in (*edges, pg.FillBetweenItem(*edges, brush=colour)):
                item.setZValue(-1)
                plot.addItem(item)


def _subject(analysis: Analysis, dataset: int | None) -> str:
    if dataset is None:
        return f"Mean of {counted(len(analysis.summary.datasets), 'data set')}"
    return analysis.results.datasets[dataset].name


def _fit(plot: Plot, unit: str, long_numbers: bool = False) -> None:
    if long_numbers:  # a tick that does not fit its axis is not drawn
        plot.getAxis("left").setWidth(72)
    plot.vb.autoRange(padding=0.06)
    low, high = plot.vb.viewRange()[1]
    if unit == "%" and (spare := (_LEAST_SPAN - (high - low)) / 2) > 0:
        plot.setYRange(low - spare, high + spare, padding=0)
