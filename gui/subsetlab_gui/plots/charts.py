"""The charts that a method reports besides its steps: sweeps, cluster trees and communities."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from subsetlab.arrays import Bools
from subsetlab.methods.report import FITNESS, Chart, Clustering, Sweep
from subsetlab.phrases import counted, percent, quoted_list
from subsetlab_gui.plots.figure import Plot, line_pen, shortened, swatch, translucent
from subsetlab_gui.widgets import theme

_MAX_GROUPS = 12
_MAX_DOTS = 30


class ChartPlot(Plot):
    def __init__(self, colours: theme.Colours) -> None:
        super().__init__(colours)
        self._shown: object = None

    def show_chart(self, chart: Chart, columns: Sequence[str], chosen: Bools) -> None:
        state = chart, isinstance(chart, Clustering) and chosen.tobytes()
        if state == self._shown:
            return
        self._shown = state
        self.clear()
        if isinstance(chart, Sweep):
            self._show_sweep(chart)
        elif chart.links:
            self._show_tree(chart, columns, chosen)
        else:
            self._show_groups(chart, columns, chosen)

    def _show_sweep(self, sweep: Sweep) -> None:
        colour, size_colour = self.colours.series[0], self.colours.series[2]
        is_share = sweep.measure != FITNESS
        unit, spell = (100, percent) if is_share else (1, "{:.3f}".format)
        values, scores = np.array(sweep.values, float), unit * np.array(sweep.scores)
        low, high = scores.min() - unit / 100, scores.max() + unit / 100
        keys = swatch(sweep.measure + ", %" * is_share, colour) + f" {swatch('size', size_colour)}" * bool(sweep.sizes)
        self.set_title(sweep.title, f"&nbsp;{keys}")
        self.set_x_label(sweep.quantity)
        self.getAxis("left").setWidth(38)
        if sweep.sizes:
            heights, width = np.array(sweep.sizes) / max(sweep.sizes) * (high - low), np.diff(values).min(initial=0.1)
            self.add_bars(translucent(size_colour, 70), x=values, y0=low, height=heights, width=0.6 * width)
        self.add_line(values, scores, colour)
        if sweep.chosen is not None:
            self.addItem(pg.InfiniteLine(sweep.chosen, pen=pg.mkPen(self.colours.muted, style=Qt.PenStyle.DashLine)))
            self.add_dots([sweep.chosen], [scores[sweep.values.index(sweep.chosen)]], colour, 8)
        self.setRange(xRange=(min(0, values.min()), values.max()), yRange=(low, high), padding=0.05)

        def describe(x: float, y: float) -> list[str]:
            index = int(np.abs(values - x).argmin())
            remark = " (chosen)" if values[index] == sweep.chosen else ""
            return [
                f"{sweep.quantity.capitalize()}: {values[index]:g}{remark}",
                f"{sweep.measure[:1].upper()}{sweep.measure[1:]} {spell(sweep.scores[index])} (not held out)",
                *([counted(sweep.sizes[index], "column")] if sweep.sizes else []),
            ]

        self.describe = describe

    def _show_tree(self, tree: Clustering, columns: Sequence[str], chosen: Bools) -> None:
        """A dendrogram: the strongest links join first, at the bottom."""
        colours, owners = self.colours, {column: group for group in tree.groups for column in group}
        links = sorted(tree.links, key=lambda link: -link[2])
        leaves, joins = _dendrogram(links)
        floor = links[0][2] + max(0.1 * (links[0][2] - links[-1][2]), 1e-3)
        tips = {column: (float(index), floor) for index, column in enumerate(leaves)}
        strokes: dict[bool, list[tuple[float, float]]] = {False: [], True: []}
        for (first, second, strength), (left, right) in zip(links, joins, strict=True):
            (x1, y1), (x2, y2) = tips[left], tips[right]
            corners = [(x1, y1), (x1, strength), (x1, strength), (x2, strength), (x2, strength), (x2, y2)]
            strokes[owners[first] is owners[second]] += corners
            tips[left] = (x1 + x2) / 2, strength
        for kept, points in strokes.items():
            pen = line_pen(colours.series[0] if kept else colours.faint, 1)
            self.addItem(pg.PlotCurveItem(*np.reshape(points, (-1, 2)).T, pen=pen, connect="pairs"))
        picked = np.flatnonzero(chosen[leaves])
        self.add_dots(picked, np.full(len(picked), floor), colours.series[1], 6)
        self.set_title(tree.title, f"&nbsp;{swatch('kept', colours.series[0])} {swatch('cut', colours.faint)}")
        self.set_x_label(f"{counted(len(tree.groups), 'cluster')} by link strength; ● chosen")
        self.getAxis("bottom").setTicks([[]])
        self.getAxis("left").setWidth(38)
        self.invertY()
        self.setRange(xRange=(0, len(leaves) - 1), yRange=(links[-1][2], floor), padding=0.05)

        def describe(x: float, y: float) -> list[str]:
            column = leaves[min(max(round(x), 0), len(leaves) - 1)]
            others = [columns[other] for other in owners[column] if other != column]
            return [columns[column], f"Clustered with {quoted_list(others, 4)}" if others else "A cluster of its own"]

        self.describe = describe

    def _show_groups(self, chart: Clustering, columns: Sequence[str], chosen: Bools) -> None:
        """A row of dots for each of the largest groups, and one for the columns that stand alone."""
        groups = sorted((group for group in chart.groups if len(group) > 1), key=len, reverse=True)[:_MAX_GROUPS]
        alone = tuple(group[0] for group in chart.groups if len(group) == 1)
        rows = [sorted(group, key=lambda column: not chosen[column]) for group in [*groups, *filter(None, [alone])]]
        names = [f"{shortened(columns[row[0]], 12)} +{len(row) - 1:,}" for row in rows[: len(groups)]]
        dots = [(x, y) for y, row in enumerate(rows) for x in range(min(len(row), _MAX_DOTS))]
        for wanted, colour in ((False, self.colours.faint), (True, self.colours.series[1])):
            shown = [(x, y) for x, y in dots if chosen[rows[y][x]] == wanted]
            self.add_dots([x for x, _ in shown], [y for _, y in shown], colour, 6)
        self.set_title(f"{chart.title}: {len(chart.groups):,}", f"&nbsp;{swatch('chosen', self.colours.series[1])}")
        self.set_x_label("a dot for each column")
        self.getAxis("bottom").setTicks([[]])
        self.name_ticks("left", enumerate([*names, f"{len(alone):,} alone"][: len(rows)]))
        self.invertY()
        longest = min(max(*map(len, rows), 8), _MAX_DOTS)
        self.setRange(xRange=(-0.8, longest), yRange=(-0.6, max(len(rows), 4) - 0.4), padding=0)

        def describe(x: float, y: float) -> list[str]:
            row = rows[round(y)] if 0 <= round(y) < len(rows) else []
            return [columns[row[round(x)]]] if 0 <= round(x) < len(row) else []

        self.describe = describe


def _dendrogram(links: Sequence[tuple[int, int, float]]) -> tuple[list[int], list[tuple[int, int]]]:
    """The leaves from left to right, and the two branches that each link joins. A branch has its first leaf's name."""
    branches = {column: [column] for link in links for column in link[:2]}
    joins = []
    for first, second, _ in links:
        left, right = sorted((branches[first], branches[second]), key=len, reverse=True)
        joins.append((left[0], right[0]))
        left += right
        branches.update(dict.fromkeys(right, left))
    return branches[links[0][0]], joins
