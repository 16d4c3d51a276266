"""The progress of a file that is being opened, in the status bar."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from subsetlab_gui.widgets.basic import Frame, button, row


class OpeningBar(Frame):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Opening")
        self.progress.setFixedWidth(220)
        self.cancel_button = button("Cancel", cancel, "link")
        layout = row(self.progress, self.cancel_button, spacing=10)
        layout.setContentsMargins(0, 0, 10, 0)
        self.setLayout(layout)
        self._share: Callable[[], float] = float
        self._beat = QTimer(self, interval=100)
        self._beat.timeout.connect(self._update)
        self.hide()

    def follow(self, share: Callable[[], float] | None) -> None:
        """It shows from the first beat on, so a file that opens at once causes no flicker."""
        self._share = share or float
        if share is None:
            self._beat.stop()
            self.hide()
        else:
            self._beat.start()

    def _update(self) -> None:
        self.progress.setValue(round(95 * self._share()))  # the checks follow the reading
        self.show()
