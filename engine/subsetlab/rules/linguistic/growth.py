"""Growing linguistic rules: add the best rule, tune its terms, refit every strength, and drop what has gone idle."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.rule_search import propose
from subsetlab.kernels.rule_terms import MOST_CONDITIONS, Vocabulary, fire, tabulate, tune_cut
from subsetlab.kernels.rule_weights import RIDGE, Model, refit
from subsetlab.rules.clusters.learner import MOST_RULES
from subsetlab.rules.linguistic.vocabulary import Draft, cuts_of, favour_used_cuts
from subsetlab.tasks import CancellationToken

_BEAM = 4
_REPLACEMENTS = 2
_SEARCH_ROWS = 1000
#: Two rules of a class whose firings have a larger cosine say the same thing.
_SAME = 0.95
#: A rule whose removal would raise the log loss by less is dropped.
_IDLE = 1.0
#: A cut moves only for this much log loss, and this share of it. Smaller gains are mostly chance.
_MOVE_PRICE, _MOVE_SHARE = 4.0, 0.015
_TUNINGS_A_CUT, _MOVES_A_TUNING = 3, 4
#: Of two classes, people ask about the rarer, so the gain of a rule for the other is discounted.
_COMMON_CLASS = 0.75
#: A smaller lead in the bases could be lost when the strengths are next refitted.
_CLEAR_LEAD = 0.2
_ALL_CLASSES = -1


def _conditions(rule: Ints) -> frozenset[tuple[int, int]]:
    return frozenset((column, mask) for column, mask in rule.tolist() if column >= 0)


class Growth:
    def __init__(self, words: Vocabulary, labels: Ints, class_weights: Doubles, token: CancellationToken) -> None:
        self._words, self._token = words, token
        classes, rows = len(class_weights), len(labels)
        counts = np.bincount(labels, minlength=classes)
        self._shares = shares = counts * class_weights / (counts @ class_weights) + 1e-12
        self._model = Model(
            rules=np.empty((MOST_RULES, MOST_CONDITIONS, 2), np.int64),
            owners=np.empty(MOST_RULES, np.int64),
            strengths=np.zeros(MOST_RULES),
            worths=np.zeros(MOST_RULES),
            firing=np.empty((MOST_RULES, rows), np.float32),
            bases=np.log(shares),
            chances=np.repeat(shares[:, None].astype(np.float32), rows, axis=1),
            truths=(labels == np.arange(classes)[:, None]).astype(np.float32),
            weights=class_weights[labels].astype(np.float32),
        )
        self._own_cells = labels * rows + np.arange(rows)
        self._classes = np.flatnonzero(counts).tolist()
        #: What each class's best rule gained when it was last sought. Only the most hopeful are sought again.
        self._hopes = [np.inf] * classes
        #: By column: how many rules have come to each cut.
        self._uses: defaultdict[int, Counter[int]] = defaultdict(Counter)
        #: The conditions of every rule that was ever added.
        self._premises: set[frozenset[tuple[int, int]]] = set()
        self._steps = 0
        self._commonest = int(counts.argmax())
        self._firing, self._covered = np.empty((2, rows), np.float32)

        self.count = 0
        #: The classes that are still owed a rule. These come first; the commonest can be the "otherwise".
        self.unheard = [label for label in self._classes if label != self._commonest]
        self.draft = self._draft()

    def step(self) -> bool:
        """Add a rule, and perhaps drop some. False if no rule is left to add."""
        self._steps += 1
        if self.count == MOST_RULES or self._steps > 2 * MOST_RULES:
            return False
        for label, rule in self._best_rules():
            if self._add(label, rule):
                break
        else:
            return False
        self.unheard = [other for other in self.unheard if other != label]
        for column, mask in rule.tolist():
            for cut in cuts_of(self._words, column, mask):
                self._uses[column][cut] += 1
                favour_used_cuts(self._words, column, self._uses[column])
                for _ in range(_MOVES_A_TUNING if self._uses[column][cut] <= _TUNINGS_A_CUT else 0):
                    if not self._move_cut(column, cut):
                        break
                    refit(self._model, self.count, label, 2)
        refit(self._model, self.count, _ALL_CLASSES, 2 if self.count < 20 else 1)
        self._drop_idle()
        self.draft = self._draft()
        return True

    def _best_rules(self) -> Iterator[tuple[int, Ints]]:
        """Each class's best rule, the best of them first."""
        hopes, sought = self._hopes, dict[int, Ints | None]()
        if len(self._classes) == 2:  # what helps one class changes the other's prospects just as much
            hopes[:] = [np.inf] * len(hopes)
        left = list(self._classes)
        while left:
            label = max(self.unheard or left, key=hopes.__getitem__)
            if label not in sought:
                self._token.checkpoint()
                hopes[label], sought[label] = self._seek(label)
                hopes[label] *= _COMMON_CLASS if label == self._commonest and len(self._classes) == 2 else 1
                continue
            if (rule := sought[label]) is not None:
                yield label, rule
            left.remove(label)
            self.unheard = [other for other in self.unheard if other != label]

    def _add(self, label: int, rule: Ints) -> bool:
        """False, with nothing changed, if the rule would leave an "otherwise" that is mostly wrong."""
        model, new = self._model, self.count
        risky = len(self._classes) == 2 and label == self._commonest
        before = [(array, array.copy()) for array in (model.strengths, model.bases, model.chances) if risky]
        model.rules[new], model.owners[new], model.strengths[new] = rule, label, 0
        fire(self._words, rule, -1, -1, model.firing[new], self._covered)
        refit(model, new + 1, label, 3)
        if risky:
            refit(model, new + 1, _ALL_CLASSES, 3)
        if risky and model.bases[label] < np.delete(model.bases, label).max() + _CLEAR_LEAD:
            uncovered = np.ones(len(self._covered), np.float32)
            for each in model.rules[: new + 1]:
                fire(self._words, each, -1, -1, self._firing, self._covered)
                uncovered *= 1 - self._covered
            if 2 * (uncovered @ model.truths[label]) > uncovered.sum():
                for array, kept in before:
                    array[...] = kept
                return False
        self.count += 1
        self._premises.add(_conditions(rule))
        return True

    def _seek(self, label: int) -> tuple[float, Ints | None]:
        """The best candidate that reads true and is news, with its gain."""
        model, shape = self._model, (MOST_CONDITIONS + _REPLACEMENTS, _BEAM)
        found, gains = np.empty((*shape, MOST_CONDITIONS, 2), np.int64), np.empty(shape)
        propose(self._words, model, self.count, label, _SEARCH_ROWS, found, gains)
        siblings = (model.owners[: self.count] == label).nonzero()[0]
        premises, others = [dict(rule) for rule in model.rules[siblings].tolist()], model.firing[siblings]
        for index in (-gains).argsort(axis=None, kind="stable").tolist():
            gain, rule = float(gains.flat[index]), found[divmod(index, _BEAM)]
            if gain < 1e-6:
                break
            conditions = _conditions(rule)
            if any(all(column in old and not old[column] & ~mask for column, mask in conditions) for old in premises):
                continue  # an earlier rule would be a special case of this one
            if conditions in self._premises:
                continue  # the same words would lead to two classes, or a dropped rule would come back
            fire(self._words, rule, -1, -1, self._firing, self._covered)
            covered = self._covered * model.weights
            if covered @ model.truths[label] <= self._shares[label] * covered.sum():
                continue  # it might correct other rules, but alone it would mislead
            sizes = np.vecdot(others, others) * (self._firing @ self._firing)
            if not ((others @ self._firing) ** 2 > _SAME**2 * sizes).any():
                return gain, rule
        return 0.0, None

    def _move_cut(self, column: int, cut: int) -> bool:
        self._token.checkpoint()
        model, words = self._model, self._words
        # +1 for the rules whose condition begins at this cut, and -1 where it ends there.
        signs = {
            number: 1 if mask >> cut & 2 else -1
            for number, rule in enumerate(model.rules[: self.count].tolist())
            for own, mask in rule
            if own == column and mask >> cut & 3 in (1, 2)
        }
        doubts = np.maximum(1 - model.chances.take(self._own_cells), np.float32(1e-6))
        pulls = np.zeros(len(doubts), np.float32)
        for number, sign in signs.items():
            owner = model.owners[number]
            fire(words, model.rules[number], column, cut, self._firing, self._covered)
            lead = np.where(model.truths[owner], 1, -np.minimum(model.chances[owner] / doubts, 1))
            pulls += sign * float(model.strengths[number]) * self._firing * lead
        price = max(_MOVE_PRICE, _MOVE_SHARE * self.draft.loss)
        if not tune_cut(words, column, cut, doubts, pulls, model.weights, price):
            return False
        tabulate(words, column)
        for number in signs:
            fire(words, model.rules[number], -1, -1, self._firing, self._covered)
            self._change_firing(number, self._firing)
        return True

    def _change_firing(self, number: int, firing: Singles | float) -> None:
        model = self._model
        model.chances[model.owners[number]] *= np.exp(float(model.strengths[number]) * (firing - model.firing[number]))
        model.firing[number] = firing

    def _drop_idle(self) -> None:
        """Neither the newest rule nor a class's only one."""
        model = self._model
        while self.count > 1 and model.worths[: self.count - 1].min() < _IDLE:
            owners = model.owners[: self.count]
            worths = np.where(np.bincount(owners)[owners] > 1, model.worths[: self.count], np.inf)[:-1]
            if worths[idle := int(worths.argmin())] >= _IDLE:
                break
            self._change_firing(idle, 0.0)
            for array in (model.rules, model.owners, model.strengths, model.worths, model.firing):
                array[idle : self.count - 1] = array[idle + 1 : self.count]
            self.count -= 1
            refit(model, self.count, _ALL_CLASSES, 2)

    def _draft(self) -> Draft:
        model, count = self._model, self.count
        strengths = model.strengths[:count].copy()
        own = model.chances.take(self._own_cells)
        loss = float(RIDGE / 2 * (strengths @ strengths) - model.weights @ np.log(own))
        doubt = float(model.weights @ (1 - own) ** 2)
        rules, owners = model.rules[:count].copy(), model.owners[:count].copy()
        return Draft(rules, owners, strengths, model.bases.copy(), self._words.cuts.copy(), loss, doubt)
