"""A result in plain words, for the window, the terminal and the exports alike."""

from subsetlab.data.dataset import Dataset
from subsetlab.phrases import counted, percent
from subsetlab.runs.result import Result

# Scores this close are reported as equal.
_MARGIN = 0.01


def headline(dataset: Dataset, result: Result) -> str:
    held_out, size, width = result.held_out, len(result.selected), len(dataset.features)
    subset = f"{size:,} of {counted(width, 'column')}"
    if held_out is None:
        return f"{subset} chosen to predict {dataset.target}"
    if not held_out.signal:
        return f"No signal found for {dataset.target}"
    if size == width:
        return f"{'The one column was' if width == 1 else f'All {width:,} columns were'} kept to predict {dataset.target}"
    if result.balanced:
        gain = held_out.balanced_accuracy - held_out.all_features_balanced
    else:
        gain = held_out.accuracy - held_out.all_features
    noise = max(_MARGIN, (held_out.interval[1] - held_out.interval[0]) / 2)
    if gain > noise:
        comparison = "better than"
    elif gain >= -_MARGIN:
        comparison = "as well as"
    else:
        comparison = "nearly as well as" if gain >= -3 * _MARGIN else "less well than"
    return f"{subset} {'predicts' if size == 1 else 'predict'} {dataset.target} {comparison} all of them"


def explanation(dataset: Dataset, result: Result) -> str:
    held_out = result.held_out
    if held_out is None:
        return (
            f"The search scored this subset {percent(result.search_score)} on the rows that it learned from. "
            "That flatters: it is not a held-out score."
        )
    chance = f"{percent(held_out.balanced_accuracy)}, where chance gives {percent(1 / len(dataset.classes))}"
    if not held_out.signal:
        return (
            f"On held-out rows, the chosen columns did not clearly beat chance: their balanced accuracy was {chance}. "
            "Do not rely on these columns or rules. More rows, or another scorer, may show more."
        )
    low, high = held_out.interval
    text = (
        f"On rows that the search never saw, a random forest on the chosen columns was right {percent(held_out.accuracy)} "
        f"of the time (95% interval {percent(low)} to {percent(high)}), against {percent(held_out.all_features)} on "
        f"all columns and {percent(held_out.majority)} for always guessing the commonest class."
    )
    if result.balanced:
        text += (
            f" Counting every class equally, it scored {chance} and all columns "
            f"{percent(held_out.all_features_balanced)}."
        )
    return text


def rules_caption(result: Result) -> str:
    """How far the rules themselves can be trusted."""
    held_out = result.held_out
    if held_out is None:
        return "These rules have no held-out score."
    if not held_out.signal:
        return "No signal was found, so these rules may describe nothing but chance."
    balanced = f" ({percent(held_out.rules_balanced)} balanced)" if result.balanced else ""
    return f"Rules learned this way were right on {percent(held_out.rules)} of held-out rows{balanced}."
