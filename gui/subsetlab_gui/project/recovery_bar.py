"""The offer to bring back work after a crash."""

import time
from collections.abc import Callable

from subsetlab_gui.project.recovery import Autosave, newest_orphan
from subsetlab_gui.widgets.basic import Frame, button, label, row


class RecoveryBar(Frame):
    def __init__(self, recover: Callable[[Autosave], object]) -> None:
        super().__init__("main-tile")
        self._orphan: Autosave | None = None
        self.message = label(wrap=True)
        self.recover_button = button("Recover", lambda: self._orphan and recover(self._orphan), "primary")
        self.discard_button = button("Discard", self._discard)
        self.setLayout(row((self.message, 1), self.recover_button, self.discard_button, margin=10))
        self._offer()

    def release(self) -> None:
        """An offer that was not answered is made again at the next launch."""
        if self._orphan is not None:
            self._orphan.release()

    def recovered(self) -> None:
        self._orphan = None
        self.hide()

    def _offer(self) -> None:
        self._orphan = newest_orphan()
        if self._orphan is None:
            self.hide()
        else:
            when = time.strftime("%d %B at %H:%M", time.localtime(self._orphan.path.stat().st_mtime)).lstrip("0")
            self.message.setText(f"SubsetLab did not close normally. Your work was autosaved on {when}.")

    def _discard(self) -> None:
        if self._orphan is not None:
            self._orphan.discard()
        self._offer()
