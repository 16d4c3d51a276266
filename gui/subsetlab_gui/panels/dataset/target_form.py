"""What to predict: the column, whether it is a number or classes, and the cuts and names of those."""

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QLineEdit, QListView

from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.dataset import Dataset
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.data.target.column import AS_CLASSES, AS_NUMBER, USUAL_BINS, cut_into
from subsetlab.data.target.task import CLASSES, NUMBER, why_not_classes
from subsetlab.errors import InputError
from subsetlab.findings import Change
from subsetlab.io.cells import decimal_mark, parse_number
from subsetlab.phrases import tally
from subsetlab.reporting.run.dataset_record import target_outline
from subsetlab.targets.quantity import Quantity
from subsetlab_gui.panels.dataset.findings import FindingList
from subsetlab_gui.panels.dataset.target_bars import ClassBar, Histogram
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import Frame, ShortLabel, column, label, named, row, tooltip
from subsetlab_gui.widgets.forms import ComboBox

NOTHING = "Nothing (represent the table)"
_SAMPLE_NAMES = {2: "low; high", 3: "low; medium; high"}


class TargetForm(Frame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._table: Table | None = None
        self._drawn: Dataset | None = None
        self._names = QStringListModel(self)
        self.target = named(QComboBox(placeholderText="Choose the column to predict", maxVisibleItems=20), "Target")
        self.target.setToolTip("The target: the column to predict. It may hold classes or a number.")
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.setView(QListView(uniformItemSizes=True))
        self.target.setModel(self._names)
        self.target.textActivated.connect(self._choose_target)
        self.task = ComboBox("Kind of target", narrow=True)
        self.task.setToolTip(tooltip("Predict the number itself, take each value as a class, or cut it into classes."))
        self.task.activated.connect(self._choose_task)
        self.cuts = named(QLineEdit(), "Cuts")
        self.cuts.setToolTip("The values at which the target is cut into classes, with semicolons between them.")
        self.cuts.editingFinished.connect(self._choose_cuts)
        self.class_names = named(QLineEdit(), "Class names")
        self.class_names.setToolTip("A name for each class, from the lowest up, with semicolons between them.")
        self.class_names.editingFinished.connect(self._choose_names)
        self.problem = FindingList("problem")
        self.problem.chosen.connect(session.data.apply)
        self._class_bar, self.histogram, self.outline = ClassBar(), Histogram(), ShortLabel(look="small")

        fields = {"Predict": self.target, "As": self.task, "Cut at": self.cuts, "Names": self.class_names}
        titles = list(map(label, fields))
        for title in titles:
            title.setMinimumWidth(max(each.sizeHint().width() for each in titles))
        rows = [Frame(layout=row(title, (field, 1))) for title, field in zip(titles, fields.values(), strict=True)]
        _, self._task_row, *self._cut_rows = rows
        picture = column(self._class_bar, self.histogram, self.outline, spacing=4)
        self.setLayout(column(*rows, self.problem, picture, spacing=5))
        for part in (*rows[1:], self.problem, self.histogram):  # or the window would grow to fit them all at once
            part.hide()
        session.data.changed.connect(self._redraw)

    def _redraw(self) -> None:
        data = self._session.data
        if (recipe := data.recipe) is None:
            return
        table = recipe.table
        if self._table is None or table.names is not self._table.names:
            self._names.setStringList([NOTHING, *table.names])
        self._table = table
        index = table.find(recipe.target) if recipe.target in table.names else None
        self.target.setCurrentIndex(index + 1 if index is not None else 0 if recipe.target == NO_TARGET else -1)
        self.problem.show_findings([data.problem] if data.problem else [])
        self.problem.setVisible(bool(data.problem))
        self._show_choices(recipe, index, data.dataset)
        self._show_distribution(data.dataset)

    def _show_choices(self, recipe: Recipe, index: int | None, dataset: Dataset | None) -> None:
        table, options = recipe.table, recipe.options
        cuts = dataset.resolution.cuts if dataset else options.cuts
        classes = len(cuts) + 1 if cuts else options.bins or len(options.class_names)
        task = dataset.task if dataset else options.task
        # Words, and two values, can only be classes, so a first run on those meets no further choice.
        numeric = index is not None and index not in table.categories
        choosable = index is not None and numeric and (table.distinct[index] > 2 or task == NUMBER)
        self._task_row.setVisible(bool(choosable))
        if index is not None and choosable:
            count = int(table.distinct[index])
            offered: dict[str | int, str] = {NUMBER: "A number"}
            if why_not_classes(table, index) is None or (task == CLASSES and not classes):
                offered[CLASSES] = f"{count:,} classes, one for each value"
            bins = {each for each in USUAL_BINS if each < count} | ({classes} - {0})
            self.task.offer(offered | {each: f"{each} classes, cut by value" for each in sorted(bins)})
            self.task.choose(classes or task)
        self.cuts.setText("; ".join(f"{cut:.15g}" for cut in cuts))
        if not self.class_names.isModified():  # the cuts may be applied while the names are being typed
            self.class_names.setText("; ".join(options.class_names))
        self.class_names.setPlaceholderText(f"optional: {_SAMPLE_NAMES.get(classes, 'lowest; …; highest')}")
        for each in self._cut_rows:
            each.setVisible(numeric and classes > 0)

    def _show_distribution(self, dataset: Dataset | None) -> None:
        counts, target = (dataset.class_counts, dataset.sample.target) if dataset else ({}, None)
        self._class_bar.setVisible(bool(counts))
        self.histogram.setVisible(isinstance(target, Quantity))
        self.outline.setVisible(bool(dataset and dataset.target))
        if dataset is None or dataset is self._drawn:
            return
        self._drawn = dataset
        if isinstance(target, Quantity):
            self.histogram.show_values(target.winsorised)
            self.outline.setText(target_outline(dataset).removeprefix("a number ").capitalize())
        else:
            self._class_bar.show_counts(counts)
            self.outline.setText(f"{len(counts)} classes: {tally(counts.items(), ' · ')}")

    def _choose_target(self, text: str) -> None:
        self._session.data.set_target(NO_TARGET if text == NOTHING else text)

    def _choose_task(self) -> None:
        """Choosing again what is shown keeps the cuts and names that were typed."""
        choice, dataset = self.task.currentData(), self._session.data.dataset
        if dataset is None or not dataset.resolution.cuts or choice != len(dataset.classes):
            self._session.data.apply({NUMBER: AS_NUMBER, CLASSES: AS_CLASSES}.get(choice) or cut_into(choice))

    def _choose_cuts(self) -> None:
        if not self.cuts.isModified() or (recipe := self._session.data.recipe) is None:
            return
        self.cuts.setModified(False)
        words = self.cuts.text().replace(", ", " ").replace(";", " ").split()
        cuts = [parse_number(word, decimal_mark(words) or ".") for word in words]
        if None in cuts:
            self._session.failed.emit(InputError(f"The cut '{words[cuts.index(None)]}' is not a number."))
            return
        names = recipe.options.class_names
        fitting = names if len(names) == len(set(cuts)) + 1 else ()
        self._session.data.apply(Change(options={"bins": 0, "cuts": tuple(cuts), "class_names": fitting}))

    def _choose_names(self) -> None:
        if not self.class_names.isModified():
            return
        self.class_names.setModified(False)
        text = self.class_names.text()
        names = tuple(filter(str.strip, text.split(";" if ";" in text else ",")))
        self._session.data.apply(Change(options={"class_names": names}))
