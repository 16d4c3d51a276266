"""A result in plain words, for the window, the terminal and the exports alike."""

from collections import defaultdict
from collections.abc import Sequence

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.evidence import TEST_ROWS, TRAINING_ROWS
from subsetlab.evaluation.held_out import HeldOut, Scores
from subsetlab.models import MODELS
from subsetlab.phrases import counted, duration, percent, quoted_list
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run, State
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import SIGNAL_LEVEL, Metric

# Scores this close are reported as equal.
_MARGIN = 0.01
_TESTED_ON = {"folds": "", "later rows": " on later rows", "test file": " on the test file"}
_ROWS_FROM = {"folds": "rows", "later rows": "later rows", "test file": "test file rows"}


def headline(dataset: Dataset, result: Result) -> str:
    held_out, scores, size, width = result.held_out, result.scores, len(result.selected), len(dataset.features)
    subset = f"{size:,} of {counted(width, 'column')}"
    if not dataset.target:
        return f"{subset} {'explains' if size == 1 else 'explain'} {result.search_score:.0%} of the table's variation"
    if result.picked:
        return f"{subset} picked by hand to predict {dataset.target}"
    if held_out is None or scores is None:
        return f"{subset} chosen to predict {dataset.target}"
    if not held_out.signal:
        where = " in the chosen columns" if held_out.all_features_signal else ""
        return f"No signal found for {dataset.target}{where}"
    if size == width:
        return f"Every column was kept to predict {dataset.target}"
    gain = scores.subset - scores.all_features
    noise = max(_MARGIN, (scores.interval[1] - scores.interval[0]) / 2)
    if gain > noise:
        comparison = "better than"
    elif gain >= -_MARGIN:
        comparison = "as well as"
    else:
        comparison = "nearly as well as" if gain >= -3 * _MARGIN else "less well than"
    return f"{subset} {'predicts' if size == 1 else 'predict'} {dataset.target} {comparison} all of them"


def explanation(dataset: Dataset, result: Result) -> str:
    held_out = result.held_out
    if not dataset.target:
        return (
            f"On average, a column shares {percent(result.search_score)} of its variation with its best match among "
            "the chosen columns, in these rows. With nothing to predict, there is no held-out score and there are no "
            "rules."
        )
    if result.picked:
        return (
            f"This subset scores {percent(result.search_score)} on the rows that guided its choice. It was picked by "
            "hand after the scores were seen, so that figure is optimistic: it is not a held-out score."
        )
    if held_out is None:
        return (
            f"The search scored this subset {percent(result.search_score)} on the rows that it learned from. "
            "That is optimistic: it is not a held-out score."
        )
    if not held_out.signal:
        tested = held_out.scores[held_out.verdict_metric]
        advice = (
            f"All columns together scored {percent(tested.all_features)}, so the search may have missed "
            "some columns: try another method, or a higher limit on their number."
            if held_out.all_features_signal
            else "More rows, or another method, may show more."
        )
        return (
            f"On held-out rows, the chosen columns did not clearly beat chance: their "
            f"{METRICS[held_out.verdict_metric].name} was {_against_chance(tested)}. "
            f"Do not rely on these columns or rules. {advice}"
        )
    metric, plain = result.metric, held_out.metrics[0]
    subset, (low, high), all_features, guess, _ = held_out.scores[plain.id]
    text = (
        f"On {_ROWS_FROM[held_out.rows_from]} that the search never saw, a {_model_name(held_out)} on the chosen "
        f"columns was right {percent(subset)} of the time (95% interval {percent(low)} to {percent(high)}), "
        f"against {percent(all_features)} on all columns and {percent(guess)} for always guessing the commonest class."
    )
    if metric is not plain:
        text += f" Its {metric.name}, which {metric.meaning}, was {_against_chance(held_out.scores[metric.id])}."
    return text


def _against_chance(scores: Scores) -> str:
    return f"{percent(scores.subset)}, where chance gives {percent(scores.guess)}"


def _model_name(held_out: HeldOut) -> str:
    return MODELS[held_out.model].name.lower()


def metric_tag(metric: Metric) -> str:
    """The word that follows a score, unless it is plain accuracy."""
    return "" if metric.id == "accuracy" else f" {metric.id}"


def unsure_columns(result: Result) -> list[str]:
    """A caution about columns that most folds passed over; none if there are none."""
    stability = result.stability or {}
    unsure = [name for name in result.selected if stability.get(name, 1) < 0.5]
    if not unsure:
        return []
    return [f"Most folds did not choose {quoted_list(unsure, 3)}: that may be chance, or other columns may do as well."]


def agreement(dataset: Dataset, held_out: HeldOut) -> list[str]:
    """One sentence on the stability of the subset; none after a single search."""
    figure = held_out.agreement(len(dataset.features))
    if figure is None:
        return []
    level = "much the same" if figure >= 0.75 else "partly the same" if figure >= 0.4 else "mostly different"
    return [
        f"Stability {max(figure, 0):.2f} of 1: {len(held_out.subsets)} repeats of the search chose {level} columns."
    ]


