"""What a panel that runs a job has: Run, Pause, Stop and the job's progress."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QProgressBar, QPushButton

from subsetlab_gui.state.jobs import JobControl
from subsetlab_gui.widgets.basic import Frame, ShortLabel, add_action, button


class JobPanel(Frame):
    """The shortcuts work only while the panel is visible, so two panels can share them."""

    def __init__(self, jobs: JobControl[Any], run: Callable[[], object], look: str = "") -> None:
        super().__init__(look)
        self._jobs = jobs
        self.run_button = self._add_control("Run", run, "Ctrl+R", "primary")
        self.pause_button = self._add_control("Pause", jobs.toggle_pause, "Ctrl+P")
        self.stop_button = self._add_control("Stop", jobs.stop, "Ctrl+.")
        self.progress, self.status = QProgressBar(textVisible=False, maximum=1000), ShortLabel(look="small")

    def enable_controls(self, can_run: bool) -> None:
        active, (run, pause, stop) = self._jobs.active, self.actions()
        run.setEnabled(can_run)
        for action in (pause, stop):
            action.setEnabled(active is not None and not active.token.stopped)
        pause.setText("Resume" if active is not None and active.token.paused else "Pause")
        self.pause_button.setText(pause.text())

    def show_progress(self, share: float, status: str) -> None:
        self.progress.setValue(round(self.progress.maximum() * share))
        self.status.setText(status)

    def _add_control(self, text: str, triggered: Callable[[], object], keys: str, look: str = "") -> QPushButton:
        made = button(text, triggered, look, f"{text} ({keys})")
        add_action(self, text, triggered, keys).enabledChanged.connect(made.setEnabled)
        return made
