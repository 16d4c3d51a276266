"""What the result tabs share."""

from PySide6.QtWidgets import QWidget

from subsetlab.runs.run import Run


class Tab(QWidget):
    """Asked to present a run many times a second, a tab redraws only the part that has changed."""

    def __init__(self) -> None:
        super().__init__()
        self._outcome: object = None
        self._steps: object = None

    def present(self, run: Run) -> None:
        outcome, steps = (run, run.state, run.result), (run, run.step_count)
        if outcome != self._outcome:
            self._outcome = outcome
            self.show_outcome(run)
        if steps != self._steps:
            self._steps = steps
            self.show_steps(run)

    def forget(self) -> None:
        self._outcome = self._steps = None

    def show_outcome(self, run: Run) -> None:
        """The run's state or result has changed."""

    def show_steps(self, run: Run) -> None:
        """The search has taken more steps."""
