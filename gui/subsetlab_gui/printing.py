"""A page of HTML as a PDF."""

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from subsetlab.export.report import PAGE_WIDTH
from subsetlab_gui.theme import LIGHT

_MARGIN_MILLIMETRES = 17
_FOOTER = 26


def _keep_tables_whole(document: QTextDocument, page_height: float) -> None:
    """A short table that would straddle two pages starts the second, with its caption."""
    layout = document.documentLayout()
    for frame in document.rootFrame().childFrames():
        caption = document.findBlock(frame.firstPosition() - 1)
        top, bottom = (
            layout.blockBoundingRect(caption).top(),
            layout.blockBoundingRect(document.findBlock(frame.lastPosition())).bottom(),
        )
        if top // page_height != bottom // page_height and bottom - top < page_height / 2:
            breaking = QTextBlockFormat()
            breaking.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(caption).mergeBlockFormat(breaking)


def as_pdf(html: str, title: str) -> bytes:
    """Any thread may call this. The document is laid out in the report's own pixels, and scaled to fit A4."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MILLIMETRES] * 4), QPageLayout.Unit.Millimeter)
    scale = writer.width() / PAGE_WIDTH
    height = writer.height() / scale - _FOOTER

    document, context = QTextDocument(), QAbstractTextDocumentLayout.PaintContext()
    document.documentLayout().setPaintDevice(writer)
    document.setDocumentMargin(0)
    document.setHtml(html)
    document.setPageSize(QSizeF(PAGE_WIDTH, height))
    _keep_tables_whole(document, height)
    context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.text))
    with QPainter(writer) as painter:
        painter.scale(scale, scale)
        for page in range(document.pageCount()):
            if page:
                writer.newPage()
            context.clip = QRectF(0, page * height, PAGE_WIDTH, height)
            painter.save()
            painter.translate(0, -page * height)
            painter.setClipRect(context.clip)
            document.documentLayout().draw(painter, context)
            painter.restore()
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            painter.setPen(QColor(LIGHT.muted))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(QRectF(0, height, PAGE_WIDTH, _FOOTER), corner, f"{page + 1} of {document.pageCount()}")
    return bytes(buffer.data().data())
