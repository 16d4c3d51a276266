"""Forward stagewise additive modelling with rules as base learners, made fully corrective.

Each step adds the best rule of a beam search, tunes its cuts, refits every strength, and prunes rules of low saliency.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels import rule_constants as constants
from subsetlab.kernels.rule_search import Gradients, sample_rows
from subsetlab.kernels.rule_terms import MAX_CONDITIONS, CutLoss, SearchSpace, fill_memberships, fire, tune_cut
from subsetlab.kernels.rule_weights import AdditiveModel, refit
from subsetlab.rules.linguistic.encoding import cuts_of, favour_used_cuts
from subsetlab.rules.linguistic.search import MAX_RULES, candidate_rules, cut_signs
from subsetlab.tasks import CancellationToken

_ALL_CLASSES = -1


@dataclass(frozen=True)
class EncodedRules:
    """A rule set as the kernels hold it, with its penalised log loss."""

    rules: Ints
    consequents: Ints
    strengths: Doubles
    intercepts: Doubles
    cuts: Doubles
    loss: float
    #: The sum of (1 − probability of the row's class)². Unlike the loss, it ignores rows that are safely right.
    squared_error: float


def _conditions(rule: Ints) -> frozenset[tuple[int, int]]:
    return frozenset((column, mask) for column, mask in rule.tolist() if column >= 0)


def class_gradients(model: AdditiveModel, label: int) -> Gradients:
    size = len(model.weights)
    rows, (residuals, hessians) = np.empty(size, np.int64), np.empty((2, size), np.float32)
    count = sample_rows(model, label, constants.SEARCH_ROWS, rows, residuals, hessians)
    no_basis, most = np.empty((count, 0), np.float32), constants.MAX_CONDITION_CATEGORIES
    return Gradients(rows[:count], residuals[:count], hessians[:count], no_basis, False, most)


class StagewiseFit:
    def __init__(self, space: SearchSpace, labels: Ints, class_weights: Doubles, token: CancellationToken) -> None:
        self._space, self._token = space, token
        classes, rows = len(class_weights), len(labels)
        counts = np.bincount(labels, minlength=classes)
        self._shares = shares = counts * class_weights / (counts @ class_weights) + 1e-12
        self._model = AdditiveModel(
            rules=np.empty((MAX_RULES, MAX_CONDITIONS, 2), np.int64),
            consequents=np.empty(MAX_RULES, np.int64),
            strengths=np.zeros(MAX_RULES),
            saliencies=np.zeros(MAX_RULES),
            firing=np.empty((MAX_RULES, rows), np.float32),
            intercepts=np.log(shares),
            probabilities=np.repeat(shares[:, None].astype(np.float32), rows, axis=1),
            one_hot=(labels == np.arange(classes)[:, None]).astype(np.float32),
            weights=class_weights[labels].astype(np.float32),
        )
        self._true_class_cells = labels * rows + np.arange(rows)
        self._classes = np.flatnonzero(counts).tolist()
        #: Lazy greedy search: each class's best gain at its last search. Only the leading class is searched again.
        self._last_gains = [np.inf] * classes
        #: By column: how many added rules have used each cut.
        self._uses: defaultdict[int, Counter[int]] = defaultdict(Counter)
        #: The conditions of every rule that was ever added.
        self._tried: set[frozenset[tuple[int, int]]] = set()
        self._steps = 0
        self._majority = int(counts.argmax())
        self._firing, self._covered = np.empty((2, rows), np.float32)

        self.count = 0
        #: These get a rule before any class gets a second. The majority class can be the default, and needs none.
        self.classes_without_rule = [label for label in self._classes if label != self._majority]
        self.latest = self._snapshot()
        #: By number of rules, the model with the lowest loss.
        self.path = {0: self.latest}

    def grow_to(self, count: int) -> int:
        """Returns the largest size on the path, which is under `count` if no rule was left to add."""
        while max(self.path) < count and self.step():
            pass
        return max(self.path)

    def step(self) -> bool:
        """Add a rule, and perhaps prune some. False if no rule is left to add."""
        self._steps += 1
        if self.count == MAX_RULES or self._steps > 2 * MAX_RULES:
            return False
        for label, rule in self._best_rules():
            if self._add(label, rule):
                break
        else:
            return False
        self.classes_without_rule = [other for other in self.classes_without_rule if other != label]
        for column, mask in rule.tolist():
            for cut in cuts_of(self._space, column, mask):
                self._uses[column][cut] += 1
                favour_used_cuts(self._space, column, self._uses[column])
                tunable = self._uses[column][cut] <= constants.TUNINGS_PER_CUT
                for _ in range(constants.MOVES_PER_TUNING if tunable else 0):
                    if not self._move_cut(column, cut):
                        break
                    refit(self._model, self.count, label, 2)
        refit(self._model, self.count, _ALL_CLASSES, 2 if self.count < 20 else 1)
        self._prune()
        self.latest = self._snapshot()
        if self.count not in self.path or self.latest.loss < self.path[self.count].loss:
            self.path[self.count] = self.latest
        return True

    def _best_rules(self) -> Iterator[tuple[int, Ints]]:
        """Each class's best rule, the best of them first."""
        gains, found = self._last_gains, dict[int, Ints | None]()
        if len(self._classes) == 2:  # a rule for one class changes the other's gains too, so none can be reused
            gains[:] = [np.inf] * len(gains)
        left = list(self._classes)
        while left:
            label = max(self.classes_without_rule or left, key=gains.__getitem__)
            if label not in found:
                self._token.checkpoint()
                gains[label], found[label] = self._search(label)
                gains[label] *= constants.MAJORITY_DISCOUNT if self._is_binary_majority(label) else 1
                continue
            if (rule := found[label]) is not None:
                yield label, rule
            left.remove(label)
            self.classes_without_rule = [other for other in self.classes_without_rule if other != label]

    def _is_binary_majority(self, label: int) -> bool:
        return len(self._classes) == 2 and label == self._majority

    def _add(self, label: int, rule: Ints) -> bool:
        """False, with nothing changed, if the rule would leave a default rule that is mostly wrong."""
        model, new = self._model, self.count
        for_majority = self._is_binary_majority(label)
        intercepts = model.intercepts
        before = [(array, array.copy()) for array in (model.strengths, intercepts, model.probabilities) if for_majority]
        model.rules[new], model.consequents[new], model.strengths[new] = rule, label, 0
        fire(self._space, rule, -1, -1, model.firing[new], self._covered)
        refit(model, new + 1, label, 3)
        if for_majority:
            refit(model, new + 1, _ALL_CLASSES, 3)
        if for_majority and intercepts[label] < np.delete(intercepts, label).max() + constants.INTERCEPT_MARGIN:
            uncovered = np.ones(len(self._covered), np.float32)
            for each in model.rules[: new + 1]:
                fire(self._space, each, -1, -1, self._firing, self._covered)
                uncovered *= 1 - self._covered
            if 2 * (uncovered @ model.one_hot[label]) > uncovered.sum():
                for array, kept in before:
                    array[...] = kept
                return False
        self.count += 1
        self._tried.add(_conditions(rule))
        return True

    def _search(self, label: int) -> tuple[float, Ints | None]:
        """The best candidate that is not redundant and beats its class's base rate, with its gain."""
        model = self._model
        same_class = (model.consequents[: self.count] == label).nonzero()[0]
        earlier, others = [dict(rule) for rule in model.rules[same_class].tolist()], model.firing[same_class]
        for gain, rule in candidate_rules(self._space, class_gradients(model, label), model.rules[same_class]):
            conditions = _conditions(rule)
            if any(all(column in old and not old[column] & ~mask for column, mask in conditions) for old in earlier):
                continue  # an earlier rule would be a special case of this one
            if conditions in self._tried:
                continue  # one antecedent would lead to two classes, or a pruned rule would come back
            fire(self._space, rule, -1, -1, self._firing, self._covered)
            covered = self._covered * model.weights
            if covered @ model.one_hot[label] <= self._shares[label] * covered.sum():
                continue  # it might correct other rules, but alone it would mislead
            squared_norms = np.vecdot(others, others) * (self._firing @ self._firing)
            if not ((others @ self._firing) ** 2 > constants.MAX_COSINE**2 * squared_norms).any():
                return gain, rule
        return 0.0, None

    def _move_cut(self, column: int, cut: int) -> bool:
        self._token.checkpoint()
        model, space = self._model, self._space
        signs = cut_signs(model.rules[: self.count], column, cut)
        errors = np.maximum(1 - model.probabilities.take(self._true_class_cells), np.float32(1e-6))
        slopes = np.zeros(len(errors), np.float32)
        for index, sign in signs.items():
            consequent = model.consequents[index]
            fire(space, model.rules[index], column, cut, self._firing, self._covered)
            margin = np.where(model.one_hot[consequent], 1, -np.minimum(model.probabilities[consequent] / errors, 1))
            slopes += sign * float(model.strengths[index]) * self._firing * margin
        min_gain = max(constants.MIN_CUT_GAIN, constants.MIN_CUT_GAIN_SHARE * self.latest.loss)
        loss = CutLoss(False, errors, slopes, model.weights, np.empty((len(errors), 0), np.float32), (-np.inf, np.inf))
        if not tune_cut(space, column, cut, loss, min_gain):
            return False
        fill_memberships(space, column)
        for index in signs:
            fire(space, model.rules[index], -1, -1, self._firing, self._covered)
            self._change_firing(index, self._firing)
        return True

    def _change_firing(self, index: int, firing: Singles | float) -> None:
        model, label = self._model, self._model.consequents[index]
        model.probabilities[label] *= np.exp(float(model.strengths[index]) * (firing - model.firing[index]))
        model.firing[index] = firing

    def _prune(self) -> None:
        """Backward elimination by saliency. It spares the newest rule, and a class's only one."""
        model = self._model
        while self.count > 1 and model.saliencies[: self.count - 1].min() < constants.MIN_SALIENCY:
            labels = model.consequents[: self.count]
            saliencies = np.where(np.bincount(labels)[labels] > 1, model.saliencies[: self.count], np.inf)[:-1]
            if saliencies[weakest := int(saliencies.argmin())] >= constants.MIN_SALIENCY:
                break
            self._change_firing(weakest, 0.0)
            for array in (model.rules, model.consequents, model.strengths, model.saliencies, model.firing):
                array[weakest : self.count - 1] = array[weakest + 1 : self.count]
            self.count -= 1
            refit(model, self.count, _ALL_CLASSES, 2)

    def _snapshot(self) -> EncodedRules:
        model, count = self._model, self.count
        strengths = model.strengths[:count].copy()
        own = model.probabilities.take(self._true_class_cells)
        loss = float(constants.RIDGE / 2 * (strengths @ strengths) - model.weights @ np.log(own))
        error = float(model.weights @ (1 - own) ** 2)
        rules, labels = model.rules[:count].copy(), model.consequents[:count].copy()
        return EncodedRules(rules, labels, strengths, model.intercepts.copy(), self._space.cuts.copy(), loss, error)
