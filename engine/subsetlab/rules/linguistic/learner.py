"""Learning linguistic rules: a stagewise model path, and early stopping to choose a step on it."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.kernels import rule_constants as constants
from subsetlab.parameters import Number, Settings
from subsetlab.rules.classes import ClassRule
from subsetlab.rules.linguistic.calibration import fit_inverse_temperature
from subsetlab.rules.linguistic.encoding import Encoder
from subsetlab.rules.linguistic.grouping import group_by_class
from subsetlab.rules.linguistic.model import LinguisticRule, LinguisticRules
from subsetlab.rules.linguistic.search import MAX_RULES, PATH_SIZES
from subsetlab.rules.linguistic.stagewise import EncodedRules, StagewiseFit
from subsetlab.tasks import CancellationToken

RULE_COUNT = Number(
    "rule_count", "Number of rules", None,
    "At most this many linguistic rules. Automatic stops when one more would explain too little.",
    1, MAX_RULES, unset="auto", only_with=("rule_model", "linguistic"),
)  # fmt: skip
PARAMETERS = (RULE_COUNT,)
_MAX_CELLS, _MIN_COLUMNS, _MAX_COLUMNS = 2_000_000, 50, 300


def column_limit(row_count: int) -> int:
    """Learning holds up to 60 bytes for each cell."""
    return min(max(_MAX_CELLS // row_count, _MIN_COLUMNS), _MAX_COLUMNS)


def learn(
    dataset: Dataset, training: Sample, settings: Settings, generator: Generator, token: CancellationToken,
    with_path: bool,
) -> LinguisticRules:  # fmt: skip
    encoder = Encoder(dataset, training, token, partial(group_by_class, training.labels, generator))
    counts = np.bincount(training.labels, minlength=training.class_count)
    class_weights = _class_weights(counts) if training.target.balanced else np.ones(len(counts))
    fit, count = StagewiseFit(encoder.space, training.labels, class_weights, token), settings["rule_count"]
    chosen = _stop_early(fit, int(np.count_nonzero(counts))) if count is None else fit.grow_to(count)

    def rule_set(size: int) -> LinguisticRules:
        token.checkpoint()
        rules = _decode(encoder, fit.path[size], dataset, training, np.log(class_weights.min() / class_weights))
        loss_ratio = fit.path[size].loss / max(fit.path[0].loss, 1e-9)
        return replace(rules, inverse_temperature=fit_inverse_temperature(rules, dataset, training, loss_ratio))

    rules = rule_set(chosen)
    if not with_path:
        return rules
    # The path ends at the same size in every fold, so that each step can be cross-validated.
    fit.grow_to(max(size for size in PATH_SIZES if size <= min(8 * len(counts), constants.MAX_AUTOMATIC_RULES)))
    sizes = sorted({chosen} | fit.path.keys() & set(PATH_SIZES))
    path = tuple(rules if size == chosen else rule_set(size) for size in sizes)
    return replace(rules, model_path=path, learned_count=chosen)


def _decode(
    encoder: Encoder, encoded: EncodedRules, dataset: Dataset, training: Sample, corrections: Doubles
) -> LinguisticRules:
    """Every number is rounded here, before anything is scored. The rarest class's rules come first."""
    variables, antecedents = encoder.decode(encoded.rules, encoded.cuts)
    classes = dataset.classes
    # Intercepts are shifted so that the lowest is 0. A class without training rows gets a fixed low one.
    counts = np.bincount(training.labels, minlength=len(classes))
    present = counts > 0
    intercepts = np.where(present, encoded.intercepts - encoded.intercepts[present].min(), -10).round(1)
    if intercepts[majority := counts.argmax()] == intercepts.max() and intercepts.argmax() != majority:
        intercepts[majority] = round(intercepts[majority] + 0.1, 1)  # it wins a tie for the default rule
    strengths, labels = encoded.strengths.round(1).tolist(), encoded.consequents.tolist()
    order = sorted(range(len(labels)), key=lambda rule: (counts[labels[rule]], labels[rule], -strengths[rule]))
    rules = (
        LinguisticRule(classes[labels[rule]], max(strengths[rule], 0.1), conditions=antecedents[rule]) for rule in order
    )
    return LinguisticRules(
        target=dataset.target,
        classes=classes,
        rules=tuple(rules),
        missing=dataset.table.origin.options.missing,
        otherwise=ClassRule(classes[intercepts.argmax()]),
        variables=variables,
        intercepts=tuple(intercepts.tolist()),
        base_rates=tuple((counts / counts.sum()).tolist()),
        corrections=tuple((corrections.round(2) + 0.0).tolist()),
    )


def _class_weights(counts: Ints) -> Doubles:
    """Inverse class frequencies, scaled so that the rows' weights add up to Kish's effective sample size."""
    weights = 1 / np.maximum(counts, constants.MIN_CLASS_ROWS)
    return weights * (counts @ weights) / (counts @ weights**2)


def _stop_early(fit: StagewiseFit, classes: int) -> int:
    """The size after which further rules gain too little. The patience is for rules that help only together.

    The squared error must fall too: where classes are well apart, the log loss falls even if no mistake is mended.
    """
    while fit.classes_without_rule and fit.step():
        pass
    chosen, misses, null = fit.count, 0, fit.path[0]
    share = constants.MIN_ERROR_GAIN_SHARE * null.squared_error / max(classes - 1, 1) ** 2
    min_error_gain = max(constants.MIN_ERROR_GAIN, share)
    while misses < constants.PATIENCE and chosen < constants.MAX_AUTOMATIC_RULES and fit.step():
        added, best = fit.count - chosen, fit.path[chosen]
        if added > 0:
            noise_gain = constants.NOISE_GAIN + constants.NOISE_GAIN_SLOPE * best.loss / null.loss
            improves = best.loss - fit.latest.loss > added * noise_gain
            improves &= best.squared_error - fit.latest.squared_error > added * min_error_gain
            chosen, misses = (fit.count, 0) if improves else (chosen, misses + 1)
    return chosen
