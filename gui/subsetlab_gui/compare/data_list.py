"""The data sets to tick."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu

from subsetlab.errors import InputError
from subsetlab.experiments.design import DatasetSpec
from subsetlab.experiments.sources import column_names, short_name, source_of, tables_in, with_target
from subsetlab_gui.compare.choices import TickItem, TickList
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, Frame, button, column, label, local_files, menu_button, row, tooltip
from subsetlab_resources import EXAMPLES

_EXAMPLES = {example.path: example for example in EXAMPLES}
#: Ticked at first. They are all of one kind, so that one table compares them.
DEFAULT_SOURCES = tuple(DatasetSpec(example.path, example.target) for example in EXAMPLES if example.task == "classes")


class SourceItem(TickItem):
    def show_spec(self, spec: DatasetSpec) -> None:
        self.spec, example = spec, _EXAMPLES.get(spec.path)
        kind = " (example)" if example else " (folder)" if spec.path.is_dir() else ""
        self.setText(0, (spec.name or short_name(spec.path)) + kind)
        self.setText(1, spec.target or "guess")
        extras = [f"{key}: {value}" for key, value in {**spec.reading, **spec.settings}.items()]
        self.setToolTip(0, tooltip(example.question if example else str(spec.path), *extras))
        self.setToolTip(1, tooltip("The column to predict. Double-click to choose it."))


class DataList(Frame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._folder = session, ""
        self.setAcceptDrops(True)
        self.list = TickList("Data set", "Column to predict")
        self.list.itemDoubleClicked.connect(lambda: self.choose_target())
        menu = QMenu(self)
        menu.addAction("Files…", self._choose_files)
        menu.addAction("Every table in a folder…", self._choose_folder)
        self.add_open_table = menu.addAction("The open table, as it is set up", self._add_open_table)
        menu.aboutToShow.connect(lambda: self.add_open_table.setEnabled(session.data.dataset is not None))
        every, none = (button(text, partial(self.list.tick_all, text == "All"), "link") for text in ("All", "None"))
        heading = row(label("DATA SETS", "section"), STRETCH, every, none, spacing=12)
        buttons = row(menu_button("Add", menu), button("Column to predict…", self.choose_target), STRETCH)
        self.setLayout(column(heading, (self.list, 1), buttons))

    def fill(self, sources: Sequence[DatasetSpec]) -> None:
        """Lists these, ticked, and then the other examples."""
        used = {source.path for source in sources}
        spare = [DatasetSpec(path, example.target) for path, example in _EXAMPLES.items() if path not in used]
        self.list.clear()
        self.list.addTopLevelItems([SourceItem(source, source.path in used) for source in (*sources, *spare)])

    def add(self, paths: Iterable[Path]) -> None:
        """Files, and the tables in folders."""
        with self._session.reporting():
            self._add([DatasetSpec(file) for path in paths for file in (tables_in(path) if path.is_dir() else [path])])

    def choose_target(self) -> None:
        item = next(iter(self.list.selectedItems()), None)  # the focus alone makes the first item current
        if not isinstance(item, SourceItem):
            self._session.failed.emit(InputError("Click a data set first."))
            return
        source = item.spec

        def ask(names: Sequence[str]) -> None:
            current = names.index(source.target) if source.target in names else len(names) - 1
            name, accepted = QInputDialog.getItem(self, "Column to predict", "Predict", names, current, False)
            for each in self.list.entries():  # the list may have been refilled while the file was read
                if accepted and each.spec is source:
                    each.show_spec(with_target(source, name))

        self._session.workers.start(partial(column_names, source), ask)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.add(local_files(event.mimeData()))

    def _add(self, sources: list[DatasetSpec]) -> None:
        """The user's first files replace the examples, if all of those are still ticked."""
        if [each.path for each in self.list.ticked_specs()] == [each.path for each in DEFAULT_SOURCES]:
            self.list.tick_all(False)
        for item in self.list.entries():
            if item.spec in sources:
                item.tick(True)
                sources.remove(item.spec)
        self.list.insertTopLevelItems(0, [SourceItem(source, True) for source in sources])
        self.list.scrollToTop()

    def _choose_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Add data sets", self._folder)
        if names:
            self._folder = str(Path(names[0]).parent)
            self.add(map(Path, names))

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Add every table in a folder", self._folder):
            self._folder = name
            self.add([Path(name)])

    def _add_open_table(self) -> None:
        if (dataset := self._session.data.dataset) is not None:
            self._session.workers.start(partial(source_of, dataset), lambda new: self._add([new]))
