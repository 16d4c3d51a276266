"""What a run offers for scoring a table, its model and its rules, and the words that tell them apart."""

import math
from collections.abc import Mapping

from subsetlab.evaluation.held_out import Scores
from subsetlab.models.predictor import Predictor
from subsetlab.phrases import counted
from subsetlab.rules.model import RuleSet
from subsetlab.runs.result import Result
from subsetlab.storage.predictors import HeldOutScore, ScoredPredictor
from subsetlab.targets.metrics import METRICS


def scored(result: Result, predictor: Predictor | RuleSet) -> ScoredPredictor:
    """A result's own model or rules, with their held-out score."""
    if result.held_out is None:
        return ScoredPredictor(predictor)

    def own(scores: Mapping[str, Scores]) -> dict[str, float]:
        values = {key: each.subset if isinstance(predictor, Predictor) else each.rules for key, each in scores.items()}
        return {key: float(value) for key, value in values.items() if math.isfinite(value)}

    held_out, by_hand = result.held_out, isinstance(predictor, RuleSet) and predictor.picked_by_hand
    without_wild = own(held_out.without_wild.scores) if held_out.without_wild else {}
    return ScoredPredictor(predictor, HeldOutScore(own(held_out.scores), bool(held_out.signal), by_hand, without_wild))


def predictor_name(predictor: Predictor | RuleSet) -> str:
    """For the middle of a sentence."""
    if isinstance(predictor, Predictor):
        return f"the model ({predictor.name})"
    return f"the rules ({counted(len(predictor.rules), 'rule')})"


def score_cautions(held_out: HeldOutScore) -> list[str]:
    cautions = {
        "No signal was found, so do not rely on these predictions.": not held_out.signal,
        "The number of rules was picked by hand, so the score may be optimistic.": held_out.picked_by_hand,
        f"Without the rows whose target is a wild value: {_listed(held_out.without_wild)}.": held_out.without_wild,
    }
    return [text for text, applies in cautions.items() if applies]


def _listed(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{METRICS[key].name} {METRICS[key].show(value)}" for key, value in scores.items())


def provenance(scored: ScoredPredictor) -> str:
    """Which of the two was applied, and how good it is."""
    used = f"Used {predictor_name(scored.predictor)}."
    if scored.held_out is None:
        return f"{used} There is no held-out score."
    return " ".join([used, f"On held-out rows: {_listed(scored.held_out.scores)}.", *score_cautions(scored.held_out)])
