"""The Algorithm panel: the method, its settings, and Run, Pause and Stop."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QWidget

from subsetlab.methods.base import Method
from subsetlab.reporting.run.summary import status
from subsetlab.runs.run import Run
from subsetlab_gui.panels.algorithm.held_out_choice import HeldOutChoice
from subsetlab_gui.panels.algorithm.method_box import MethodBox
from subsetlab_gui.panels.algorithm.settings_form import SettingsForm
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, Frame, button, column, label, row, scrolling
from subsetlab_gui.widgets.forms import ComboBox, preset_options
from subsetlab_gui.widgets.job_panel import JobPanel


class AlgorithmPanel(JobPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session.runs, session.run, "card")
        self._session, plan = session, session.plan
        self.method, self.held_out = MethodBox(plan), HeldOutChoice(session.data)
        self._summary = label(look="muted", wrap=True)

        self.settings_toggle = button("", look="link")
        self.settings_toggle.setCheckable(True)
        self._changes, self._reset = label(look="small"), button("Reset", self._apply_preset, "link")
        self.preset = ComboBox("Start from")
        self._advanced = QCheckBox("Advanced")
        self._form_area = scrolling(QWidget())
        self._settings = Frame(layout=column(row((self.preset, 1), self._advanced, spacing=14), (self._form_area, 1)))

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
        self.preset.activated.connect(self._apply_preset)
        self.settings_toggle.toggled.connect(self._show_settings)
        self._advanced.toggled.connect(lambda shown: self.form.show_advanced(shown))
        plan.changed.connect(self._follow_plan)
        session.data.changed.connect(lambda: self.enable_controls(session.can_run))
        session.data.opened.connect(lambda: self.show_progress(0, ""))
        session.runs.started.connect(self._follow_run)
        session.runs.progressed.connect(self._follow_run)
        self._show_method(plan.method)
        self._follow_plan()
        self._show_settings(False)
        self.enable_controls(session.can_run)

    def _show_method(self, method: Method) -> None:
        self._summary.setText(method.summary)
        self.preset.offer(preset_options(method.presets))
        self.preset.setEnabled(bool(method.presets))
        self.form = SettingsForm(method.id)
        self.form.edited.connect(lambda: self._session.plan.edit(self.form.values()))
        self._form_area.setWidget(self.form)

    def _show_settings(self, shown: bool) -> None:
        self.settings_toggle.setText("▾ Settings" if shown else "▸ Settings")
        self._settings.setVisible(shown)

    def _apply_preset(self) -> None:
        self._session.plan.choose_preset(self.preset.currentData())

    def _follow_plan(self) -> None:
        plan = self._session.plan
        if plan.method.id != self.form.method_id:
            self._show_method(plan.method)
        self.preset.choose(plan.preset)
        self.form.restrict("metric", plan.allows_metric)
        if plan.settings != self.form.values():  # writing back what is being typed would move the cursor
            with QSignalBlocker(self.form):
                self.form.fill(plan.settings)
        self.form.show_advanced(self._advanced.isChecked())
        usual = plan.usual
        changed = sum(value != usual[key] for key, value in plan.settings.items())
        self._changes.setText(", ".join(filter(None, [plan.preset, f"{changed} changed" if changed else ""])))
        self._reset.setVisible(changed > 0)

    def _follow_run(self, run: Run) -> None:
        if run in self._session.runs.all[-1:]:
            self.show_progress(run.progress, status(run))
        self.enable_controls(self._session.can_run)
