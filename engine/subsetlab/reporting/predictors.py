"""What a run offers for scoring a table, its model and its rules, and the words that tell them apart."""

import math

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
    is_model = isinstance(predictor, Predictor)
    values = {key: each.subset if is_model else each.rules for key, each in result.held_out.scores.items()}
    scores = {key: float(value) for key, value in values.items() if math.isfinite(value)}
    by_hand = isinstance(predictor, RuleSet) and predictor.picked_by_hand
    return ScoredPredictor(predictor, HeldOutScore(scores, bool(result.held_out.signal), by_hand))


def predictor_name(predictor: Predictor | RuleSet) -> str:
    """For the middle of a sentence."""
    if isinstance(predictor, Predictor):
        return f"the model ({predictor.name})"
    return f"the rules ({counted(len(predictor.rules), 'rule')})"


def score_cautions(held_out: HeldOutScore) -> list[str]:
    cautions = ["No signal was found, so do not rely on these predictions."] * (not held_out.signal)
    return (
        cautions + ["The number of rules was picked by hand, so the score may be optimistic."] * held_out.picked_by_hand
    )


def provenance(scored: ScoredPredictor) -> str:
    """Which of the two was applied, and how good it is."""
    used = f"Used {predictor_name(scored.predictor)}."
    if scored.held_out is None:
        return f"{used} There is no held-out score."
    scores = ", ".join(
        f"{METRICS[key].name} {METRICS[key].show(value)}" for key, value in scored.held_out.scores.items()
    )
    return " ".join([used, f"On held-out rows: {scores}.", *score_cautions(scored.held_out)])
