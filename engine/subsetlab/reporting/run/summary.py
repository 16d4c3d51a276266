"""A result in plain words, for the window, the terminal and the exports alike."""

from collections import defaultdict
from collections.abc import Sequence

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.held_out import HeldOut
from subsetlab.phrases import counted, duration, percent, quoted_list
from subsetlab.reporting.run.score_sentences import score_sentences
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run, State
from subsetlab.scoring import SCORERS
from subsetlab.targets.metrics.base import Metric

# Scores this close are reported as equal.
_MARGIN = 0.01
_TESTED_ON = {"folds": "", "later rows": " on later rows", "test file": " on the test file"}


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
    held_out, searched = result.held_out, percent(result.search_score)
    if not dataset.target:
        return (
            f"On average, a column shares {searched} of its variation with its best match among the chosen columns, "
            "in these rows. With nothing to predict, there is no held-out score and there are no rules."
        )
    if result.picked:
        return (
            f"This subset scores {searched} on the rows that guided its choice. It was picked by hand after the "
            "scores were seen, so that figure is optimistic: it is not a held-out score."
        )
    if held_out is None:
        return (
            f"The search scored this subset {searched} on the rows that it learned from. "
            "That is optimistic: it is not a held-out score."
        )
    return " ".join(score_sentences(dataset, result, held_out))


def metric_tag(metric: Metric) -> str:
    """The word that follows a score, unless it is plain accuracy."""
    return "" if metric.id == "accuracy" else " balanced" if metric.id == "balanced" else f" {metric.name}"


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


def stand_in_notes(result: Result) -> list[str]:
    return [
        f"{quoted_list([each.column for each in others], 2)} can stand in for '{name}'."
        for name, others in result.stand_ins.items()
        if others
    ]


def score_name(run: Run) -> str:
    """What the search's own score measures."""
    scorer = None if run.plan.method.rate else run.plan.settings["scorer"]
    if not run.dataset.target:
        return "coverage"
    if scorer == "rough-set":
        return "fitness"
    if run.dataset.sample.predicts_number:
        return "accuracy on bands" if scorer and SCORERS[scorer].needs_classes else "R²"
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
    score = result.metric.show(result.scores.subset) + metric_tag(result.metric)
    return [size, score + _TESTED_ON[result.held_out.rows_from]]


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
