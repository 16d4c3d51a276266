"""A run's tables, for the window, the report and the workbook alike."""

from collections.abc import Sequence

from subsetlab.evaluation.evidence import Evidence
from subsetlab.evaluation.held_out import HeldOut
from subsetlab.models import MODELS
from subsetlab.reporting.sheets import Cell, Sheet, Statistic, share
from subsetlab.runs.result import Result
from subsetlab.targets.metrics.base import Metric

COLUMN_HEADINGS = ("Column", "Folds", "Loss if dropped", "Notes")


def _points(difference: float, margin: float) -> Statistic:
    """A difference of two fractions, shown in percentage points with its margin."""
    digits = int(margin < 0.1)
    text = f"{round(100 * difference, digits) + 0.0:.{digits}f} ± {100 * margin:.{digits}f}"
    return Statistic(text.replace("-", "−"), difference, is_share=True)


def column_row(result: Result, name: str) -> tuple[Cell, ...]:
    held_out, evidence = result.held_out, result.evidence
    others = ", ".join(other.column for other in result.stand_ins.get(name, ()))
    return (
        name,
        f"{held_out.times_chosen[name]} of {len(held_out.subsets)}" if held_out else None,
        _points(evidence.losses[name], evidence.loss_margins[name]) if evidence and name in evidence.losses else None,
        "; ".join(filter(None, [result.remarks.get(name), others and f"{others} can stand in"])),
    )


def column_sheet(result: Result) -> Sheet:
    return Sheet("Chosen columns", COLUMN_HEADINGS, [column_row(result, name) for name in result.ranked])


def model_sheet(evidence: Evidence, metric: Metric) -> Sheet:
    rows = [
        (MODELS[each.model].name, share(each.subset[metric.id]), share(each.all_features[metric.id]))
        for each in evidence.models
    ]
    return Sheet(f"{metric.name.capitalize()} by model", ("Model", "Chosen", "All columns"), rows)


def class_sheet(held_out: HeldOut) -> Sheet:
    rows = [(label, count, *map(share, rates)) for label, count, *rates in held_out.confusion.by_class]
    return Sheet("By class", ("Class", "Rows", "Recall (true +)", "Precision", "False + rate"), rows)


def confusion_sheet(held_out: HeldOut) -> Sheet:
    classes, counts = held_out.confusion.classes, held_out.confusion.counts
    rows: list[Sequence[Cell]] = [(label, *row) for label, row in zip(classes, counts, strict=True)]
    return Sheet("Confusion matrix", ("True class", *(f"Predicted {label}" for label in classes)), rows)


def fold_sheet(held_out: HeldOut) -> Sheet:
    rows = [
        (number, count, share(score), share(on_all), len(selected), ", ".join(selected[:100]))
        for number, (count, selected, score, on_all) in enumerate(held_out.folds, 1)
    ]
    headings = ("Fold", "Rows", "Chosen", "All columns", "Size", "What this fold's search chose")
    return Sheet(f"{held_out.metrics[0].name.capitalize()} by fold", headings, rows)


def size_sheet(evidence: Evidence) -> Sheet:
    rows = [(each.size, *map(share, each[1:])) for each in evidence.curve]
    return Sheet("Score by size", ("Columns", "Held-out score", "95% interval from", "95% interval to"), rows)
