"""A search's weight on each column, by iteration."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from subsetlab.arrays import Ints
from subsetlab.runs.result import History
from subsetlab_gui.plots.figure import Plot, shortened, thinned
from subsetlab_gui.widgets import theme

MAX_ROWS = 100
_NAME_HEIGHT = 12
_LONGEST_NAME = 22


class HeatMap(Plot):
    def __init__(self, colours: theme.Colours, x_label: str, named: bool) -> None:
        super().__init__(colours, x_label)
        self.image = pg.ImageItem(axisOrder="col-major")
        self.image.setColorMap(pg.colormap.get("viridis"))
        self.addItem(self.image)
        self.invertY()
        #: The history's column in each row of the map.
        self.rows: Ints = np.zeros(0, np.int64)
        self._names: list[tuple[int, str]] = []
        if named:
            self.vb.sigResized.connect(self._label_rows)
        else:
            self.hideAxis("left")

    def show_weights(self, history: History, count: int, span: int) -> None:
        self.image.setVisible(count > 0)
        if count == 0:
            self._names = []
        else:
            priority = np.lexsort((-history.weights[-1], ~history.masks[-1]))[:MAX_ROWS]
            self.rows = np.sort(priority)
            self.image.setImage(history.weights[np.ix_(thinned(count), self.rows)], levels=(0, 1))
            self.image.setRect(QRectF(0.5, 0, count, len(self.rows)))
            self.setRange(xRange=(0.5, span + 0.5), yRange=(0, len(self.rows)), padding=0)
            chosen = history.masks[count - 1]
            names = [shortened(history.columns[index], _LONGEST_NAME) + " ●" * int(chosen[index]) for index in priority]
            self._names = list(zip(np.searchsorted(self.rows, priority).tolist(), names, strict=True))
        self._label_rows()

    def _label_rows(self) -> None:
        """Name as many rows as fit, the chosen and the highest weights first."""
        gap = _NAME_HEIGHT * len(self._names) / max(self.vb.height(), 1)
        ticks: list[tuple[float, str]] = []
        for row, name in self._names:
            if all(abs(row + 0.5 - other) >= gap for other, _ in ticks):
                ticks.append((row + 0.5, name))
        self.name_ticks("left", ticks)
