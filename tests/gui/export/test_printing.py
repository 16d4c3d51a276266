"""The report's pages."""

import pytest
from PySide6.QtGui import QTextDocument

from subsetlab.reporting.run.report import report_html
from subsetlab_gui.export.printing import paginate
from tables import finished


@pytest.mark.parametrize("height", [430, 610, 980])
def test_every_paragraph_has_its_place_and_no_page_ends_in_a_heading(dataset, height):
    document = QTextDocument()
    paginate(document, report_html(finished(dataset, "auto", evidence=True), {}), height)
    assert document.pageCount() > 1
    blocks = [document.findBlockByNumber(number) for number in range(document.blockCount())]
    text = [block for block in blocks if block.text() and document.frameAt(block.position()) == document.rootFrame()]
    tops = [document.documentLayout().blockBoundingRect(block).top() for block in text]
    assert tops == sorted(set(tops))
    assert all(
        top % height < height - 60 for block, top in zip(text, tops, strict=True) if block.blockFormat().headingLevel()
    )
