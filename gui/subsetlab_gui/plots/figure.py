"""What all figures share: their style, their layout and hover values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QGuiApplication, QPen, QShowEvent
from PySide6.QtWidgets import QToolTip

from subsetlab.arrays import Doubles, Ints
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import tooltip

_MAX_POINTS = 600
_STACK_WIDTH = 280


class Plot(pg.PlotItem):
    def __init__(self, colours: theme.Colours, x_label: str = "") -> None:
        super().__init__(enableMenu=False)
        self.colours = colours
        #: The lines of the tooltip at a point in the plot's own coordinates.
        self.describe: Callable[[float, float], list[str]] = lambda x, y: []
        #: What a click at such a point does.
        self.choose: Callable[[float, float], None] = lambda x, y: None
        self.setPreferredSize(1, 1)  # so that a layout shares its room evenly
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.disableAutoRange()
        self.titleLabel.updateMin = lambda: None  # a long title must not widen the plot
        self.titleLabel.setMinimumWidth(0)
        font = self.font()
        font.setPixelSize(11)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colours.faint)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=font, maxTickLevel=0, tickLength=3, tickTextOffset=3)
            axis.enableAutoSIPrefix(False)
        if x_label:
            self.set_x_label(x_label)

    def set_x_label(self, text: str, markup: str = "") -> None:
        self.getAxis("bottom").setLabel(escape(text) + markup, color=self.colours.muted, **{"font-size": "11px"})
        self.getAxis("bottom").resizeEvent()  # only this centres a label of another width

    def set_y_label(self, text: str) -> None:
        self.getAxis("left").setLabel(escape(text), color=self.colours.muted, **{"font-size": "11px"})

    def name_ticks(self, side: str, names: Iterable[tuple[float, str]]) -> None:
        """By default pyqtgraph drops a label that passes the end of its axis, and a name cannot be inferred."""
        self.getAxis(side).setStyle(hideOverlappingLabels=False)
        self.getAxis(side).setTicks([list(names)])

    def add_rule(self, at: float, angle: int, pen: QPen, text: str, position: float, before: bool) -> pg.InfiniteLine:
        """A labelled line across the plot. The label starts at `position` along it, or ends there if `before`."""
        anchor = (int(before), 0.5 if angle else 0.9)
        words = {"position": position, "color": self.colours.muted, "anchors": [anchor, anchor]}
        line = pg.InfiniteLine(at, angle, pen, label=text, labelOpts=words)
        line.label.setFont(self.getAxis("left").style["tickFont"])
        self.addItem(line)
        return line

    def add_line(self, x: ArrayLike, y: ArrayLike, colour: str) -> None:
        self.addItem(pg.PlotCurveItem(x, y, pen=line_pen(colour), antialias=True))

    def add_bars(self, colour: str | QColor, **geometry: Any) -> None:
        self.addItem(pg.BarGraphItem(brush=colour, pen=pg.mkPen(None), **geometry))

    def add_shading(self, values: Doubles, highest: float, colour: str, area: QRectF) -> None:
        """A cell for each [row, column] value, from the window's colour at 0 to `colour` at `highest`."""
        image = pg.ImageItem(values.T, axisOrder="col-major", levels=(0, highest))
        image.setColorMap(pg.ColorMap([0, 1], [self.colours.window, colour]))
        image.setRect(area)
        self.addItem(image)

    def add_dots(self, x: ArrayLike, y: ArrayLike, colour: str | QColor, size: int) -> pg.ScatterPlotItem:
        dots = pg.ScatterPlotItem(x=x, y=y, size=size, brush=colour, pen=None, antialias=True)
        self.addItem(dots)
        return dots

    def set_title(self, text: str, markup: str = "") -> None:
        self.setTitle(f"<b>{escape(text)}</b> {markup}", color=self.colours.text, size="11px", justify="left")
        self.layout.setRowFixedHeight(0, 22)


