"""Forward selection of rules by orthogonal least squares, with tuning and replacement.

Each step adds the best rule of a beam search, tunes its cuts, and tries to replace earlier rules with better ones.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels import rule_constants as constants
from subsetlab.kernels.rule_search import Gradients
from subsetlab.kernels.rule_terms import BLANK, MAX_CONDITIONS, CutLoss, SearchSpace, fill_memberships, fire, tune_cut
from subsetlab.rules.linguistic.encoding import cuts_of, favour_used_cuts
from subsetlab.rules.linguistic.search import MAX_RULES, candidate_rules, cut_signs
from subsetlab.rules.sugeno.least_squares import Regression
from subsetlab.tasks import CancellationToken

_NO_RULES = np.empty((0, MAX_CONDITIONS, 2), np.int64)


class Step(NamedTuple):
    """One size on the model path, for a target with mean 0 and variance 1."""

    rules: Ints
    cuts: Doubles
    #: The normal equations of the effects, and each rule's mean firing.
    gram: Doubles
    moments: Doubles
    means: Doubles
    unexplained: float
    #: The fall in loss of all steps so far, less what each had to gain to be worth a rule.
    merit: float


def _confine_ramps(space: SearchSpace, column: int) -> tuple[float, float]:
    """Narrow a column's ramps to the range of its values, which is returned.

    A ramp that reaches beyond them would state an effect that no row gets in full.
    """
    if not space.cut_counts[column]:
        return 0.0, 0.0
    low, high = float(np.nanmin(space.values[column])), float(np.nanmax(space.values[column]))
    cuts = space.cuts[column, : space.cut_counts[column]]
    before = cuts.copy()
    for cut in cuts:
        if 0 < (room := min(cut[0] - low, high - cut[0])) < cut[1] * (1 - 1e-9):
            cut[1] = float(f"{room:.2g}")
    if (cuts != before).any():
        fill_memberships(space, column)
    slack = 0.02 * high - 0.02 * low  # for a ramp with round ends
    return low - slack, high + slack


class StepwiseFit:
    def __init__(
        self, space: SearchSpace, target: Doubles, width: int, generator: Generator, token: CancellationToken
    ) -> None:
        """`width` counts every column that the rules could have been given, since chance gains grow with it."""
        self._space, self._generator, self._token = space, generator, token
        self._condition_cost = constants.CONDITION_COST * math.log(constants.CONDITIONS_PER_COLUMN * width)
        rows, nothing = len(target), np.empty(0)
        self._fewest = max(min(constants.MIN_COVERED, rows // 4), constants.MIN_COVERED_SHARE * rows, 1)
        self._fit = Regression(target.astype(np.float32), _NO_RULES, np.empty((0, rows), np.float32), nothing, nothing)
        self._extents = [_confine_ramps(space, column) for column in range(len(space.values))]
        #: By number of rules.
        self.path: list[Step] = []
        self._record(0.0)

    def grow_to(self, count: int) -> int:
        """Returns the largest size on the path, which is under `count` if no rule was left to add."""
        while len(self.path) <= count and self.step():
            pass
        return len(self.path) - 1

    def step(self) -> bool:
        """Add a rule. False if no rule is left to add."""
        before = self._fit
        most = min(MAX_RULES, len(before.target) // 2)
        if len(before.rules) >= most or (grown := self._with_best_rule(before)) is None:
            return False
        rule, self._fit = grown.rules[-1], grown
        by_chance = self._cost(rule) * max(constants.ROBUST_SHARE * before.noise_ratio(grown.centred[-1]), 1)
        by_chance *= 1 + constants.UNEXPLAINED_COST * before.unexplained**2
        negligible = len(before.target) / 2 * constants.MIN_VARIANCE_SHARE / before.unexplained
        self._tune(rule[None])
        gain = before.loss - self._fit.loss
        for _ in range(min(constants.REPLACEMENTS, len(before.rules))):
            self._replace_oldest()
        if len(before.rules) % constants.TUNING_PERIOD == constants.TUNING_PERIOD - 1:
            self._tune(self._fit.rules)
        self._record(self.path[-1].merit + gain - max(by_chance, negligible))
        return True

    def _record(self, merit: float) -> None:
        fit = self._fit
        self.path.append(
            Step(fit.rules, self._space.cuts.copy(), fit.gram, fit.moments, fit.means, fit.unexplained, merit)
        )

    def _cost(self, rule: Ints) -> float:
        """About what a search gains on noise with a rule of this shape."""
        cost = 0.0
        for column, mask in rule.tolist():
            if column >= 0:
                choices = int(self._space.starts[column + 1] - self._space.starts[column])
                sets = math.comb(choices, mask.bit_count()) / choices if self._space.nominal[column] else 1
                cost += self._condition_cost + constants.SET_COST * math.log(sets)
        return cost

    def _price(self, rule: Ints, gain: float) -> float:
        """A rule's gain, less penalties for its length and for terms that are harder to read."""
        for column, mask in rule.tolist():
            if column >= 0:
                terms = 0 if self._space.nominal[column] or mask == BLANK else mask
                gain *= constants.LENGTH_DISCOUNT * self._space.gain_discount[column, terms]
        return gain - self._cost(rule)

    def _fire(self, rules: Ints) -> tuple[Singles, Singles, Doubles]:
        """Each rule's firing, the number of rows that it covers, and their mean."""
        firing, covered = np.empty((2, len(rules), len(self._fit.target)), np.float32)
        for rule, own, crisp in zip(rules, firing, covered, strict=True):
            fire(self._space, rule, -1, -1, own, crisp)
        counts = covered.sum(axis=1)
        return firing, counts, (covered @ self._fit.target / np.maximum(counts, 1)).astype(float)

    def _has_support(self, counts: Singles) -> Bools:
        """Whether rules that cover this many rows have enough of them, and leave enough."""
        return np.minimum(counts, len(self._fit.target) - counts) >= self._fewest

    def _candidates(self, fit: Regression, refused: Ints) -> Ints:
        self._token.checkpoint()
        size = len(fit.target)
        rows = np.sort(self._generator.choice(size, min(size, constants.NUMBER_SEARCH_ROWS), replace=False))
        part = fit.take(rows) if len(rows) < size else fit
        hessians = np.ones(len(rows), np.float32)
        gradients = Gradients(rows, part.scaled_residuals, hessians, part.basis, True, constants.MAX_SET_SIZE)
        found = [rule for _, rule in candidate_rules(self._space, gradients, refused)]
        distinct = {
            frozenset(map(tuple, rule.tolist())): rule for rule in [*found, *filter(len, map(self._opposite, found))]
        }
        return np.array(list(distinct.values()), np.int64).reshape(-1, MAX_CONDITIONS, 2)

    def _opposite(self, rule: Ints) -> Ints:
        """A rule of one condition explains as much as its opposite, if the column has one."""
        (column, mask), *others = sorted(rule.tolist(), reverse=True)
        masks = self._space.masks[self._space.starts[column] : self._space.starts[column + 1]].tolist()
        opposite = max(masks[0], np.bitwise_or.reduce(masks) & ~BLANK) ^ mask
        if others[0][0] >= 0 or opposite not in masks:
            return rule[:0]
        return np.array([[column, opposite], *others])

    def _with_best_rule(self, fit: Regression, to_beat: float | None = None) -> Regression | None:
        """A rule is refused if it covers too few rows or too many, or would make a rule's effect contrary.

        If that leaves only far weaker ones to add, the search is repeated without the refused.
        """
        best, least, size = None, -np.inf if to_beat is None else to_beat, len(fit.target)
        refused = _NO_RULES
        for _ in range(constants.SEARCH_ATTEMPTS if to_beat is None else 1):
            rules = self._candidates(fit, refused)
            firing, counts, lifts = self._fire(rules)
            gains, contrary = fit.additions(firing, lifts)
            # Of two rules that explain the same, the one for fewer rows leaves a base that is typical.
            prices = np.array(list(map(self._price, rules, gains * (1 - constants.COVERAGE_DISCOUNT * counts / size))))
            sound = self._has_support(counts) & (contrary <= self._fit.contrary)
            if (usable := sound & (gains > 1e-3) & (prices > least)).any():
                index = int(np.where(usable, prices, -np.inf).argmax())
                best, least = (rules[[index]], firing[[index]], lifts[[index]]), prices[index]
            if sound.all() or (best and least >= min(prices.max(), prices.max() / 2)):
                break
            refused = np.concatenate([refused, rules[~sound]])
        return fit.with_rules(*best) if best else None

    def _replace_oldest(self) -> None:
        """The first rule gives way to a better one, or else goes to the back of the queue."""
        fit, rest = self._fit, self._fit.without(0)
        to_beat = self._price(fit.rules[0], rest.loss - fit.loss) + constants.MIN_REPLACEMENT_GAIN
        if better := self._with_best_rule(rest, to_beat):
            self._fit = better
            self._tune(better.rules[-1:])
        else:
            self._fit = rest.with_rules(fit.rules[:1], fit.centred[:1] + np.float32(fit.means[0]), fit.lifts[:1])

    def _tune(self, rules: Ints) -> None:
        for column, cut in dict.fromkeys(self._cuts(rules)):
            for _ in range(constants.NUMBER_MOVES):
                if not self._move_cut(column, cut):
                    break
        used = self._cuts(self._fit.rules)
        for column in dict(used):
            favour_used_cuts(self._space, column, (cut for own, cut in used if own == column))

    def _cuts(self, rules: Ints) -> list[tuple[int, int]]:
        conditions = rules.reshape(-1, 2).tolist()
        return [(column, cut) for column, mask in conditions for cut in cuts_of(self._space, column, mask)]

    def _move_cut(self, column: int, cut: int) -> bool:
        """The kernel's gain is a linear estimate, so the move is undone unless refitting confirms it."""
        self._token.checkpoint()
        fit, space = self._fit, self._space
        signs, scale = cut_signs(fit.rules, column, cut), 1 / math.sqrt(fit.unexplained)
        slopes, firing, covered = np.zeros((3, len(fit.target)), np.float32)
        for index, sign in signs.items():
            fire(space, fit.rules[index], column, cut, firing, covered)
            slopes += sign * scale * float(fit.effects[index]) * firing
        loss = CutLoss(True, fit.scaled_residuals, slopes, covered, fit.basis, self._extents[column])
        before = space.cuts[column, cut].copy()
        min_gain = max(constants.MIN_NUMBER_CUT_GAIN, constants.MIN_CUT_GAIN_A_ROW * len(slopes))
        if not tune_cut(space, column, cut, loss, min_gain):
            return False
        rules = fit.rules[list(signs)]
        firings, counts, lifts = self._fire(rules)
        moved = fit.with_firing(list(signs), firings, lifts)
        if fit.loss - moved.loss < min_gain or not self._has_support(counts).all() or moved.contrary > fit.contrary:
            space.cuts[column, cut] = before
            return False
        self._fit = moved
        fill_memberships(space, column)
        return True
