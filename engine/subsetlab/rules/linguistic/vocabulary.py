"""From training rows to the kernels' conditions, and from the kernels' rules back to the user's names and units."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample, category_offsets
from subsetlab.kernels.rule_terms import BLANK, BLANK_BIT, MOST_CUTS, Vocabulary, place_cuts, tabulate
from subsetlab.rules.linguistic.model import LinguisticRules, Otherwise, Rule
from subsetlab.rules.linguistic.variables import (
    CategoryVariable,
    Condition,
    Cut,
    InTerms,
    IsBlank,
    NumberVariable,
    OneOf,
    Variable,
)
from subsetlab.tasks import CancellationToken

_TERM_NAMES = (
    ("any",),
    ("low", "high"),
    ("low", "medium", "high"),
    ("very low", "low", "high", "very high"),
    ("very low", "low", "medium", "high", "very high"),
)
#: By the number of cuts: the mask of every run of terms but the run of all.
_RUNS = [
    [(2 << last) - (1 << first) for first in range(cuts + 1) for last in range(first, cuts + 1) if last - first < cuts]
    for cuts in range(MOST_CUTS + 1)
]
# What is left of a gain after each thing that makes a rule harder to read.
_ANY_CONDITION, _TWO_SIDED, _ANOTHER_CUT = 0.96, 0.88, 0.95
#: Categories too rare for a bit of their own share this one, which no condition has.
_RARE_BIT = BLANK_BIT - 1


@dataclass(frozen=True)
class Draft:
    """A rule set in the kernels' terms."""

    rules: Ints
    owners: Ints
    strengths: Doubles
    bases: Doubles
    cuts: Doubles
    loss: float
    #: The sum of each row's squared chance of a wrong class. Unlike the loss, it ignores rows that are safely right.
    doubt: float


def _run_of(mask: int) -> tuple[int, int]:
    """The first and last term of a mask."""
    return (mask & -mask).bit_length() - 1, mask.bit_length() - 1


def _ends(mask: int, cut_count: int) -> list[int]:
    first, last = _run_of(mask)
    return [cut for cut in (first - 1, last) if 0 <= cut < cut_count]


def cuts_of(words: Vocabulary, column: int, mask: int) -> list[int]:
    """The cuts at which a condition begins or ends. Only a run of terms has any."""
    return _ends(mask, int(words.cut_counts[column])) if column >= 0 else []


@cache
def _plainness(cut_count: int, used_cuts: frozenset[int] = frozenset()) -> Doubles:
    """By mask, a factor on a condition's gain. The mask 0 stands for the conditions that are no run of terms."""
    factors = np.full(2 << MOST_CUTS, _ANY_CONDITION)
    for mask in _RUNS[cut_count]:
        cuts = set(_ends(mask, cut_count))
        factors[mask] *= _TWO_SIDED ** (len(cuts) - 1) * _ANOTHER_CUT ** len(cuts - used_cuts if used_cuts else ())
    return factors


def favour_used_cuts(words: Vocabulary, column: int, used_cuts: Iterable[int]) -> None:
    """The fewer cuts the rules use on a column, the fewer terms there are to learn by heart."""
    words.plainness[column] = _plainness(int(words.cut_counts[column]), frozenset(used_cuts))


