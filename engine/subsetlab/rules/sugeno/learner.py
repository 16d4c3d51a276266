"""Learning rules for a number: a stepwise model path, and the step on it with the best penalised loss."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from subsetlab.arrays import Doubles
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.kernels import rule_constants as constants
from subsetlab.parameters import Settings
from subsetlab.rules.linguistic.encoding import Encoder
from subsetlab.rules.linguistic.grouping import group_by_mean
from subsetlab.rules.linguistic.search import PATH_SIZES
from subsetlab.rules.sugeno.model import NumberRule, NumberRules
from subsetlab.rules.sugeno.stepwise import Step, StepwiseFit
from subsetlab.targets.quantity import Quantity
from subsetlab.tasks import CancellationToken


def learn(
    dataset: Dataset, training: Sample, settings: Settings, generator: Generator, token: CancellationToken,
    with_path: bool,
) -> NumberRules:  # fmt: skip
    assert isinstance(training.target, Quantity)
    values = training.target.winsorised
    limits, mean, deviation = (float(values.min()), float(values.max())), float(values.mean()), float(values.std())
    scores = (values - mean) / deviation if deviation else np.zeros(len(values))
    encoder = Encoder(dataset, training, token, partial(group_by_mean, scores, generator))
    fit, count = StepwiseFit(encoder.space, scores, len(dataset.features), generator, token), settings["rule_count"]
    chosen = _stop_early(fit) if count is None else fit.grow_to(count)

    def rule_set(size: int) -> NumberRules:
        token.checkpoint()
        step = fit.path[size]
        _, antecedents = encoder.decode(step.rules, step.cuts)
        effects, error = _rounded_effects(step, deviation), deviation * math.sqrt(step.unexplained)
        order = np.argsort(-np.abs(effects) * np.sqrt(step.gram.diagonal()), kind="stable").tolist()
        read = dict.fromkeys(condition.variable for rule in order for condition in antecedents[rule])
        return NumberRules(
            target=dataset.target,
            rules=tuple(NumberRule(float(effects[rule]), conditions=antecedents[rule]) for rule in order),
            missing=dataset.table.origin.options.missing,
            variables=tuple(read),
            base=NumberRule(_rounded(mean - float(effects @ step.means), constants.BASE_ROUNDING * error)),
            limits=limits,
            mean=mean,
        )

    rules = rule_set(chosen)
    if not with_path:
        return rules
    # The path ends at the same size in every fold, so that each step can be cross-validated.
    largest = fit.grow_to(constants.MAX_NUMBER_RULES)
    sizes = sorted({chosen, *(size for size in PATH_SIZES if size <= largest)})
    path = tuple(rules if size == chosen else rule_set(size) for size in sizes)
    return replace(rules, model_path=path, learned_count=chosen)


def _stop_early(fit: StepwiseFit) -> int:
    """The patience is for rules that help only together.

    The merit must rise by a margin, which a run of weak true rules clears and one lucky rule does not.
    """
    chosen = best = 0
    while len(fit.path) <= min(best + constants.PATIENCE, constants.MAX_NUMBER_RULES) and fit.step():
        size, merit = len(fit.path) - 1, fit.path[-1].merit
        best = size if merit > fit.path[best].merit else best
        chosen = size if merit > fit.path[chosen].merit + constants.MERIT_MARGIN else chosen
    return chosen


def _rounded_effects(step: Step, deviation: float) -> Doubles:
    """In the target's units. The largest is rounded first, and the others are refitted to make up for it."""
    effects, free = np.zeros(len(step.rules)), np.ones(len(step.rules), bool)
    tolerance = constants.EFFECT_ROUNDING * math.sqrt(step.unexplained)
    while free.any():
        left = np.linalg.solve(step.gram[np.ix_(free, free)], (step.moments - step.gram @ effects / deviation)[free])
        index, effect = np.flatnonzero(free)[np.abs(left).argmax()], left[np.abs(left).argmax()]
        effects[index] = _rounded(deviation * effect, deviation * min(tolerance, abs(effect) / 20))
        free[index] = False
    return effects


def _rounded(value: float, tolerance: float) -> float:
    """To the fewest digits that keep it within the tolerance."""
    if not 0 < tolerance < math.inf:
        return value
    coarse = -math.floor(math.log10(tolerance)) - 2
    roundings = (round(float(value), digits) + 0.0 for digits in range(coarse, coarse + 4))
    return next((each for each in roundings if abs(each - value) <= tolerance), value)
