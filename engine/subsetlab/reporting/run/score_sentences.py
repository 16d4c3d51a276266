"""A run's held-out scores in plain words."""

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.held_out import HeldOut, Scores
from subsetlab.models import MODELS
from subsetlab.phrases import counted
from subsetlab.runs.result import Result
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import Metric

_ROWS_FROM = {"folds": "rows", "later rows": "later rows", "test file": "test file rows"}


def with_article(model_name: str) -> str:
    """Such as "a random forest" or "boosted trees"."""
    name = model_name.lower()
    return name if name.endswith("s") and " of " not in name else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def model_phrase(held_out: HeldOut) -> str:
    return with_article(MODELS[held_out.model].name)


def score_sentences(dataset: Dataset, result: Result, held_out: HeldOut) -> list[str]:
    if not held_out.signal:
        return _no_signal(held_out)
    opening = (
        f"On {_ROWS_FROM[held_out.rows_from]} that the search never saw, {model_phrase(held_out)} on the chosen columns"
    )
    if dataset.sample.predicts_number:
        return _on_a_number(opening, dataset.target, result.metric, held_out)
    return _on_classes(opening, result.metric, held_out)


def _no_signal(held_out: HeldOut) -> list[str]:
    metric = METRICS[held_out.verdict_metric]
    tested, advice = held_out.scores[metric.id], "More rows, or another method, may show more."
    if held_out.all_features_signal:
        # With ordered classes, their signal may be in the grades and not in this score.
        did = f"scored {metric.show(tested.all_features)}" if held_out.grade_correlation is None else "did beat chance"
        advice = (
            f"All columns together {did}, so the search may have missed some columns: try another method, or a "
            "higher limit on their number."
        )
    return [
        f"On held-out rows, the chosen columns did not clearly beat chance: their {metric.name} was "
        f"{_against_chance(metric, tested)}.",
        "Do not rely on these columns or rules.",
        advice,
    ]


def _on_classes(opening: str, aimed_for: Metric, held_out: HeldOut) -> list[str]:
    plain = held_out.metrics[0]
    scores = held_out.scores[plain.id]
    sentences = [
        f"{opening} got {plain.show(scores.subset)} right ({_interval(plain, scores)}), against "
        f"{plain.show(scores.all_features)} on all columns and {plain.show(scores.guess)} for always guessing the "
        "commonest class."
    ]
    if aimed_for is not plain:
        sentences.append(_with_meaning(aimed_for, held_out))
    if auc := held_out.scores.get("auc"):
        show = METRICS["auc"].show
        low, high = map(show, auc.interval)
        sentences.append(
            f"AUC was {show(auc.subset)} ({low} to {high}), against {show(auc.all_features)} on all columns."
        )
    elif held_out.roc:
        sentences.append(f"AUC was {METRICS['auc'].show(held_out.roc.area)}.")
    if held_out.grade_correlation is not None:
        exact = held_out.scores[held_out.verdict_metric]
        if exact.interval[0] <= exact.guess:
            sentences.append("The exact class was not named clearly more often than by chance.")
        sentences.append(grade_sentence(held_out.grade_correlation))
    return sentences


def grade_sentence(correlation: float) -> str:
    return (
        "The classes are in order, and the predicted grade had a rank correlation of "
        f"{METRICS['rank'].show(correlation)} with the true one, where chance gives 0."
    )


def _on_a_number(opening: str, target: str, aimed_for: Metric, held_out: HeldOut) -> list[str]:
    r2, mae, usual = METRICS["r2"], METRICS["mae"], held_out.without_wild
    fit, error = held_out.scores[r2.id], held_out.scores[mae.id]
    sentences = [
        f"{opening} had an R² of {r2.show(fit.subset)} ({_interval(r2, fit)}), against {r2.show(fit.all_features)} "
        "on all columns.",
    ]
    if usual is not None:
        fit, error = usual.scores[r2.id], usual.scores[mae.id]
        sentences.append(
            f"That is swamped by {counted(usual.left_out, 'row')} with a wild value of {target}. Without "
            f"{'that row' if usual.left_out == 1 else 'them'}, R² was {r2.show(fit.subset)} "
            f"({' to '.join(map(r2.show, fit.interval))}), against {r2.show(fit.all_features)} on all columns."
        )
    sentences.append(
        f"The typical error in {target} was {'then ' * bool(usual)}{mae.show(error.subset)}, against "
        f"{mae.show(error.all_features)} on all columns and {mae.show(error.guess)} for always guessing the "
        "middle value."
    )
    if vague := fit.interval[0] <= 0:
        sentences.append("The rows were put in order better than by chance, but R² was not clearly above 0.")
    if vague or aimed_for is not r2:
        sentences.append(_with_meaning(METRICS[held_out.verdict_metric] if vague else aimed_for, held_out))
    return sentences


def _interval(metric: Metric, scores: Scores) -> str:
    return f"95% interval {' to '.join(map(metric.show, scores.interval))}"


def _with_meaning(metric: Metric, held_out: HeldOut) -> str:
    return f"{metric.title}, which {metric.meaning}, was {_against_chance(metric, held_out.scores[metric.id])}."


def _against_chance(metric: Metric, scores: Scores) -> str:
    return f"{metric.show(scores.subset)}, where chance gives {metric.show(scores.guess) if scores.guess else 0}"


def verdict_sentences(held_out: HeldOut) -> list[str]:
    """The figures that the verdict tested."""
    grades = [] if held_out.grade_correlation is None else [grade_sentence(held_out.grade_correlation)]
    return [_with_meaning(METRICS[held_out.verdict_metric], held_out), *grades]
