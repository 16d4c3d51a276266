"""A run's tables, for the window, the report and the workbook alike."""

from collections.abc import Sequence

from subsetlab.evaluation.class_scores import Confusion
from subsetlab.evaluation.evidence import Evidence
from subsetlab.evaluation.held_out import HeldOut, Scores
from subsetlab.evaluation.number_scores import prediction_bands, wild_rows
from subsetlab.models import MODELS
from subsetlab.phrases import amount
from subsetlab.reporting.sheets import Cell, Sheet, Statistic, score, share
from subsetlab.runs.result import Result
from subsetlab.targets.metrics.base import Metric
from subsetlab.targets.predictions import Predictions

COLUMN_HEADINGS = ("Column", "Folds", "Loss if dropped", "Notes")
_BANDS = 5


def _loss(metric: Metric, difference: float, margin: float) -> Statistic:
    """A difference of two scores with its margin. That of two shares is shown in percentage points."""
    scale, digits = (100, int(margin < 0.1)) if metric.is_share else (1, 2 + int(margin < 0.1))
    text = f"{round(scale * difference, digits) + 0.0:.{digits}f} ± {scale * margin:.{digits}f}"
    return Statistic(text.replace("-", "−"), difference, is_share=metric.is_share)


def _figures(metric: Metric, scores: Scores) -> list[Cell]:
    figures = scores.subset, *scores.interval, scores.all_features, scores.guess, scores.rules
    return [score(metric, each) for each in figures]


def score_sheet(held_out: HeldOut, metric: Metric) -> Sheet:
    """The mean absolute error leaves out wild values, as in the Summary tab."""
    usual = held_out.without_wild if metric.id == "mae" else None
    headings = ("Chosen columns", "95% interval from", "95% interval to", "All columns", "Guessing", "The rules alone")
    title = f"Held-out {metric.name}{', without wild values' * bool(usual)}"
    return Sheet(title, headings, [_figures(metric, (usual or held_out).scores[metric.id])])


def metric_sheet(held_out: HeldOut) -> Sheet:
    """Every metric. Wild values cannot sway the verdict's, so that one is not repeated without them."""
    rows = [(each.title, *_figures(each, held_out.scores[each.id])) for each in held_out.metrics]
    if usual := held_out.without_wild:
        swayed = (each for each in held_out.metrics if each.id != held_out.verdict_metric)
        rows += [(f"{each.title} without wild values", *_figures(each, usual.scores[each.id])) for each in swayed]
    return Sheet("Held-out scores", ("Score", "Chosen", "95% from", "95% to", "All columns", "Guessing", "Rules"), rows)


def column_row(result: Result, name: str) -> tuple[Cell, ...]:
    held_out, evidence = result.held_out, result.evidence
    others = ", ".join(other.column for other in result.stand_ins.get(name, ()))
    measured = evidence is not None and name in evidence.losses
    return (
        name,
        f"{held_out.times_chosen[name]} of {len(held_out.subsets)}" if held_out else None,
        _loss(result.metric, evidence.losses[name], evidence.loss_margins[name]) if evidence and measured else None,
        "; ".join(filter(None, [result.remarks.get(name), others and f"{others} can stand in"])),
    )


def column_sheet(result: Result) -> Sheet:
    return Sheet("Chosen columns", COLUMN_HEADINGS, [column_row(result, name) for name in result.ranked])


def model_sheet(evidence: Evidence, metric: Metric) -> Sheet:
    """The evidence lists the headline model last, and here it is first."""
    rows = [
        (MODELS[each.model].name, score(metric, each.subset[metric.id]), score(metric, each.all_features[metric.id]))
        for each in reversed(evidence.models)
    ]
    return Sheet(f"{metric.title} by model", ("Model", "Chosen", "All columns"), rows)


def class_sheet(confusion: Confusion) -> Sheet:
    rows = [(label, count, *map(share, rates)) for label, count, *rates in confusion.by_class]
    return Sheet("By class", ("Class", "Rows", "Recall (true +)", "Precision", "False + rate"), rows)


def confusion_sheet(confusion: Confusion) -> Sheet:
    classes, counts = confusion.classes, confusion.counts
    rows: list[Sequence[Cell]] = [(label, *row) for label, row in zip(classes, counts, strict=True)]
    return Sheet("Confusion matrix", ("True class", *(f"Predicted {label}" for label in classes)), rows)


def _amount(value: float) -> Statistic:
    return Statistic(amount(value), value)


def band_sheet(predictions: Predictions) -> Sheet:
    """For a number: whether low and high predictions come true, and how far off each are."""
    rows: list[Sequence[Cell]] = [
        (_amount(band.highest), band.rows, *map(_amount, band[2:])) for band in prediction_bands(predictions, _BANDS)
    ]
    headings = ("Predicted up to", "Rows", "Mean predicted", "Mean actual", "Typical error")
    return Sheet(f"By prediction{', without wild values' * bool(wild_rows(predictions).any())}", headings, rows)


def fold_sheet(held_out: HeldOut) -> Sheet:
    plain = held_out.metrics[0]
    rows = [
        (number, count, score(plain, own), score(plain, on_all), len(selected), ", ".join(selected[:100]))
        for number, (count, selected, own, on_all) in enumerate(held_out.folds, 1)
    ]
    headings = ("Fold", "Rows", "Chosen", "All columns", "Size", "What this fold's search chose")
    return Sheet(f"{plain.title} by fold", headings, rows)


def size_sheet(evidence: Evidence, metric: Metric) -> Sheet:
    rows: list[Sequence[Cell]] = [
        (each.size, *(score(metric, figure) for figure in each[1:])) for each in evidence.curve
    ]
    return Sheet("Score by size", ("Columns", "Held-out score", "95% interval from", "95% interval to"), rows)
