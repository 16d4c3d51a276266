"""The critical-difference diagram (Demšar, 2006)."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QFontMetrics

from subsetlab.arrays import Doubles
from subsetlab.experiments.analysis import Analysis
from subsetlab_gui.plots.figure import Figure, Plot, line_pen, shortened

NEMENYI, BONFERRONI_DUNN = "Nemenyi", "Bonferroni–Dunn"
_MAX_SHOWN = 20
#: The share of the width that the names on one side may take.
_NAME_SHARE = 0.34


def cliques(ranks: Doubles, difference: float) -> list[tuple[int, int]]:
    """The first and last index of each longest run of sorted ranks that lie within the critical difference."""
    ends = (np.searchsorted(ranks, ranks + difference) - 1).tolist()
    return [(first, last) for first, last in enumerate(ends) if last > first and (first == 0 or last > ends[first - 1])]


class RankFigure(Figure):
    def show_ranks(self, analysis: Analysis, test: str) -> None:
        self.ci.clear()
        count, order = len(analysis.titles), np.argsort(analysis.mean_ranks, kind="stable")[:_MAX_SHOWN]
        ranks, titles = analysis.mean_ranks[order], [analysis.titles[index] for index in order]
        self._plot = plot = Plot(self.colours)
        self.ci.addItem(plot)
        for side in ("left", "bottom"):
            plot.hideAxis(side)
        plot.invertY()
        if test == NEMENYI:
            difference, meaning = analysis.nemenyi_difference, "methods joined by a bar cannot be told apart"
            bars = [(ranks[first], ranks[last]) for first, last in cliques(ranks, difference)]
        else:
            difference, baseline = analysis.bonferroni_dunn_difference, analysis.mean_ranks[0]
            meaning = f"methods beyond the bar differ from {analysis.titles[0]}"
            bars = [(max(baseline - difference, 1), min(baseline + difference, count))]
        some = f", the best {_MAX_SHOWN} of {count}" if count > _MAX_SHOWN else ""
        plot.set_title(f"Mean rank{some}. By {test}'s test, {meaning}")

        self._draw_scale(count, difference)
        names_from = 0.9 + 0.35 * len(bars)
        half, overhang = (len(ranks) + 1) // 2, 0.03 * (count - 1)
        names = [f"{shortened(title, 56)}  {rank:.2f}" for title, rank in zip(titles, ranks, strict=True)]
        for index, (rank, name) in enumerate(zip(ranks, names, strict=True)):
            left = index < half
            edge, level = 1 - overhang if left else count + overhang, index if left else len(ranks) - 1 - index
            colour = self.colours.of_class(int(analysis.summary.variants[order[index]]))
            self._line([rank, rank, edge], [0, names_from + level, names_from + level], colour, 2)
            self._text(name, edge, names_from + level, (1 if left else 0, 0.5), self.colours.text)
        for level, (low, high) in enumerate(bars):
            self._line([low - overhang / 3, high + overhang / 3], [0.5 + 0.35 * level] * 2, self.colours.text, 3.5)

        widest = max(QFontMetrics(self.font()).horizontalAdvance(name) for name in names) + 24
        share = min(widest / max(self.width(), 600), _NAME_SHARE)
        margin = overhang + (count - 1 + 2 * overhang) * share / (1 - 2 * share)
        plot.setRange(
            xRange=(1 - margin, count + margin), yRange=(-2.4 - 0.06 * half, max(names_from + half, 4)), padding=0
        )
        plot.describe = lambda x, _: [names[int(np.abs(ranks - x).argmin())]]

    def _draw_scale(self, count: int, difference: float) -> None:
        muted = self.colours.muted
        self._line([1, count], [0, 0], muted)
        for rank in range(1, count + 1, -(-count // 12)):
            self._line([rank, rank], [0, -0.2], muted)
            self._text(str(rank), rank, -0.1, (0.5, 1), muted)
        end = min(1 + difference, count)
        self._line([1, 1, 1, end, end, end], [-1.55, -1.25, -1.4, -1.4, -1.25, -1.55], muted)
        longer = ", longer than the whole scale" if 1 + difference > count else ""
        self._text(f"critical difference {difference:.3f}{longer}", 1, -1.45, (0, 1), muted)

    def _line(self, x: list[float], y: list[float], colour: str, width: float = 1) -> None:
        self._plot.addItem(pg.PlotCurveItem(np.array(x, float), np.array(y, float), pen=line_pen(colour, width)))

    def _text(self, text: str, x: float, y: float, anchor: tuple[float, float], colour: str) -> None:
        item = pg.TextItem(text, QColor(colour), anchor=anchor)
        item.setFont(self.font())
        item.setPos(x, y)
        self._plot.addItem(item)
