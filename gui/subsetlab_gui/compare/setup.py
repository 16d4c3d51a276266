"""The page on which an experiment is put together, saved and opened."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer

from subsetlab.errors import InputError
from subsetlab.evaluation.rank_tests import fewest_sets
from subsetlab.experiments.design import BUDGETS, Experiment, MethodSpec
from subsetlab.experiments.variants import BASELINE, expand_variants
from subsetlab.methods import DEFAULT_METHOD
from subsetlab.phrases import counted
from subsetlab_gui.compare.data_list import DEFAULT_SOURCES, DataList
from subsetlab_gui.compare.method_list import MethodList
from subsetlab_gui.compare.protocol_form import ProtocolForm
from subsetlab_gui.compare.sweep_dialog import SweepDialog, in_brief
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, Frame, ShortLabel, button, column, label, restyle, row, scrolling

_DEFAULT_EXPERIMENT = Experiment(
    DEFAULT_SOURCES,
    tuple(map(MethodSpec, dict.fromkeys((DEFAULT_METHOD, "memory-search", "fisher", BASELINE.id)))),
    repeats=3,
)


class Setup(Frame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.data, self.form = DataList(session), ProtocolForm()
        self.methods = MethodList(self.form.protocol.currentData)
        self._shared: dict[str, Any] = {}
        self._shared_words, self.outline = ShortLabel(look="small"), label(look="muted", wrap=True)
        self.shared_button = button("Settings for all methods…", self._edit_shared)
        heading = label("PROTOCOL", "section")
        heading.setContentsMargins(0, 4, 0, 4)  # as high as the headings that have links
        form = scrolling(Frame(layout=column(self.form, STRETCH)))
        protocol = column(heading, (form, 1), self._shared_words, row(self.shared_button, STRETCH))
        lists = row((self.data, 10), (self.methods, 11), (protocol, 10), spacing=24)
        self.setLayout(column((lists, 1), self.outline))

        # Ticking every item sends a signal for each; one check after the last is enough.
        self._settled = QTimer(self, singleShot=True, interval=0)
        self._settled.timeout.connect(self._describe)
        self.form.changed.connect(self._settled.start)
        for ticks in (self.data.list, self.methods.list):
            for signal in (ticks.itemChanged, ticks.model().rowsInserted):
                signal.connect(lambda *_: self._settled.start())
        self.fill(_DEFAULT_EXPERIMENT)

    def experiment(self) -> Experiment:
        datasets, methods = self.data.list.ticked_specs(), self.methods.list.ticked_specs()
        if not datasets or not methods:
            raise InputError(f"Tick at least one {'method' if datasets else 'data set'}.")
        experiment = Experiment(datasets, methods, **self.form.values())
        return replace(experiment, settings=self._shared | dict(experiment.settings))

    def fill(self, experiment: Experiment) -> None:
        """Raises `InputError`, and changes nothing, if a method or a setting does not exist."""
        expand_variants(experiment)
        self.data.fill(experiment.datasets)
        self.methods.fill(experiment.methods)
        self.form.fill(experiment)
        self._share({key: value for key, value in experiment.settings.items() if key not in BUDGETS})

    def _edit_shared(self) -> None:
        methods, protocol = self.methods.list.ticked_specs(), self.form.protocol.currentData()
        dialog = SweepDialog.for_all(self, methods, protocol, self._shared)
        dialog.accepted.connect(lambda: self._share(dialog.settings()))
        dialog.open()

    def _share(self, settings: dict[str, Any]) -> None:
        self._shared = settings
        self._shared_words.setText("; ".join(in_brief(settings)))
        self._describe()

    def _describe(self) -> None:
        try:
            experiment = self.experiment()
            sets, variants, repeats = len(experiment.datasets), len(expand_variants(experiment)), experiment.repeats
            text = f"{counted(sets, 'data set')} × {counted(variants, 'method')} × {counted(repeats, 'repeat')}"
            if any(source.path.is_dir() for source in experiment.datasets):
                text += ", where a folder stands for all its tables."
            else:
                text += f" = {counted(sets * variants * repeats, 'run')}."
                if sets < (fewest := fewest_sets(experiment.alpha)):
                    text += f" To tell whether the differences are real, the tests need at least {fewest} data sets."
            look = "muted"
        except InputError as error:
            text, look = str(error), "problem"
        self.outline.setText(text)
        restyle(self.outline, look)