def line_pen(colour: str | QColor, width: float = 1.5, **style: Any) -> QPen:
    """pyqtgraph counts a width in the screen's own pixels, which are finer at 200%."""
    return pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), **style)


def translucent(colour: str, alpha: int) -> QColor:
    faded = QColor(colour)
    faded.setAlpha(alpha)
    return faded


def shortened(name: str, letters: int) -> str:
    return name if len(name) <= letters else name[: letters - 1] + "…"


def thinned(count: int) -> Ints:
    """Evenly spaced indices of `count` points, at most `_MAX_POINTS` of them."""
    return np.linspace(0, count - 1, min(count, _MAX_POINTS)).round().astype(np.int64)


def swatch(text: str, colour: str) -> str:
    return f'<span style="color:{colour}">■</span>&nbsp;{escape(text).replace(" ", "&nbsp;")}'


class Figure(pg.GraphicsLayoutWidget):
    def __init__(self, colours: theme.Colours | None = None) -> None:
        """With no colours given, it follows the theme."""
        super().__init__()
        self._fixed_colours = colours
        self._drawn_in: theme.Colours | None = None
        self._layouts: list[pg.GraphicsLayout] = []
        self.ci.setContentsMargins(0, 0, 8, 0)
        self.ci.setSpacing(10)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Plots")
        self.setBackground(None)
        self.setStyleSheet("QGraphicsView { background: transparent; }")
        self.scene().sigMouseMoved.connect(self._hover)
        self.scene().sigMouseClicked.connect(self._click)

    @property
    def colours(self) -> theme.Colours:
        return self._fixed_colours or theme.colours()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.resizeEvent(None)  # plots that were arranged while it was hidden have no size yet

    def needs_plots(self) -> bool:
        """True, with the figure emptied, when it is first drawn and after a change of theme."""
        if self._drawn_in is self.colours:
            return False
        self._drawn_in = self.colours
        self.arrange()
        return True

    def arrange(self, *rows: Sequence[Plot | Sequence[Plot]], heights: Sequence[int] = ()) -> None:
        """Rows of equally wide plots. A list within a row is a narrow stack of plots."""
        for layout in self._layouts:
            layout.clear()
        self.ci.clear()
        self._layouts = []
        for index, plots in enumerate(rows):
            line = self._nested(self.ci, index, 0)
            self.ci.layout.setRowStretchFactor(index, heights[index] if heights else 1)
            for position, part in enumerate(plots):
                if isinstance(part, Plot):
                    line.addItem(part, 0, position)
                    line.layout.setColumnStretchFactor(position, 1)
                elif part:
                    stack = self._nested(line, 0, position)
                    stack.setFixedWidth(_STACK_WIDTH)
                    for level, plot in enumerate(part):
                        stack.addItem(plot, level, 0)
        self.resizeEvent(None)
        # Qt would get to each level of nesting in a later turn of its event loop, and paint flattened plots meanwhile.
        for layout in (self.ci, *reversed(self._layouts)):
            layout.layout.invalidate()
            layout.layout.activate()

    def _nested(self, parent: pg.GraphicsLayout, row: int, column: int) -> pg.GraphicsLayout:
        layout = parent.addLayout(row, column)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.setPreferredSize(1, 1)
        self._layouts.insert(0, layout)
        return layout

    def _under(self, position: QPointF) -> Iterator[tuple[Plot, float, float]]:
        for plot in self.scene().items(position):
            if isinstance(plot, Plot) and plot.vb.sceneBoundingRect().contains(position):
                point = plot.vb.mapSceneToView(position)
                yield plot, point.x(), point.y()

    def _hover(self, position: QPointF) -> None:
        if lines := [line for plot, x, y in self._under(position) for line in plot.describe(x, y)]:
            QToolTip.showText(QCursor.pos(), tooltip(*lines).replace("<qt>", "<qt><p style='white-space:pre'>"), self)
        else:
            QToolTip.hideText()

    def _click(self, event: Any) -> None:
        for plot, x, y in self._under(event.scenePos()):
            plot.choose(x, y)