def overlap(results: Sequence[Result]) -> list[str]:
    """One sentence on the columns that several runs share; none for a single run."""
    if len(results) < 2:
        return []
    shared = [name for name in results[0].ranked if all(name in other.selected for other in results[1:])]
    runs = "Both runs" if len(results) == 2 else f"All {len(results)} runs"
    return [f"{runs} chose {quoted_list(shared)}." if shared else "No column was chosen by every run."]


def _how_split(dataset: Dataset, held_out: HeldOut) -> str:
    if held_out.rows_from == "test file":
        return (
            f"A {_model_name(held_out)} learned from the chosen columns, and predicted the test file's rows, which "
            f"nothing else saw. For the stability, the search was also repeated on {len(held_out.subsets)} parts of "
            "the table."
        )
    together = f", keeping together the rows with the same {dataset.group}" if dataset.group else ""
    split = (
        f"The rows were split into {len(held_out.folds)} folds{together}. Each fold was held out in turn, and the "
        "whole search, screening included, was repeated on the other rows."
        if held_out.rows_from == "folds"
        else f"The later half of the rows, by {dataset.order}, was split into {counted(len(held_out.folds), 'fold')}. "
        "For each, the whole search, screening included, was repeated on earlier rows only."
    )
    return (
        f"{split} A {_model_name(held_out)} learned from the columns that this search chose, and predicted the "
        "held-out rows. The score therefore measures the procedure: a fold may choose other columns than the answer "
        "has."
    )


def stand_in_notes(result: Result) -> list[str]:
    return [
        f"{quoted_list([each.column for each in others], 2)} can stand in for '{name}'."
        for name, others in result.stand_ins.items()
        if others
    ]


def how_validated(dataset: Dataset, search_score: float, held_out: HeldOut) -> list[str]:
    metric, scores = METRICS[held_out.verdict_metric], held_out.scores[held_out.verdict_metric]
    chance = "less than 0.1%" if held_out.p_value < 0.001 else percent(held_out.p_value)
    return [
        _how_split(dataset, held_out),
        f"{'There is a signal' if held_out.signal else 'No signal was found'}. {metric.name.capitalize()}, which "
        f"{metric.meaning}, was {percent(scores.subset)}; chance gives {percent(scores.guess)}. "
        f"Chance alone would do as well {chance} of the time, and a signal needs {SIGNAL_LEVEL:.0%} or less.",
        f"The search's own score was {percent(search_score)}. It was picked as the best of many tries, so it is "
        "optimistic.",
    ]


def evidence_samples(result: Result) -> list[str]:
    """One sentence if the further evidence came from samples of the rows; else none."""
    if not (result.held_out and result.evidence and result.evidence.sampled):
        return []
    return [
        f"In each fold, the models other than the {_model_name(result.held_out)} learned from at most "
        f"{TRAINING_ROWS:,} rows, and were tested on at most {TEST_ROWS:,}."
    ]


def score_name(run: Run) -> str:
    """What the search's own score measures."""
    if not run.dataset.target:
        return "coverage"
    if run.plan.settings["scorer"] == "rough-set":
        return "fitness"
    # The scorers count hits, with the row weights of the metric that is aimed for.
    return "balanced accuracy" if run.metric.weighted(run.dataset.sample.target).balanced else "accuracy"


def run_label(run: Run) -> list[str]:
    """A few words for the list of runs."""
    result = run.result
    if result is None:
        return [run.state.value]
    size = counted(len(result.selected), "column")
    if result.picked:
        return [size, "picked by hand"]
    if result.held_out is None or result.scores is None:
        return [size, run.state.value]
    if not result.held_out.signal:
        return [size, "no signal"]
    return [size, percent(result.scores.subset) + metric_tag(result.metric) + _TESTED_ON[result.held_out.rows_from]]


def set_aside_notice(dataset: Dataset) -> list[str]:
    """One sentence on the columns that were set aside; none if there are none."""
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for name, reason in dataset.set_aside.items():
        by_reason[reason].append(name)
    parts = [f"{quoted_list(names, 3)} ({reason})" for reason, names in by_reason.items()]
    return [f"Set aside: {'; '.join(parts)}."] if parts else []


def status(run: Run) -> str:
    """Where a run is, and how long it has left or took."""
    if run.state in (State.FINISHED, State.STOPPED):
        return f"{'Finished in' if run.state is State.FINISHED else 'Stopped after'} {duration(run.seconds)}"
    if run.state is State.FAILED:
        return "Failed"
    if run.token.stopped:
        return "Stopping…"
    if run.token.paused:
        return "Paused"
    if run.state is State.WAITING:
        return "Compiling for this computer…"
    if run.step_count == 0:
        return "Preparing the columns…"
    doing = "Searching" if run.state is State.SEARCHING else "Validating"
    doing = "Gathering evidence" if run.result is not None and run.result.held_out is not None else doing
    left = run.seconds_left
    return f"{doing}…" if left is None else f"{doing}: about {duration(max(round(left), 1))} left"
