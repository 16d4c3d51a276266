"""Python's garbage collector, kept on the window's thread.

Left alone, it runs on whichever thread happens to allocate, and a Qt object destroyed on a worker crashes.

Nothing here may list live objects, as `gc.get_objects` and `gc.get_referrers` do. The list would hold a tuple that a
worker is still building, and the worker would raise SystemError. Collecting and freezing take no such references.
"""

import gc

from PySide6.QtCore import QObject, QTimer

#: One collection in this many looks at the old objects too. Until those of the imports and the compiler are frozen,
#: none does, since it would hold the window for up to half a second.
_FULL_EVERY = 100


class Collector(QTimer):
    _frozen = False

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=100)
        self._collections = 0
        gc.disable()
        self.timeout.connect(self._collect)

    @classmethod
    def freeze_once(cls) -> None:
        """Exclude the objects that exist now from later collections.

        A frozen cycle is never freed, so freezing again would keep more of them each time.
        """
        if not cls._frozen:
            gc.collect(1)
            gc.freeze()
            cls._frozen = True

    def _collect(self) -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            self._collections += 1
            gc.collect(2 if self._frozen and self._collections % _FULL_EVERY == 0 else 1)
