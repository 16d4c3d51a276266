"""The terms of each column, drawn over the rows of each class, or of each band of a number."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsTextItem

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.phrases import amount, counted
from subsetlab.rules.model import RuleSet, Term
from subsetlab.targets.quantity import Quantity
from subsetlab_gui.plots.figure import Figure, Plot, line_pen, shortened, swatch, translucent
from subsetlab_gui.widgets import theme

_MAX_CATEGORIES = 6
_MAX_LINES = 6
_MAX_ROWS = 50_000
_BINS = 20
_NAME_LETTERS, _LETTER_WIDTH = 12, 7
#: The tallest bar, on the scale of membership.
_BAR_HEIGHT = 0.8
#: Four or five names do not fit side by side, so every other one stands this much higher.
_SECOND_LINE = 0.14


class Strata(NamedTuple):
    """The classes or bands by which bars are split."""

    names: Sequence[str]
    inks: Sequence[str]
    #: Bands are stacked from low to high.
    ordered: bool

    @classmethod
    def of(cls, dataset: Dataset, colours: theme.Colours) -> "Strata":
        names = dataset.sample.target.stratum_names
        if dataset.classes:
            return cls(names, [colours.of_class(index) for index in range(len(names))], False)
        scale = pg.ColorMap([0, 0.5, 1], [colours.of_class(0), colours.faint, colours.of_class(1)])
        return cls(names, [scale.mapToQColor(share).name() for share in np.linspace(0, 1, len(names))], True)


class TermPlot(Plot):
    def __init__(self, colours: theme.Colours) -> None:
        super().__init__(colours)
        # The title also takes the room above the names of categories.
        self.layout.removeItem(self.titleLabel)
        self.layout.addItem(self.titleLabel, 0, 0, 1, 2)

    def show_column(self, rules: RuleSet, index: int, dataset: Dataset, strata: Strata) -> None:
        self.clear()
        name, table, sample = rules.columns[index], dataset.table, dataset.sample
        self.set_title(shortened(name, 28))
        every = -(-len(sample.rows) // _MAX_ROWS)
        rows = sample.rows[::every]
        values = table.values[table.find(name), rows]
        filled = ~np.isnan(values)
        values, labels = values[filled], sample.labels[::every][filled]
        if rules.inputs[name] is not None:
            codes, categories = table.as_categories(table.find(name), rows[filled])
            self._show_categories(name, categories, codes, labels, strata)
        else:
            self._show_numbers(name, rules.terms(name), values, labels, strata)

    def _show_numbers(self, name: str, curves: list[Term], values: Doubles, labels: Ints, strata: Strata) -> None:
        knots = [knot for curve in curves for knot in curve.knots]
        edges = _bin_edges(values, knots)
        low, high = edges[0], edges[-1]
        inside = (low <= values) & (values <= high)
        bins = np.searchsorted(edges[1:-1], values[inside], "right")
        widths = np.diff(edges)
        counts = self._stack(
            edges[:-1] + widths / 2, 0.9 * widths, bins, labels[inside], strata, 130 if strata.ordered else 90
        )

        grid = np.union1d(np.linspace(low, high, 150), np.clip(knots, low, high))
        for index, curve in enumerate(curves):
            degrees = curve.membership(grid)
            degrees[np.convolve(degrees, [1, 1, 1], "same") == 0] = np.nan  # no line along the axis
            pen = line_pen(self._term_ink(index) if curve.label is None else self.colours.of_class(curve.label), 1.6)
            self.addItem(pg.PlotCurveItem(grid, degrees, pen=pen, antialias=True, connect="finite"))
        if curves and curves[0].label is None:
            self._name_terms(curves, grid)
        self.getAxis("left").setWidth(18)
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "½"), (1, "1")]])
        self.getAxis("bottom").setTicks(None)
        self.setRange(xRange=(low, high), yRange=(0, 1.18 + _SECOND_LINE * (len(curves) > 3)), padding=0)

        def describe(x: float, y: float) -> list[str]:
            fits = sorted(((float(each.membership(np.array(x))), each.name) for each in curves), reverse=True)
            rows = _row_counts(strata, counts[np.searchsorted(edges[1:-1], x)])
            return [f"{name} = {x:.4g}", *(f"{term}: {fit:.2f}" for fit, term in fits[:_MAX_LINES]), *rows]

        self.describe = describe

    def _term_ink(self, index: int) -> str:
        """Neighbouring terms cross, so they alternate between two inks that the first classes do not have."""
        return self.colours.of_class(-2) if index % 2 else self.colours.text

    def _name_terms(self, curves: list[Term], grid: Doubles) -> None:
        """The outer names stand at the ends, and the others as near their peaks as leaves each some room."""
        last, low, width = len(curves) - 1, grid[0], grid[-1] - grid[0]
        font = self.font()
        font.setPixelSize(10)
        for index, curve in enumerate(curves):
            peak = (np.average(grid, weights=curve.membership(grid) ** 4 + 1e-12) - low) / width
            slack = 0.08
            even = (index + 0.5) / len(curves)
            share = index / last if index in (0, last) else float(np.clip(peak, even - slack, even + slack))
            anchor = (share if index in (0, last) else 0.5, 0.85)
            text = pg.TextItem(shortened(curve.name, 18 if last == 1 else 11), self._term_ink(index), anchor=anchor)
            text.setFont(font)
            text.setPos(low + share * width, 1.02 + _SECOND_LINE * (last > 2 and index % 2))
            self.addItem(text)

    def _show_categories(self, name: str, categories: Sequence[str], codes: Ints, labels: Ints, strata: Strata) -> None:
        shown = np.sort(np.argsort(-np.bincount(codes, minlength=len(categories)), kind="stable")[:_MAX_CATEGORIES])
        if len(shown) < len(categories):
            self.set_title(shortened(name, 14), f"({len(shown)} of {len(categories):,})")
        inside = np.isin(codes, shown)
        bins = np.searchsorted(shown, codes[inside])
        # The bars lie on their sides, which leaves room for the names.
        counts = self._stack(-np.arange(len(shown), dtype=float), 0.7, bins, labels[inside], strata, 170, lying=True)
        names = [categories[code] or "blank" for code in shown]
        self.getAxis("left").setWidth(12 + _LETTER_WIDTH * min(max(map(len, names)), _NAME_LETTERS))
        self.getAxis("bottom").setTicks([[]])
        self.name_ticks("left", ((-index, shortened(each, _NAME_LETTERS)) for index, each in enumerate(names)))
        self.setRange(xRange=(0, 1.04 * _BAR_HEIGHT), yRange=(0.5 - len(shown), 0.5), padding=0)

        def describe(x: float, y: float) -> list[str]:
            index = int(np.clip(round(-y), 0, len(shown) - 1))
            return [f"{name} = {names[index]}", *_row_counts(strata, counts[index])]

        self.describe = describe

    def _stack(
        self,
        centres: Doubles,
        width: Doubles | float,
        bins: Ints,
        labels: Ints,
        strata: Strata,
        alpha: int,
        lying: bool = False,
    ) -> Ints:
        """Draws the [bin, stratum] counts. The rarest class is at the foot, where it shows best."""
        classes = len(strata.names)
        counts = np.bincount(bins * classes + labels, minlength=len(centres) * classes).reshape(-1, classes)
        heights, foot = counts * (_BAR_HEIGHT / max(counts.sum(axis=1).max(), 1)), np.zeros(len(centres))
        for label in range(classes) if strata.ordered else np.argsort(counts.sum(axis=0), kind="stable").tolist():
            fill = translucent(strata.inks[label], alpha)
            if lying:
                self.add_bars(fill, y=centres, x0=foot, width=heights[:, label], height=width)
            else:
                self.add_bars(fill, x=centres, y0=foot, height=heights[:, label], width=width)
            foot = foot + heights[:, label]
        return counts


def _bin_edges(values: Doubles, knots: list[float]) -> Doubles:
    """Over the bulk of the values and the curves' knots: far outliers would squeeze everything into a corner."""
    if len(values) == 0:
        return np.array([0.0, 1.0])
    ends = np.clip([*np.quantile(values, [0.01, 0.99]), *knots], values.min(), values.max())
    low, high = ends.min(), ends.max()
    if high - low < 1e12 and not np.any(values % 1):  # each bar takes as many whole numbers as the next
        step = np.ceil((np.ceil(high) - np.floor(low) + 1) / _BINS)
        return np.arange(np.floor(low) - 0.5, np.ceil(high) + step, step)
    return np.linspace(low, high, _BINS + 1) if low < high else np.array([low - 1, high + 1])


