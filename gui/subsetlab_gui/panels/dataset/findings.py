"""What the check before a run found, each thing with the links that undo or fix it."""

import re
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel

from subsetlab.findings import Change, Finding
from subsetlab_gui.widgets import theme

_MAX_SHOWN = 100
#: Messages name the command line's options in brackets. Here the links do that job.
_OPTION_HINT = re.compile(r" \(--[a-z -]+\)")


class FindingList(QLabel):
    chosen = Signal(object)

    def __init__(self, look: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setProperty("look", look)
        self.setMinimumWidth(1)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        flag = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flag.LinksAccessibleByMouse | flag.LinksAccessibleByKeyboard)
        #: What the links do, in their order.
        self.changes: list[Change] = []
        self.linkActivated.connect(self._choose)

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self.changes, paragraphs = [], []
        for finding in sorted(findings, key=lambda finding: not finding.urgent)[:_MAX_SHOWN]:
            links = " · ".join(map(self._link, finding.changes))
            text = escape(_OPTION_HINT.sub("", finding.text), quote=False)
            style = f"margin: 0 0 3px 0; {f'color: {theme.colours().error}' if finding.urgent else ''}"
            paragraphs.append(f'<p style="{style}">{text}{"<br>" if len(finding.changes) > 1 else " "}{links}</p>')
        self.setText("".join(paragraphs))

    def _link(self, change: Change) -> str:
        self.changes.append(change)
        words = escape(change.label).replace(" ", "&nbsp;")
        style = f"color: {theme.colours().accent}; text-decoration: none; font-weight: 600"
        return f'<a href="{len(self.changes) - 1}" style="{style}">{words}</a>'

    def _choose(self, link: str) -> None:
        self.chosen.emit(self.changes[int(link)])
