"""How the held-out score was taken, and with which model, in plain words."""

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.evidence import TEST_ROWS, TRAINING_ROWS
from subsetlab.evaluation.held_out import HeldOut
from subsetlab.models.blend.fitted import KINDS
from subsetlab.phrases import counted, percent
from subsetlab.reporting.run.score_sentences import model_phrase, verdict_sentences, with_article
from subsetlab.reporting.run.summary import score_name
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run
from subsetlab.targets.metrics.base import SIGNAL_LEVEL


def how_split(dataset: Dataset, held_out: HeldOut) -> str:
    model = model_phrase(held_out).capitalize()
    if held_out.rows_from == "test file":
        return (
            f"{model} learned from the chosen columns, and predicted the test file's rows, which nothing else saw. "
            f"For the stability, the search was also repeated on {len(held_out.subsets)} parts of the table."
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
        f"{split} {model} learned from the columns that this search chose, and predicted the held-out rows. The "
        "score therefore measures the procedure: a fold may choose other columns than the answer has."
    )


def verdict(held_out: HeldOut) -> str:
    chance = "less than 0.1%" if held_out.p_value < 0.001 else percent(held_out.p_value)
    both = "" if held_out.grade_correlation is None else "Allowing for two tests, "
    return (
        f"{'There is a signal' if held_out.signal else 'No signal was found'}. {' '.join(verdict_sentences(held_out))} "
        f"{both}{'chance' if both else 'Chance'} alone would do as well {chance} of the time, and a signal needs "
        f"{SIGNAL_LEVEL:.0%} or less."
    )


def model_account(run: Run) -> list[str]:
    """One paragraph on the model that is handed over; none if the run has none."""
    model, settings = run.answer.model, run.plan.settings
    if model is None:
        return []
    parts = [f"{with_article(KINDS[kind])} ({max(share, 0.01):.0%})" for kind, share in model.weights.items()]
    name = f"a blend of {', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else with_article(model.name)
    rows, most = run.dataset.sample.row_count, settings["model_rows"]
    fitted_on = f"a sample of {most:,} of the {rows:,} rows" if most and most < rows else f"all {rows:,} rows"
    sentences = [f"The model that scores new rows, and that model.json holds, is {name}, fitted on {fitted_on}."]
    if settings["model"] == "auto":
        in_folds = run.answer.held_out is not None and run.answer.held_out.rows_from != "test file"
        each_fold = ", as was each fold's own" * in_folds
        sentences.append(f"It was chosen by cross-validation inside the training rows{each_fold}.")
    return [" ".join(sentences)]


def search_score_caution(run: Run) -> str:
    name = score_name(run)
    measure = f" (R² of {run.dataset.target} with its tails compressed)" if name == "R²" else ""
    return (
        f"The search's own score{measure} was {percent(run.answer.search_score)}. It comes from a simpler model, "
        "on the rows that guided the choice, so it is not a held-out score."
    )


def evidence_samples(result: Result) -> list[str]:
    """One sentence if the further evidence came from samples of the rows; else none."""
    if not (result.held_out and result.evidence and result.evidence.sampled):
        return []
    return [
        f"In each fold, the models other than the headline one learned from at most "
        f"{TRAINING_ROWS:,} rows, and were tested on at most {TEST_ROWS:,}."
    ]


def evidence_model(result: Result) -> list[str]:
    """One sentence if the size curve and the losses are not the headline model's own; else none."""
    if not (result.held_out and result.evidence and result.held_out.model == "blend"):
        return []
    return ["The score by size and the losses come from the model that weighs most in each fold's blend."]
