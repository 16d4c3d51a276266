"""Pointing anywhere in a plot."""

from itertools import product

import numpy as np
import pytest

from driver import RUN_TABS
from subsetlab.methods import METHODS
from subsetlab_gui.plots.figure import Figure, Plot
from tables import coded


def tooltip_lines(page):
    for figure in filter(Figure.isVisible, page.findChildren(Figure)):
        for plot in (item for item in figure.scene().items() if isinstance(item, Plot)):
            for x, y in product(*(np.linspace(*span, 9).tolist() for span in plot.viewRange())):
                yield from plot.describe(x, y)


@pytest.mark.parametrize("target", ["two", "number"])
def test_codes_written_as_numbers_are_plotted_as_categories(app, tmp_path, target):
    coded(target, 600, 70).to_csv(tmp_path / "codes.csv", index=False)
    app.open(tmp_path / "codes.csv")
    app.run(folds=0)
    app.click_tab("Rules")
    assert any(line.startswith("place = 1") for line in tooltip_lines(app.results))


def test_every_plot_of_every_method_answers_the_pointer(app, csv_file):
    app.open(csv_file)
    app.run()
    for title in RUN_TABS:
        app.click_tab(title)
        assert any(list(tooltip_lines(app.results))), title
    app.click_tab("Search")
    lines = []
    for method in METHODS:
        app.algorithm.method.choose(method)
        app.run(folds=0, max_evaluations=100)
        lines += tooltip_lines(app.results)
    assert any(line.startswith("Radius") and line.endswith("(chosen)") for line in lines)
