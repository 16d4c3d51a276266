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
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from subsetlab.reporting.run.report import PAGE_WIDTH
from subsetlab_gui.widgets.theme import LIGHT

_MARGIN_MILLIMETRES = 17
_FOOTER = 26
_ROOM_UNDER_A_HEADING = 90


def as_pdf(html: str, title: str) -> bytes:
    """The document is laid out in the report's own pixels, and scaled to fit A4."""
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
    paginate(document, html, height)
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


def paginate(document: QTextDocument, html: str, height: float) -> None:
    """No page ends in a heading, and a short table stays whole, with its caption."""
    document.setDocumentMargin(0)
    document.setHtml(html)
    document.setPageSize(QSizeF(PAGE_WIDTH, height))
    table_ends = {
        document.findBlock(frame.firstPosition() - 1).blockNumber(): document.findBlock(frame.lastPosition())
        for frame in document.rootFrame().childFrames()
    }
    rectangle_of = document.documentLayout().blockBoundingRect
    for block in map(document.findBlockByNumber, range(document.blockCount())):
        end = table_ends.get(block.blockNumber())
        if end is not None or block.blockFormat().headingLevel():
            document.pageCount()  # completes the layout, which is otherwise lazy
            top = rectangle_of(block).top()
            bottom = top + _ROOM_UNDER_A_HEADING if end is None else rectangle_of(end).bottom()
            if top // height != bottom // height and bottom - top < height / 2:
                _break_before(block, document)


def _break_before(block: QTextBlock, document: QTextDocument) -> None:
    breaking = QTextBlockFormat()
    breaking.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
    QTextCursor(block).mergeBlockFormat(breaking)
    document.markContentsDirty(0, document.characterCount())  # or the text after it is never placed
