"""The manual, read from the application's own files."""

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextBlockFormat, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import column, named, row
from subsetlab_resources import MANUAL

#: In the order of reading.
PAGES = (
    "tour", "using-the-window", "choosing-a-method", "reading-the-results", "models", "rules", "predicting",
    "comparing", "files", "projects", "exports", "command-line-and-python", "settings", "auto", "memory-search",
    "ant-colony", "whale-rough-set", "ndi-forest", "comparison-methods", "scorers", "performance", "installing",
    "architecture",
)  # fmt: skip
_PICTURE_WIDTH = 720


class Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        width = round(_PICTURE_WIDTH * self.devicePixelRatio())
        picture = QImage(str(MANUAL / QUrl(name).path()))
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatio())
        return picture

    def show_page(self, name: str, heading: str = "") -> None:
        self.setMarkdown((MANUAL / f"{name}.md").read_text(encoding="utf-8"))
        document, top = self.document(), 0.0
        document.setDocumentMargin(16)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = frame.format()
                look.setCellPadding(5)
                look.setTopMargin(8)
                look.setBottomMargin(10)
                look.setBorderBrush(QColor(theme.colours().border))
                look.setBorderCollapse(False)
                look.setCellSpacing(0)
                look.setBorder(0.5)
                look.setBorderStyle(look.BorderStyle.BorderStyle_Solid)
                frame.setFormat(look)
        block = document.begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                spacing = QTextBlockFormat()
                spacing.setTopMargin(16)
                spacing.setBottomMargin(6)
                QTextCursor(block).mergeBlockFormat(spacing)
                if "".join(filter(str.isalnum, block.text().lower())) == "".join(filter(str.isalnum, heading)):
                    top = document.documentLayout().blockBoundingRect(block).top()
            block = block.next()
        self.verticalScrollBar().setValue(int(top))


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("SubsetLab manual")
        self.setStyleSheet(f"QDialog {{ background: {theme.colours().card}; }} QListWidget::item {{ border: none; }}")
        self.resize(1060, min(parent.height(), 760))
        self._texts = [(MANUAL / f"{name}.md").read_text(encoding="utf-8") for name in PAGES]
        search = "Search the manual"
        self.search = named(QLineEdit(placeholderText=search, clearButtonEnabled=True), search)
        self.contents, self.page = named(QListWidget(), "Contents"), named(Page(openLinks=False), "Page")
        self.contents.addItems([text.partition("\n")[0].removeprefix("# ") for text in self._texts])
        for index in range(len(PAGES)):
            self.contents.item(index).setSizeHint(QSize(0, 27))
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setFixedWidth(240)
        self.search.setFixedWidth(240)
        self.setLayout(row(column(self.search, self.contents), (self.page, 1), margin=12))
        self.contents.currentRowChanged.connect(self._show_row)
        self.search.textChanged.connect(self._filter)
        self.page.anchorClicked.connect(self._follow)

    def show_page(self, name: str) -> None:
        self.contents.setCurrentRow(PAGES.index(name))
        self.show()
        self.raise_()

    def _show_row(self, index: int) -> None:
        self.page.show_page(PAGES[index])
        self.page.find(self.search.text())

    def _filter(self, words: str) -> None:
        matching = [index for index, text in enumerate(self._texts) if words.casefold() in text.casefold()]
        for index in range(len(PAGES)):
            self.contents.setRowHidden(index, index not in matching)
        if matching:
            if self.contents.currentRow() not in matching:
                self.contents.setCurrentRow(matching[0])
            self._show_row(self.contents.currentRow())

    def _follow(self, link: QUrl) -> None:
        name = link.path().removesuffix(".md") or PAGES[self.contents.currentRow()]
        if name in PAGES:
            self.search.clear()
            self.contents.setCurrentRow(PAGES.index(name))
            self.page.show_page(name, link.fragment())
        elif link.scheme() == "https":
            QDesktopServices.openUrl(link)
