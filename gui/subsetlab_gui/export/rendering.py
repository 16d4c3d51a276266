"""A figure as a PNG, SVG or PDF file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QMarginsF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from subsetlab_gui.plots.figure import Figure

Subject = TypeVar("Subject")
PICTURE_FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class Picture(Generic[Subject]):
    title: str
    #: Gives a new figure and its height, for a width.
    draw: Callable[[Subject, int], tuple[Figure, int]]
    suits: Callable[[Subject], object] = lambda _: True
    width: int = 1100

    def render(self, subject: Subject, kind: str = "png", width: int | None = None) -> bytes:
        """Call it on the window's thread."""
        figure, height = self.draw(subject, width or self.width)
        figure.resize(width or self.width, height)
        figure.deleteLater()
        return _as_file(figure, kind)


def _as_file(figure: Figure, kind: str) -> bytes:
    """pyqtgraph's own SVG exporter fails on current Qt."""
    figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure.show()
    for _ in range(3):  # axes learn their size by being painted, and then ask for a new layout
        figure.grab()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    figure.hide()
    buffer, size = QBuffer(), figure.size()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if kind == "png":
        image = QImage(size * 2, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        _paint_on(figure, image)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    elif kind == "svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(figure.logicalDpiX())
        drawing.setSize(size)
        drawing.setViewBox(QRect(0, 0, size.width(), size.height()))
        _paint_on(figure, drawing)
    else:
        page = QPdfWriter(buffer)
        page.setResolution(figure.logicalDpiX())
        inches = QSizeF(size) / figure.logicalDpiX()
        page.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
        page.setPageMargins(QMarginsF())
        _paint_on(figure, page)
    return bytes(buffer.data().data())


def _paint_on(figure: Figure, device: QPaintDevice) -> None:
    area = QRectF(0, 0, figure.width(), figure.height())
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, QColor(figure.colours.card))
        figure.scene().render(painter, area, area)