class Translator:
    def __init__(self, dataset: Dataset, training: Sample, token: CancellationToken) -> None:
        self._dataset, self._training = dataset, training
        values = training.values[np.ix_(training.columns, training.rows)]
        nominal, blank = training.levels[training.columns] > 0, np.isnan(values)
        cuts, cut_counts = np.zeros((len(values), MOST_CUTS, 2)), np.zeros(len(values), np.int64)
        whole = np.zeros(len(values), bool)
        place_cuts(np.sort(values, axis=1), nominal, cuts, cut_counts, whole)

        masks = [_RUNS[count] for count in cut_counts.tolist()]
        #: By nominal column: the table's codes that the training rows have, commonest first. That is the order of bits.
        self._seen: dict[int, list[int]] = {}
        for column in np.flatnonzero(nominal).tolist():
            filled = ~blank[column]
            codes = values[column, filled].astype(np.int64)
            counts = np.bincount(codes)
            order = np.argsort(-counts, kind="stable")
            values[column, filled] = np.minimum(np.argsort(order), _RARE_BIT)[codes]
            seen = self._seen[column] = order[: np.count_nonzero(counts)].tolist()
            masks[column] = [1 << bit for bit in range(min(len(seen), _RARE_BIT))] if len(seen) > 1 else []
        for column in np.flatnonzero(blank.any(axis=1) & ~blank.all(axis=1)).tolist():
            masks[column] = [*masks[column], BLANK]

        flat = np.array([mask for own in masks for mask in own], np.int64)
        starts = category_offsets(np.array([len(own) for own in masks], np.int64))
        degrees = np.empty((len(training.rows), len(flat)), np.float32)
        plainness = np.array([_plainness(count) for count in range(MOST_CUTS + 1)])[cut_counts]
        self.words = Vocabulary(values, nominal, cuts, cut_counts, whole, starts, flat, plainness, degrees)
        for column in range(len(values)):
            token.checkpoint()
            tabulate(self.words, column)
        self._filled = [own[~gaps] for own, gaps in zip(values, blank, strict=True)] if blank.any() else list(values)

    def rule_set(self, draft: Draft, corrections: Doubles) -> LinguisticRules:
        """Every number is rounded here, before anything is scored. The rarest class's rules come first."""
        premises = [sorted((column, mask) for column, mask in rule if column >= 0) for rule in draft.rules.tolist()]
        masks: dict[int, set[int]] = {}
        for column, mask in sorted(condition for premise in premises for condition in premise):
            masks.setdefault(column, set()).add(mask)
        variables = []
        conditions: dict[tuple[int, int], Condition] = {}
        for column, own in masks.items():
            variable, made = self._read_column(column, own - {BLANK}, draft.cuts[column])
            variables.append(variable)
            conditions |= {(column, mask): made.get(mask) or IsBlank(variable) for mask in own}

        classes = self._dataset.classes
        # A class that the training rows lack has sunk without limit, and must not lift the others' bases.
        counts = np.bincount(self._training.labels, minlength=len(classes))
        present = counts > 0
        bases = np.where(present, draft.bases - draft.bases[present].min(), -10).round(1)
        if bases[commonest := counts.argmax()] == bases.max() and bases.argmax() != commonest:
            bases[commonest] = round(bases[commonest] + 0.1, 1)  # a tie for the otherwise is the commonest class's
        otherwise = int(bases.argmax())
        strengths, owners = draft.strengths.round(1).tolist(), draft.owners.tolist()
        order = sorted(range(len(owners)), key=lambda rule: (counts[owners[rule]], owners[rule], -strengths[rule]))
        rules = (
            Rule(classes[owners[rule]], tuple(conditions[each] for each in premises[rule]), max(strengths[rule], 0.1))
            for rule in order
        )
        return LinguisticRules(
            target=self._dataset.target,
            classes=classes,
            rules=tuple(rules),
            missing=self._dataset.table.origin.options.missing,
            otherwise=Otherwise(classes[otherwise]),
            variables=tuple(variables),
            bases=tuple(bases.tolist()),
            shares=tuple((counts / counts.sum()).tolist()),
            corrections=tuple((corrections.round(2) + 0.0).tolist()),
        )

    def _read_column(self, column: int, masks: set[int], cuts: Doubles) -> tuple[Variable, dict[int, Condition]]:
        table, index = self._dataset.table, int(self._training.columns[column])
        if column not in self._seen:
            return self._read_numbers(table.names[index], column, masks, cuts)
        names, seen = table.categories[index], self._seen[column]
        variable = CategoryVariable(table.names[index], tuple(names[code] for code in sorted(seen)))
        counts = np.bincount(self._filled[column].astype(np.int64)).tolist()
        conditions: dict[int, Condition] = {}
        for mask in masks:
            bits = [bit for bit in range(mask.bit_length()) if mask >> bit & 1]
            share = sum(counts[bit] for bit in bits) / sum(counts)
            conditions[mask] = OneOf(variable, tuple(sorted(names[seen[bit]] for bit in bits)), round(share, 2))
        return variable, conditions

    def _read_numbers(
        self, name: str, column: int, masks: set[int], cuts: Doubles
    ) -> tuple[Variable, dict[int, Condition]]:
        """Terms that no rule tells apart become one."""
        values, count = self._filled[column], int(self.words.cut_counts[column])
        used = sorted({cut for mask in masks for cut in cuts_of(self.words, column, mask)})
        kept = tuple(Cut(*(float(f"{number:.15g}") for number in cuts[cut].tolist())) for cut in used)
        ends = np.unique(values).tolist() if len(used) == count == 1 else []
        terms = tuple(f"{end:.15g}" for end in ends) if len(ends) == 2 else _TERM_NAMES[len(used)]
        variable = NumberVariable(name, terms, kept, bool(self.words.whole[column]), len(ends) == 2)
        conditions: dict[int, Condition] = {}
        for mask in masks:
            first, last = (sum(cut < term for cut in used) for term in _run_of(mask))
            typical = float(variable.membership(values, first, last).sum()) / len(values)
            conditions[mask] = InTerms(variable, first, last, round(typical, 2))
        return variable, conditions
