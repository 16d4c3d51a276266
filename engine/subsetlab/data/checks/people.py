"""Text that repeats because it names people. As an input, it would let a model look up each person's outcome."""

import re

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.checks.unusable import names_a_person
from subsetlab.data.codes import FEW_CATEGORIES, has_one_outcome_a_value, named_like_codes, responses_of
from subsetlab.data.table import Table
from subsetlab.targets.base import Target

#: With fewer values than this, only e-mail addresses are sure enough.
_MANY_VALUES = 1000
_INSPECTED, _MOST = 200, 0.9
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_WORD = r"[^\W\d_]+(?:['\u2019-][^\W\d_]+)*\.?"
_FULL_NAME = re.compile(rf"{_WORD},?(?: {_WORD}){{1,3}}")


def find_people(table: Table, columns: Ints, rows: Ints, target: Target) -> list[int]:
    """Those of the columns that hold e-mail addresses, or very many values that are named or spelled as people are,
    or that each have a single outcome."""

    def mostly(index: int, pattern: re.Pattern[str]) -> bool:
        cells = table.categories[index][:: 1 + table.levels[index] // _INSPECTED]
        return bool(np.mean([bool(pattern.fullmatch(cell)) for cell in cells]) >= _MOST)

    def holds_people(index: int) -> bool:
        name, many = table.names[index], table.levels[index] > _MANY_VALUES
        if mostly(index, _ADDRESS) or (many and names_a_person(name)):
            return True
        if not many or named_like_codes(name):
            return False
        return mostly(index, _FULL_NAME) or has_one_outcome_a_value(table.values[index, rows], responses_of(target))

    return [index for index in columns[table.levels[columns] > FEW_CATEGORIES].tolist() if holds_people(index)]
