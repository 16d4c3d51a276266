"""Python's garbage collector, kept on the window's thread.

Left alone, it runs on whichever thread happens to allocate, and a Qt object destroyed on a worker crashes.

Nothing here may list live objects, as `gc.get_objects` and `gc.get_referrers` do. The list would hold a tuple that a
worker is still building, and the worker would raise SystemError. Collecting and freezing take no such references.
"""

import gc
from functools import cache

from PySide6.QtCore import QObject, QTimer

#: One collection in this many looks at the old objects too, which takes far longer.
_FULL_EVERY = 100


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=100)
        self._collections = 0
        gc.disable()
        self.timeout.connect(self._collect)

    def _collect(self) -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            self._collections += 1
            gc.collect(1 if self._collections % _FULL_EVERY else 2)


@cache
def freeze_once() -> None:
    """Exclude the objects of imports and compiled code from later collections, which makes those faster.

    A frozen cycle is never freed, so freezing again would keep more of them each time.
    """
    gc.collect()
    gc.freeze()
