"""The files that can be applied to a table, model.json and rules.json, and the held-out score that each may carry."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from subsetlab.errors import InputError
from subsetlab.models.predictor import Predictor
from subsetlab.rules.model import RuleSet
from subsetlab.schemas import Record
from subsetlab.storage.model import is_model_record, model_record, read_model
from subsetlab.storage.rules.record import is_rules_record, read_rules, rules_record
from subsetlab.targets.metrics import METRICS

_FOREIGN = "is not a SubsetLab rule file or model. Use the model.json or rules.json of an export"


@dataclass(frozen=True)
class HeldOutScore:
    #: By metric id, the plain one first.
    scores: Mapping[str, float]
    signal: bool = True
    #: Whether the number of rules was picked after seeing the scores.
    picked_by_hand: bool = False
    #: The scores without the rows whose target is a wild value. Empty if there were none.
    without_wild: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class ScoredPredictor:
    """The headline model or the rules, with the score that the way of learning them had on held-out rows."""

    predictor: Predictor | RuleSet
    held_out: HeldOutScore | None = None


def predictor_record(scored: ScoredPredictor) -> Record:
    predictor, held_out = scored.predictor, scored.held_out
    record = model_record(predictor) if isinstance(predictor, Predictor) else rules_record(predictor, path=False)
    if held_out is None:
        return record
    scores = _scores_record(held_out.scores)
    if held_out.without_wild:
        scores["without_wild"] = _scores_record(held_out.without_wild)
    flags = {"signal": held_out.signal} | ({"picked_by_hand": True} if held_out.picked_by_hand else {})
    # Near the top, where someone who opens the file will see it.
    return {key: record[key] for key in ("format_version", "kind", "target")} | {"held_out": scores | flags} | record


def _scores_record(scores: Mapping[str, float]) -> Record:
    return {METRICS[metric].key: value for metric, value in scores.items()}


def open_predictor(path: Path) -> ScoredPredictor:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        record = json.loads(content)
    except (ValueError, RecursionError) as error:
        ours = b'"format_version"' in content[:200]
        raise InputError(f"{path.name} {f'is damaged or cut off ({error})' if ours else _FOREIGN}.") from error
    if not (is_model_record(record) or is_rules_record(record)):
        raise InputError(f"{path.name} {_FOREIGN}.")
    predictor = read_model(record, path.name) if is_model_record(record) else read_rules(record, path.name)
    return ScoredPredictor(predictor, _read_held_out(record.get("held_out")))


def _read_held_out(stored: Any) -> HeldOutScore | None:
    """No prediction depends on it, so whatever cannot be read is left out."""
    if not (scores := _read_scores(stored)):
        return None
    flags = stored.get("signal") is not False, stored.get("picked_by_hand") is True
    return HeldOutScore(scores, *flags, _read_scores(stored.get("without_wild")))


def _read_scores(stored: Any) -> dict[str, float]:
    values = {metric.id: stored.get(metric.key) for metric in METRICS.values()} if isinstance(stored, dict) else {}
    return {key: value for key, value in values.items() if isinstance(value, int | float) and abs(value) < 1e300}
