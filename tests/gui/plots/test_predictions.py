"""The plots of a number's held-out predictions, and their scales."""

import numpy as np
import pyqtgraph as pg
import pytest

from subsetlab_gui.plots.predictions import PredictionFigure
from subsetlab_gui.plots.scale import Scale, tick_texts
from tables import predictions

NORMAL = np.random.default_rng(0).normal(size=5000)
TARGETS = {
    "even": 2000 + 5 * NORMAL,
    "skewed": np.exp(8 + 2 * NORMAL),
    "two tails": np.sinh(3 * NORMAL),
    "mostly zeros": np.where(NORMAL > 1.5, np.exp(3 * NORMAL), 0),
    "tiny": 1e-9 * NORMAL,
    "wild": np.append(NORMAL, 1e9),
    "constant": np.zeros(20),
}


@pytest.mark.parametrize("name", TARGETS)
def test_a_scale_has_a_few_different_ticks_and_spreads_the_values(name):
    scale = Scale.fitting(TARGETS[name])
    positions, texts = zip(*scale.ticks(), strict=True)
    assert 2 <= len(set(texts)) == len(texts) <= 7
    assert np.diff(positions).min() > 0.05 * np.ptp(scale.span)
    assert bool(scale.note) == (name in ("skewed", "two tails", "mostly zeros"))
    assert scale.holds(TARGETS[name]).sum() >= len(TARGETS[name]) - 5
    assert scale.high < 1e9


def test_large_ticks_are_short_and_years_are_whole():
    assert tick_texts([-500, 0, 250_000, 1.5e6]) == ["−500", "0", "250k", "1.5M"]
    assert tick_texts([1990, 2000]) == ["1990", "2000"]


@pytest.mark.parametrize("name", TARGETS)
def test_every_dot_is_in_sight_and_names_its_row(qtbot, name):
    actual, figure = TARGETS[name], PredictionFigure()
    qtbot.addWidget(figure)
    figure.show_predictions("price", predictions(actual, np.roll(np.clip(actual, None, 1e4), 1)))
    for plot in (figure.scatter, figure.residuals):
        dots = np.hstack([item.getData() for item in plot.items if isinstance(item, pg.ScatterPlotItem)])
        assert min(len(actual), 3000) <= dots.shape[1] <= 3050
        assert all(
            low < each.min() and each.max() < high for each, (low, high) in zip(dots, plot.viewRange(), strict=True)
        )
        assert plot.describe(*dots[:, -1])[0].startswith("Row 5,001" if name == "wild" else "Row ")
