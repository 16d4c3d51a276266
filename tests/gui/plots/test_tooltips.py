"""Pointing anywhere in a plot."""

from itertools import product

import numpy as np

from driver import RUN_TABS
from subsetlab.methods import METHODS
from subsetlab_gui.plots.figure import Figure, Plot


def tooltip_lines(page):
    for figure in filter(Figure.isVisible, page.findChildren(Figure)):
        for plot in (item for item in figure.scene().items() if isinstance(item, Plot)):
            for x, y in product(*(np.linspace(*span, 9).tolist() for span in plot.viewRange())):
                yield from plot.describe(x, y)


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
