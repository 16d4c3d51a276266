"""The search, iteration by iteration, live or replayed."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSlider

from subsetlab.methods.base import PHASES
from subsetlab.phrases import counted
from subsetlab.runs.result import History
from subsetlab.runs.run import Run
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.plots.search import SearchFigure
from subsetlab_gui.widgets.basic import ShortLabel, button, column, label, named, row, tooltip

_REPLAY_FRAMES = 120
_FRAME_MILLISECONDS = 40


class SearchTab(Tab):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[History, Run] | None = None
        self.figure = SearchFigure()
        self.replay = button("Replay", self._toggle_replay)
        self.replay.setMinimumWidth(84)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Iteration")
        self.slider.setRange(1, 1)
        self.slider.valueChanged.connect(self._draw)
        self._position, self.subset = label(look="muted"), ShortLabel(look="muted")
        self._position.setMinimumWidth(150)
        self._player = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._player.timeout.connect(self._advance)
        controls = row(self.replay, (self.slider, 1), self._position, spacing=12)
        self.setLayout(column((self.figure, 1), controls, self.subset, spacing=6, margin=(4, 8, 0, 0)))

    def show_steps(self, run: Run) -> None:
        """Follows the newest step, unless the user has gone back to look at an earlier one."""
        another_run = self._shown is None or self._shown[1] is not run
        following = another_run or self.slider.value() == self.slider.maximum()
        if another_run:
            self._play(False)
        self._shown = run.history, run
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(len(self._shown[0]), 1))
            if following:
                self.slider.setValue(self.slider.maximum())
        self._draw()

    def _draw(self) -> None:
        if self._shown is None:
            return
        history, run = self._shown
        count = min(self.slider.value(), len(history))
        self.figure.show_history(history, run, count)
        self._position.setText(f"Iteration {count:,} of {len(history):,}")
        names = history.subset(count - 1) if count else []
        phase = PHASES[history.phases[count - 1]] if count else ""
        self.subset.setText(f"{phase}, {counted(len(names), 'column')}: {', '.join(names[:40])}" if names else "")
        self.subset.setToolTip(tooltip(", ".join(names[:200])))

    def _toggle_replay(self) -> None:
        if not self._player.isActive() and self.slider.value() == self.slider.maximum():
            self.slider.setValue(1)
        self._play(not self._player.isActive())

    def _play(self, playing: bool) -> None:
        self._player.start() if playing else self._player.stop()
        self.replay.setText("Pause" if playing else "Replay")

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + max(1, self.slider.maximum() // _REPLAY_FRAMES))
        if self.slider.value() == self.slider.maximum():
            self._play(False)
