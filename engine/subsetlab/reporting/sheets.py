"""A result's tables, for the window, the report and the workbook alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from subsetlab.evaluation.evidence import Evidence
from subsetlab.evaluation.held_out import HeldOut
from subsetlab.models import MODELS
from subsetlab.phrases import percent
from subsetlab.runs.result import Result
from subsetlab.targets.metrics.base import Metric


class Share(float):
    """A fraction that reads as a percentage."""

    def __str__(self) -> str:
        return percent(self)


class Points(float):
    """A difference of two fractions, which reads in percentage points with its margin."""

    margin: float

    def __new__(cls, value: float, margin: float) -> "Points":
        made = super().__new__(cls, value)
        made.margin = margin
        return made

    def __str__(self) -> str:
        digits = int(self.margin < 0.1)
        return f"{round(100 * self, digits) + 0.0:.{digits}f} ± {100 * self.margin:.{digits}f}".replace("-", "−")


Cell = str | int | float | None


def shown(cell: Cell) -> str:
    return "–" if cell is None else f"{cell:,.12g}" if type(cell) in (int, float) else str(cell)


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str]
    tables: Sequence[Sheet] = ()
    #: The names of the plots that belong here.
    plots: Sequence[str] = ()


def share(value: float | None) -> Share | None:
    return None if value is None else Share(value)


COLUMN_HEADINGS = ("Column", "Folds", "Loss if dropped", "Notes")


def column_row(result: Result, name: str) -> tuple[Cell, ...]:
    held_out, evidence = result.held_out, result.evidence
    others = ", ".join(other.column for other in result.stand_ins.get(name, ()))
    return (
        name,
        f"{held_out.times_chosen[name]} of {len(held_out.subsets)}" if held_out else None,
        Points(evidence.losses[name], evidence.loss_margins[name]) if evidence and name in evidence.losses else None,
        "; ".join(filter(None, [result.remarks.get(name), others and f"{others} can stand in"])),
    )


def column_sheet(result: Result) -> Sheet:
    return Sheet("Chosen columns", COLUMN_HEADINGS, [column_row(result, name) for name in result.ranked])


def model_sheet(evidence: Evidence, metric: Metric) -> Sheet:
    rows = [
        (MODELS[each.model].name, Share(each.subset[metric.id]), Share(each.all_features[metric.id]))
        for each in evidence.models
    ]
    return Sheet(f"{metric.name.capitalize()} by judge", ("Judge", "Chosen", "All columns"), rows)


def class_sheet(held_out: HeldOut) -> Sheet:
    rows = [
        (label, count, share(recall), share(precision), share(false_rate))
        for label, count, recall, precision, false_rate in held_out.confusion.by_class
    ]
    return Sheet("By class", ("Class", "Rows", "Recall (true +)", "Precision", "False + rate"), rows)


def confusion_sheet(held_out: HeldOut) -> Sheet:
    classes, counts = held_out.confusion.classes, held_out.confusion.counts
    rows: list[Sequence[Cell]] = [(label, *row) for label, row in zip(classes, counts, strict=True)]
    return Sheet("Confusion matrix", ("True class", *(f"Predicted {label}" for label in classes)), rows)


def fold_sheet(held_out: HeldOut) -> Sheet:
    rows = [
        (
            number,
            fold.rows,
            Share(fold.subset),
            Share(fold.all_features),
            len(fold.selected),
            ", ".join(fold.selected[:100]),
        )
        for number, fold in enumerate(held_out.folds, 1)
    ]
    return Sheet(
        f"{held_out.metrics[0].name.capitalize()} by fold",
        ("Fold", "Rows", "Chosen", "All columns", "Size", "What this fold's search chose"),
        rows,
    )


def size_sheet(evidence: Evidence) -> Sheet:
    rows = [(each.size, *map(Share, each[1:])) for each in evidence.curve]
    return Sheet("Score by size", ("Columns", "Held-out score", "Likely from", "Likely to"), rows)
