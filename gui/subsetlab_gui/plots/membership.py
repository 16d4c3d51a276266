"""How well each value of a column fits each rule."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsTextItem

from subsetlab.rules.model import CategoryTerm, NumberTerm, RuleSet
from subsetlab_gui import theme
from subsetlab_gui.plots.figure import Figure, Plot, shortened, swatch

_MOST_CATEGORIES = 6
_MOST_FITS = 8


class TermPlot(Plot):
    def __init__(self, colours: theme.Colours) -> None:
        super().__init__(colours)
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "½"), (1, "1")]])
        self.getAxis("left").setWidth(18)

    def show_column(self, rules: RuleSet, place: int) -> None:
        self.clear()
        self.set_title(shortened(rules.columns[place], 28))
        inks = [self.colours.of_class(rules.classes.index(rule.label)) for rule in rules.rules]
        names = [f"Rule {number} ({rule.label})" for number, rule in enumerate(rules.rules, 1)]
        if column := rules.numbers.get(rules.columns[place]):
            self._show_curves(rules.number_terms(place), inks, names, column.low, column.high)
        else:
            self._show_bars(rules.category_terms(place), inks, names)

    def _show_curves(self, terms: list[NumberTerm], inks: list[str], names: list[str], low: float, high: float) -> None:
        if low == high:
            low, high = low - 1, high + 1
        # Far outliers would squeeze every curve into a corner.
        low = max(low, min(term.centre - 2.5 * term.width for term in terms))
        high = min(high, max(term.centre + 2.5 * term.width for term in terms))
        values = np.union1d(np.linspace(low, high, 150), [term.centre for term in terms])
        for term, ink in zip(terms, inks, strict=True):
            fill = pg.mkColor(ink)
            fill.setAlpha(30 if len(terms) <= 4 else 0)
            pen = pg.mkPen(ink, width=1.5)
            self.addItem(
                pg.PlotCurveItem(values, term.membership(values), pen=pen, fillLevel=0, brush=fill, antialias=True)
            )
        self.getAxis("bottom").setTicks(None)
        self.setRange(xRange=(low, high), yRange=(0, 1.04), padding=0)
        self.describe = lambda x, y: [
            f"{terms[0].column} = {x:.4g}",
            *_best_fits(names, [float(term.membership(np.array(x))) for term in terms]),
        ]

    def _show_bars(self, terms: list[CategoryTerm], inks: list[str], names: list[str]) -> None:
        peaks = {category: max(term.memberships[category] for term in terms) for category in terms[0].memberships}
        shown = sorted(sorted(peaks, key=lambda category: -peaks[category])[:_MOST_CATEGORIES])
        if len(shown) < len(peaks):
            self.set_title(shortened(terms[0].column, 14), f"({len(shown)} of {len(peaks):,})")
        width = 0.76 / len(terms)
        for number, (term, ink) in enumerate(zip(terms, inks, strict=True)):
            places = np.arange(len(shown)) - 0.38 + width * (number + 0.5)
            heights = [term.memberships[category] for category in shown]
            self.addItem(pg.BarGraphItem(x=places, height=heights, width=width * 0.92, brush=ink, pen=pg.mkPen(None)))
        letters = max(3, 27 // max(len(shown), 1))
        self.getAxis("bottom").setTicks(
            [[(place, shortened(name or "blank", letters)) for place, name in enumerate(shown)]]
        )
        self.setRange(xRange=(-0.5, len(shown) - 0.5), yRange=(0, 1.04), padding=0)

        def describe(x: float, y: float) -> list[str]:
            if not 0 <= round(x) < len(shown):
                return []
            category = shown[round(x)]
            shares = [term.memberships[category] for term in terms]
            return [f"{terms[0].column} = {category or 'blank'}", *_best_fits(names, shares)]

        self.describe = describe


def _best_fits(names: list[str], fits: list[float]) -> list[str]:
    ranked = sorted(zip(names, fits, strict=True), key=lambda pair: -pair[1])
    return [f"{name}: {fit:.2f}" for name, fit in ranked[:_MOST_FITS]]


class MembershipFigure(Figure):
    def __init__(self, across: int, colours: theme.Colours | None = None) -> None:
        super().__init__(colours)
        self._across = across
        #: Kept from one page to the next, because a plot is slow to make.
        self._spare: list[TermPlot] = []

    def show_terms(self, rules: RuleSet, places: Sequence[int]) -> None:
        colours = self.colours
        if self.needs_plots():
            self._spare = []
        self.ci.clear()
        self._spare += [TermPlot(colours) for _ in range(len(places) - len(self._spare))]
        across = self._across if len(places) > 2 else 1

        keys = [swatch(shortened(name, 20), colours.of_class(place)) for place, name in enumerate(rules.classes)]
        if len(keys) > len(colours.series):
            keys = [f"Colours repeat over the {len(keys)} classes: point at a plot to see which rules fit there."]
        legend = Legend(f"<b>How well a value fits each rule</b> &nbsp; {' &nbsp; '.join(keys)}", colours)
        self.ci.addItem(legend, 0, 0, colspan=across)
        for position, (plot, place) in enumerate(zip(self._spare, places, strict=False)):
            self.ci.addItem(plot, 1 + position // across, position % across)
            plot.show_column(rules, place)
        self.resizeEvent(None)  # while it held only the legend, the layout may have shrunk to that


class Legend(pg.GraphicsWidget):
    """Rich text that wraps to its width. pyqtgraph's label would widen the figure instead."""

    def __init__(self, markup: str, colours: theme.Colours) -> None:
        super().__init__()
        self._text = QGraphicsTextItem(self)
        self._text.setHtml(f'<span style="color:{colours.text}; font-size:11px">{markup}</span>')
        self.geometryChanged.connect(self._wrap)

    def _wrap(self) -> None:
        self._text.setTextWidth(self.size().width())
        self.setFixedHeight(self._text.boundingRect().height())
