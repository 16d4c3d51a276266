"""Small pictures of the target's distribution."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from subsetlab.arrays import Doubles
from subsetlab.phrases import counted
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import tooltip

_BARS = 40


class ClassBar(QWidget):
    """The classes' shares of the rows."""

    def __init__(self) -> None:
        super().__init__()
        self._counts: list[int] = []
        self.setFixedHeight(7)

    def show_counts(self, counts: Mapping[str, int]) -> None:
        self._counts = list(counts.values())
        self.setToolTip(tooltip(*(f"{name}: {counted(count, 'row')}" for name, count in list(counts.items())[:30])))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, left = QPainter(self), 0.0
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for index, count in enumerate(self._counts):
            width = self.width() * count / sum(self._counts)
            painter.setBrush(QColor(theme.colours().of_class(index)))
            painter.drawRoundedRect(QRectF(left, 0, max(width - 2, 1), self.height()), 2, 2)
            left += width


class Histogram(QWidget):
    """The rows in each part of a number's range."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: list[int] = []
        self.setFixedHeight(18)
        self.setToolTip("How the target is distributed, from its lowest value to its highest.")

    def show_values(self, values: Doubles) -> None:
        offsets = values - values.min()
        # Every bar covers as many whole numbers, or some would be taller by that alone.
        whole = (offsets % 1 == 0).all()
        step = np.ceil((offsets.max() + 1) / _BARS) if whole else offsets.max() / _BARS
        self.counts = np.bincount(np.minimum(offsets // step, _BARS - 1).astype(np.int64)).tolist()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, colour = QPainter(self), QColor(theme.colours().of_class(0))
        for index, count in enumerate(self.counts):
            left, right = (self.width() * edge // len(self.counts) for edge in (index, index + 1))
            height = max(self.height() * count / max(self.counts), 1) if count else 0
            painter.fillRect(QRectF(left, self.height() - height, right - left - 1, height), colour)
