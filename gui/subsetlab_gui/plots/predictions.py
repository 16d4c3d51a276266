"""Held-out predictions of a number: against the actual values, and their residuals."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.evaluation.number_scores import prediction_bands, wild_rows
from subsetlab.phrases import amount
from subsetlab.targets.predictions import Predictions
from subsetlab_gui.plots.figure import Figure, Plot, shortened, swatch, translucent
from subsetlab_gui.plots.scale import Scale

_MAX_DOTS, _MAX_WILD = 3000, 50
_BANDS = 10
# The share of a plot's width or height within which the pointer is on a dot.
_NEAR = 0.04


class PredictionFigure(Figure):
    def show_predictions(self, target: str, predictions: Predictions) -> None:
        self._predictions, name, colours = predictions, shortened(target, 24), self.colours
        actual, predicted, wild = predictions.actual, predictions.predicted, wild_rows(predictions)
        self._shown = _some(~wild, _MAX_DOTS), _some(wild, _MAX_WILD)
        dashed = pg.mkPen(colours.muted, style=Qt.PenStyle.DashLine)

        values = Scale.fitting(actual)
        reach = Scale.fitting(predicted) if np.ptp(predicted) else values
        reach = replace(reach, linear_within=values.linear_within)
        # One scale for both axes, so that the diagonal is straight.
        values = replace(values, low=min(values.low, reach.low), high=max(values.high, reach.high))
        self.scatter = self._plot((f"actual {name}", actual, values), ("predicted", predicted, values))
        self.scatter.addItem(pg.PlotCurveItem([*values.span], [*values.span], pen=dashed, antialias=True))
        sampled = f"{_MAX_DOTS:,} of {len(actual):,} rows" if (~wild).sum() > _MAX_DOTS else "held out"
        self.scatter.set_title("Predicted against actual", f"&nbsp;{sampled}")

        errors = Scale.fitting((actual - predicted)[~wild])
        errors = replace(errors, low=min(errors.low, 0), high=max(errors.high, 0))
        errors = errors if values.linear_within else replace(errors, linear_within=0)
        self.residuals = self._plot(
            (f"predicted {name}", predicted, reach), ("actual − predicted", actual - predicted, errors)
        )
        self.residuals.addItem(pg.InfiniteLine(0, 0, dashed))
        said, true = np.array(
            [(each.mean_predicted, each.mean_actual) for each in prediction_bands(predictions, _BANDS)]
        ).T
        self.residuals.add_line(reach.position(said), errors.position(true - said), colours.text)
        off_scale = any(not scale.holds(each).all() for scale, each in ((values, actual), (errors, actual - predicted)))
        keys = ["— mean", *[swatch("off the scale", colours.series[1])] * off_scale]
        self.residuals.set_title("Residuals", "".join(f"&nbsp; {key}" for key in keys))
        self.arrange([self.scatter, self.residuals])

    def _plot(self, across: tuple[str, Doubles, Scale], up: tuple[str, Doubles, Scale]) -> Plot:
        """Each axis has a label, every row's value and a scale."""
        (x_label, x_values, x_scale), (y_label, y_values, y_scale), colours = across, up, self.colours
        shown = np.concatenate(self._shown)
        xs, ys = x_scale.position(x_values[shown]), y_scale.position(y_values[shown])
        inside = x_scale.holds(x_values[shown]) & y_scale.holds(y_values[shown])
        plot = Plot(colours, x_label + x_scale.note)
        plot.set_y_label(y_label + y_scale.note)
        alpha = int(np.clip(4000 / np.sqrt(len(shown)), 70, 220))
        plot.add_dots(xs[inside], ys[inside], translucent(colours.series[0], alpha), 4 if len(shown) > 300 else 6)
        plot.add_dots(xs[~inside], ys[~inside], colours.series[1], 7)
        plot.name_ticks("bottom", x_scale.ticks())
        plot.name_ticks("left", y_scale.ticks())
        plot.setRange(xRange=x_scale.span, yRange=y_scale.span, padding=0.04)

        def describe(x: float, y: float) -> list[str]:
            distances = np.hypot((xs - x) / np.ptp(x_scale.span), (ys - y) / np.ptp(y_scale.span))
            return self._describe_row(shown[distances.argmin()]) if distances.min() < _NEAR else []

        plot.describe = describe
        return plot

    def _describe_row(self, index: int) -> list[str]:
        actual, predicted = self._predictions.actual[index], self._predictions.predicted[index]
        return [
            f"Row {self._predictions.rows[index] + 1:,}",
            f"Actual {amount(actual)}, predicted {amount(predicted)}",
            f"Residual {amount(actual - predicted)}",
        ]


def _some(wanted: Bools, most: int) -> Ints:
    """The same sample every time."""
    indices = np.flatnonzero(wanted)
    return indices if len(indices) <= most else np.random.default_rng(0).choice(indices, most, replace=False)
