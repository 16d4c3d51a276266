"""Encoding training rows as the kernels' search space, and decoding their rules into the user's names and units."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample, category_offsets
from subsetlab.kernels.rule_constants import CONDITION_DISCOUNT, NEW_CUT_DISCOUNT, TWO_SIDED_DISCOUNT
from subsetlab.kernels.rule_terms import BLANK, BLANK_BIT, MAX_CUTS, SearchSpace, fill_memberships, quantile_cuts
from subsetlab.rules.linguistic.conditions import Condition, InTerms, IsBlank, OneOf
from subsetlab.rules.linguistic.variables import CategoryVariable, Cut, NumberVariable, Variable
from subsetlab.tasks import CancellationToken

_TERM_NAMES = (
    ("any",),
    ("low", "high"),
    ("low", "medium", "high"),
    ("very low", "low", "high", "very high"),
    ("very low", "low", "medium", "high", "very high"),
)
#: By the number of cuts: the mask of every range of terms but the range of all.
_TERM_RANGES = [
    [(2 << last) - (1 << first) for first in range(cuts + 1) for last in range(first, cuts + 1) if last - first < cuts]
    for cuts in range(MAX_CUTS + 1)
]
#: Categories too rare for a bit of their own share this one, which no condition has.
RARE_BIT = BLANK_BIT - 1
#: From a column's codes, and which training rows have one: the bit of each of those rows, and each bit's codes.
Grouping = Callable[[Ints, Bools], tuple[Ints, list[list[int]]]]


def _term_range(mask: int) -> tuple[int, int]:
    """The first and last term of a mask."""
    return (mask & -mask).bit_length() - 1, mask.bit_length() - 1


def _boundary_cuts(mask: int, cut_count: int) -> list[int]:
    first, last = _term_range(mask)
    return [cut for cut in (first - 1, last) if 0 <= cut < cut_count]


def cuts_of(space: SearchSpace, column: int, mask: int) -> list[int]:
    """The cuts at which a condition begins or ends. Only a range of terms has any."""
    return _boundary_cuts(mask, int(space.cut_counts[column])) if column >= 0 else []


@cache
def _gain_discount(cut_count: int, used_cuts: frozenset[int] = frozenset()) -> Doubles:
    """By mask, a factor on a condition's gain. The mask 0 stands for the conditions that are no range of terms."""
    factors = np.full(2 << MAX_CUTS, CONDITION_DISCOUNT)
    for mask in _TERM_RANGES[cut_count]:
        cuts = set(_boundary_cuts(mask, cut_count))
        new_cuts = cuts - used_cuts if used_cuts else ()
        factors[mask] *= TWO_SIDED_DISCOUNT ** (len(cuts) - 1) * NEW_CUT_DISCOUNT ** len(new_cuts)
    return factors


def favour_used_cuts(space: SearchSpace, column: int, used_cuts: Iterable[int]) -> None:
    """The fewer cuts the rules use on a column, the fewer terms a reader must remember."""
    space.gain_discount[column] = _gain_discount(int(space.cut_counts[column]), frozenset(used_cuts))


def bit_each(codes: Ints, _: Bools) -> tuple[Ints, list[list[int]]]:
    """The commonest categories have a bit each."""
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")
    members = [[code] for code in order[: min(np.count_nonzero(counts), RARE_BIT)].tolist()]
    return np.minimum(np.argsort(order), RARE_BIT)[codes], members


