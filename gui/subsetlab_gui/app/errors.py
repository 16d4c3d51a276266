"""Telling the user of an error: a banner, and also a dialog if it is the program's fault."""

import sys
import threading
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from subsetlab.errors import InputError
from subsetlab_gui.app.error_log import ErrorLog, LogEntry
from subsetlab_gui.widgets.basic import STRETCH, Dialog, Frame, button, column, label, named, row

_REPORT_HINT = "If you report this, please include the details."


class Banner(Frame):
    """Shows an error without blocking the window."""

    #: Carries an error that is the program's fault, not the input's.
    unexpected = Signal(object)

    def __init__(self) -> None:
        super().__init__("error")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._details = ""
        self._copy = button("Copy details", lambda: QGuiApplication.clipboard().setText(self._details))
        self.setLayout(row((self.message, 1), self._copy, button("Dismiss", self.hide), margin=10))
        self.hide()

    def report(self, error: BaseException) -> None:
        expected = isinstance(error, InputError)
        self._details = "".join(traceback.format_exception(error))
        unexpected = f"Something went wrong: {type(error).__name__}: {error}. Your table and runs are still here."
        self.message.setText(str(error) if expected else unexpected)
        self._copy.setVisible(not expected)
        self.show()
        if not expected:
            self.unexpected.emit(error)


class ErrorDialog(Dialog):
    def __init__(self, parent: QWidget | None, heading: str, advice: str, entry: LogEntry) -> None:
        super().__init__(parent, "Unexpected error", 720, 440)
        self.details = named(QPlainTextEdit(entry.text, readOnly=True, tabChangesFocus=True), "Details of the error")
        self.details.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy_button, close = button("Copy details", self._copy), button("Close", self.accept, "primary")
        buttons = row(self.copy_button, STRETCH, close)
        if entry.path:
            folder = QUrl.fromLocalFile(entry.path.parent)
            buttons.insertWidget(1, button("Open the log folder", lambda: QDesktopServices.openUrl(folder)))
        sharing = "Nothing has been sent anywhere. The details may name your files and columns."
        kept = f"They are also in {entry.path}" if entry.path else "They could not be written to the log folder."
        framed = Frame("card", column(self.details, margin=6))
        parts = label(heading, "headline"), label(advice, wrap=True), (framed, 1)
        self.setLayout(column(*parts, label(f"{sharing} {kept}", "muted", wrap=True), buttons, spacing=10, margin=16))
        close.setDefault(True)
        close.setFocus()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
        self.copy_button.setText("Copied")


class ErrorReporter(QObject):
    """Logs each unexpected error that reaches the banner, and opens a dialog on it. The window carries on."""

    _uncaught = Signal(object)

    def __init__(self, banner: Banner, log: ErrorLog) -> None:
        super().__init__(banner)
        self._window, self._log = banner.window(), log
        self._seen: set[str] = set()
        # Queued: the error may come from another thread, or from the middle of painting.
        self._uncaught.connect(banner.report, Qt.ConnectionType.QueuedConnection)
        banner.unexpected.connect(self._report)

    def catch_uncaught(self) -> None:
        def catch(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
            if error is not None and kind is not SystemExit:
                sys.__excepthook__(kind, error, trace)
                self._uncaught.emit(error)

        sys.excepthook = catch
        threading.excepthook = lambda failure: catch(failure.exc_type, failure.exc_value, failure.exc_traceback)

    def report_last_crash(self) -> None:
        if entry := self._log.take_crash():
            advice = f"Your files are untouched. {_REPORT_HINT}"
            ErrorDialog(self._window, "SubsetLab crashed the last time it ran", advice, entry).open()

    def _report(self, error: BaseException) -> None:
        # An error in painting comes back with every frame; a dialog each time would lock the user out of their work.
        signature = "".join([type(error).__name__, *traceback.format_tb(error.__traceback__)])
        if signature in self._seen:
            return
        self._seen.add(signature)
        entry = self._log.write("".join(traceback.format_exception(error)))
        if not any(dialog.isVisible() for dialog in self._window.findChildren(ErrorDialog)):
            advice = f"{type(error).__name__}: {str(error)[:300]}\n\nYour table and runs are still here. {_REPORT_HINT}"
            ErrorDialog(self._window, "Something went wrong in SubsetLab", advice, entry).open()