def _row_counts(strata: Strata, counts: Ints) -> list[str]:
    listed = range(len(counts))[::-1] if strata.ordered else np.argsort(-counts, kind="stable")[:_MAX_LINES].tolist()
    joint = ": " if strata.ordered else " of "
    return [f"{counted(int(counts[label]), 'row')}{joint}{strata.names[label]}" for label in listed if counts[label]]


def _keys(strata: Strata, dataset: Dataset, colours: theme.Colours) -> str:
    if isinstance(target := dataset.sample.target, Quantity) and target.cuts:
        scale = "".join(f'<span style="color:{ink}">■</span>' for ink in strata.inks)
        ends = f"under&nbsp;{amount(target.cuts[0])}&nbsp;{scale}&nbsp;{amount(target.cuts[-1])}&nbsp;or&nbsp;more"
        return f"by {escape(shortened(dataset.target, 20))}, {ends}"
    if len(strata.names) > len(colours.series):
        return f"of {len(strata.names)} classes, whose colours repeat. Point at a bar for its classes."
    return " &nbsp; ".join(
        swatch(shortened(name, 20), ink) for name, ink in zip(strata.names, strata.inks, strict=True)
    )


class MembershipFigure(Figure):
    def __init__(self, across: int, colours: theme.Colours | None = None) -> None:
        super().__init__(colours)
        self._across = across
        #: Kept from one page to the next, because a plot is slow to make.
        self._spare: list[TermPlot] = []

    def show_terms(self, rules: RuleSet, indices: Sequence[int], dataset: Dataset) -> None:
        colours = self.colours
        if self.needs_plots():
            self._spare = []
        self.ci.clear()
        self._spare += [TermPlot(colours) for _ in range(len(indices) - len(self._spare))]
        across = self._across if len(indices) > 2 else 1

        strata = Strata.of(dataset, colours)
        keys = _keys(strata, dataset, colours)
        fitted = "term" if rules.is_linguistic else "rule"
        legend = Legend(f"Lines: how well a value fits each {fitted}. &nbsp;Bars: rows {keys}", colours)
        self.ci.addItem(legend, 0, 0, colspan=across)
        for position, (plot, index) in enumerate(zip(self._spare, indices, strict=False)):
            self.ci.addItem(plot, 1 + position // across, position % across)
            plot.show_column(rules, index, dataset, strata)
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
