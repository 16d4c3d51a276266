"""The Algorithm panel: the method, its settings, and Run, Pause and Stop."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QProgressBar, QPushButton, QWidget

from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.methods import METHODS
from subsetlab.reporting.run.summary import status
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.runs.run import Run
from subsetlab_gui.panels.algorithm.method_box import MethodBox
from subsetlab_gui.panels.algorithm.settings_form import SettingsForm
from subsetlab_gui.panels.dataset.held_out_choice import HeldOutChoice
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, Frame, ShortLabel, button, column, label, row, scrolling

#: Run, Pause and Stop.
RUN_KEYS = ("Ctrl+R", "Ctrl+P", "Ctrl+.")


class AlgorithmPanel(Frame):
    def __init__(self, session: Session) -> None:
        super().__init__("card")
        self._session = session
        self.method = MethodBox()
        self.held_out = HeldOutChoice(session)
        self._summary = label(look="muted", wrap=True)

        self.settings_toggle = button("", look="link")
        self.settings_toggle.setCheckable(True)
        self._changes, self._reset = label(look="small"), button("Reset", self._fill_form, "link")
        self.preset = QComboBox()
        self.preset.setAccessibleName("Start from")
        self._advanced = QCheckBox("Advanced")
        self._form_area = scrolling(QWidget())
        self._settings = Frame(layout=column(row((self.preset, 1), self._advanced, spacing=14), (self._form_area, 1)))

        self.run_actions: list[QAction] = []
        self.run_button = self._token("Run", RUN_KEYS[0], self._run, "primary")
        self.pause_button = self._token("Pause", RUN_KEYS[1], session.toggle_pause)
        self.stop_button = self._token("Stop", RUN_KEYS[2], session.stop)
        self.progress, self.status = QProgressBar(textVisible=False, maximum=1000), ShortLabel(look="small")

        self.setLayout(
            column(
                row(label("ALGORITHM", "section"), (self.method, 1), spacing=14),
                self._summary,
                row(label("Test on"), (self.held_out, 1)),
                row(self.settings_toggle, STRETCH, self._changes, self._reset),
                (self._settings, 1),
                row((self.run_button, 2), (self.pause_button, 1), (self.stop_button, 1)),
                column(self.progress, self.status, spacing=4),
                margin=12,
            )
        )
        self.method.currentIndexChanged.connect(self._show_method)
        self.preset.activated.connect(self._fill_form)
        self.settings_toggle.toggled.connect(self._show_settings)
        self._advanced.toggled.connect(self._show_advanced)
        session.data_changed.connect(self._follow_data)
        session.opened.connect(self._clear_progress)
        session.run_started.connect(self._follow)
        session.run_changed.connect(self._follow)
        self._show_method()
        self._show_settings(False)
        self._enable_controls()

    def plan(self) -> Plan:
        return make_plan(self.method.currentData(), self.preset.currentData(), self.form.values())

    def restore(self, plan: Plan, test: Table | None) -> None:
        self.method.choose(plan.method.id)
        self.preset.setCurrentIndex(max(self.preset.findData(plan.preset), 0))
        self.form.fill(plan.settings)
        self.held_out.show_file(test)
        self._count_changes()

    def _token(self, text: str, shortcut: str, triggered: Callable[[], None], look: str = "") -> QPushButton:
        """A button, and its twin for the Run menu."""
        action = QAction(text, self)
        action.setShortcut(shortcut)
        action.triggered.connect(triggered)
        self.run_actions.append(action)
        made = button(text, triggered, look)
        made.setToolTip(f"{text} ({action.shortcut().toString()})")
        action.enabledChanged.connect(made.setEnabled)
        return made

    def _show_method(self) -> None:
        method = METHODS[self.method.currentData()]
        self._summary.setText(method.summary)
        self.preset.clear()
        self.preset.addItem("Recommended settings", None)
        for name in method.presets:
            self.preset.addItem(f"{name.capitalize()} settings", name)
        self.preset.setEnabled(bool(method.presets))
        self.form = SettingsForm(method.id)
        self.form.show_advanced(self._advanced.isChecked())
        self.form.edited.connect(self._count_changes)
        self._form_area.setWidget(self.form)
        self._count_changes()

    def _show_settings(self, shown: bool) -> None:
        self.settings_toggle.setText("▾ Settings" if shown else "▸ Settings")
        self._settings.setVisible(shown)

    def _show_advanced(self, shown: bool) -> None:
        self.form.show_advanced(shown)

    def _fill_form(self) -> None:
        self.form.fill(make_plan(self.method.currentData(), self.preset.currentData()).settings)
        self._count_changes()

    def _count_changes(self) -> None:
        preset = self.preset.currentData()
        usual = make_plan(self.method.currentData(), preset).settings
        changed = sum(value != usual[key] for key, value in self.form.values().items())
        self._changes.setText(", ".join(filter(None, [preset, f"{changed} changed" if changed else ""])))
        self._reset.setVisible(changed > 0)

    def _run(self) -> None:
        if self._session.dataset is None:
            return
        try:
            run = Run(self._session.dataset, self.plan(), test=self.held_out.test if self._session.target else None)
        except InputError as error:
            self._session.failed.emit(error)
        else:
            self._session.start(run)

    def _follow(self, run: Run) -> None:
        if run in self._session.runs[-1:]:
            self._show_progress(run)
        self._enable_controls()

    def _show_progress(self, run: Run) -> None:
        self.progress.setValue(round(1000 * run.progress))
        self.status.setText(status(run))

    def _follow_data(self) -> None:
        if self._session.dataset is not None:
            self.method.offer(with_target=bool(self._session.dataset.target))
        self._enable_controls()

    def _clear_progress(self) -> None:
        self.progress.reset()
        self.status.clear()

    def _enable_controls(self) -> None:
        active = self._session.active
        steerable = active is not None and not active.token.stopped
        for action, enabled in zip(self.run_actions, (self._session.can_run, steerable, steerable), strict=True):
            action.setEnabled(enabled)
        for pause in (self.pause_button, self.run_actions[1]):
            pause.setText("Resume" if active is not None and active.token.paused else "Pause")
