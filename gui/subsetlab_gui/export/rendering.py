"""A figure as a PNG, SVG or PDF file."""

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QMarginsF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from subsetlab_gui.plots.figure import Figure

PICTURE_FORMATS = ("png", "svg", "pdf")


def render(figure: Figure, kind: str) -> bytes:
    """Deletes the figure afterwards. pyqtgraph's own SVG exporter fails on current Qt."""
    figure.deleteLater()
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