class Encoder:
    def __init__(
        self, dataset: Dataset, training: Sample, token: CancellationToken, grouping: Grouping = bit_each
    ) -> None:
        self._dataset, self._training = dataset, training
        values = training.values[np.ix_(training.columns, training.rows)]
        nominal, blank = (
            np.array([training.is_nominal(column) for column in range(len(values))], bool),
            np.isnan(values),
        )
        cuts, cut_counts = np.zeros((len(values), MAX_CUTS, 2)), np.zeros(len(values), np.int64)
        whole = np.zeros(len(values), bool)
        quantile_cuts(np.sort(values, axis=1), nominal, cuts, cut_counts, whole)

        masks = [_TERM_RANGES[count] for count in cut_counts.tolist()]
        #: By nominal column: its categories, the codes that the training rows have, and those that each bit stands for.
        self._names: dict[int, Sequence[str]] = {}
        self._seen: dict[int, list[int]] = {}
        self._members: dict[int, list[list[int]]] = {}
        for column in np.flatnonzero(nominal).tolist():
            filled = ~blank[column]
            codes, self._names[column] = dataset.table.as_categories(
                int(training.columns[column]), training.rows[filled]
            )
            self._seen[column] = np.flatnonzero(np.bincount(codes)).tolist()
            values[column, filled], members = grouping(codes, filled)
            self._members[column] = members
            masks[column] = [1 << bit for bit in range(len(members))] if len(members) > 1 else []
        for column in np.flatnonzero(blank.any(axis=1) & ~blank.all(axis=1)).tolist():
            masks[column] = [*masks[column], BLANK]

        flat = np.array([mask for own in masks for mask in own], np.int64)
        starts = category_offsets(np.array([len(own) for own in masks], np.int64))
        degrees = np.empty((len(training.rows), len(flat)), np.float32)
        gain_discount = np.array([_gain_discount(count) for count in range(MAX_CUTS + 1)])[cut_counts]
        self.space = SearchSpace(values, nominal, cuts, cut_counts, whole, starts, flat, gain_discount, degrees)
        for column in range(len(values)):
            token.checkpoint()
            fill_memberships(self.space, column)
        self._filled = [own[~gaps] for own, gaps in zip(values, blank, strict=True)] if blank.any() else list(values)

    def decode(self, rules: Ints, cuts: Doubles) -> tuple[tuple[Variable, ...], list[tuple[Condition, ...]]]:
        """The variables that the rules read, and each rule's conditions."""
        pairs = [sorted((column, mask) for column, mask in rule if column >= 0) for rule in rules.tolist()]
        masks: dict[int, set[int]] = {}
        for column, mask in sorted(condition for rule in pairs for condition in rule):
            masks.setdefault(column, set()).add(mask)
        variables = []
        conditions: dict[tuple[int, int], Condition] = {}
        for column, own in masks.items():
            variable, made = self._decode_column(column, own - {BLANK}, cuts[column])
            variables.append(variable)
            conditions |= {(column, mask): made.get(mask) or IsBlank(variable) for mask in own}
        return tuple(variables), [tuple(conditions[each] for each in rule) for rule in pairs]

    def _decode_column(self, column: int, masks: set[int], cuts: Doubles) -> tuple[Variable, dict[int, Condition]]:
        table, index = self._dataset.table, int(self._training.columns[column])
        if column not in self._seen:
            return self._decode_numbers(table.names[index], column, masks, cuts)
        names, members = self._names[column], self._members[column]
        variable = CategoryVariable(table.names[index], tuple(names[code] for code in self._seen[column]))
        counts = np.bincount(self._filled[column].astype(np.int64), minlength=len(members)).tolist()
        conditions: dict[int, Condition] = {}
        for mask in masks:
            bits = [bit for bit in range(mask.bit_length()) if mask >> bit & 1]
            share = sum(counts[bit] for bit in bits) / sum(counts)
            codes = sorted(code for bit in bits for code in members[bit])
            # Numbers that act as codes are in order already.
            categories = [names[code] for code in codes]
            categories = sorted(categories) if index in table.categories else categories
            conditions[mask] = OneOf(variable, tuple(categories), round(share, 2))
        return variable, conditions

    def _decode_numbers(
        self, name: str, column: int, masks: set[int], cuts: Doubles
    ) -> tuple[Variable, dict[int, Condition]]:
        """Terms that no rule tells apart become one."""
        values, count = self._filled[column], int(self.space.cut_counts[column])
        used = sorted({cut for mask in masks for cut in cuts_of(self.space, column, mask)})
        kept = tuple(Cut(*(float(f"{number:.15g}") for number in cuts[cut].tolist())) for cut in used)
        ends = np.unique(values).tolist() if len(used) == count == 1 else []
        terms = tuple(f"{end:.15g}" for end in ends) if len(ends) == 2 else _TERM_NAMES[len(used)]
        variable = NumberVariable(name, terms, kept, bool(self.space.whole[column]), len(ends) == 2)
        conditions: dict[int, Condition] = {}
        for mask in masks:
            first, last = (sum(cut < term for cut in used) for term in _term_range(mask))
            mean_degree = float(variable.membership(values, first, last).sum()) / len(values)
            conditions[mask] = InTerms(variable, first, last, round(mean_degree, 2))
        return variable, conditions
