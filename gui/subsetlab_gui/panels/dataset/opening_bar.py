"""The progress of a file that is being opened, in the status bar."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from subsetlab_gui.state.data import DataState
from subsetlab_gui.widgets.basic import Frame, button, named, row


class OpeningBar(Frame):
    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data
        self.progress = named(QProgressBar(textVisible=False), "Opening")
        self.progress.setFixedWidth(220)
        self.cancel_button = button("Cancel", data.cancel_opening, "link")
        self.setLayout(row(self.progress, self.cancel_button, spacing=10, margin=(0, 0, 10, 0)))
        # The bar shows only from the first tick on, so a file that opens at once causes no flicker.
        self._ticks = QTimer(self, interval=100)
        self._ticks.timeout.connect(self._update)
        data.opening_changed.connect(lambda opening: self._ticks.start() if opening else self._update())
        self.hide()

    def _update(self) -> None:
        opening = self._data.opening
        self.setVisible(opening is not None)
        if opening is None:
            self._ticks.stop()
        else:
            self.progress.setValue(round(95 * opening.share))  # the last 5% is for the column checks
