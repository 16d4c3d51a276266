"""A new table, read in the terms of an earlier one."""

import numpy as np
import pandas as pd
import pytest

from subsetlab import InputError
from subsetlab.data.matching import match_columns
from subsetlab.data.table import UNTICKED, Table

nan = np.nan


def table_of(**columns):
    return Table.from_frame(pd.DataFrame(columns), "new.csv")


@pytest.mark.parametrize(
    ("cells", "categories", "expected"),
    [
        (["red", "pink", None, "blue"], ["blue", "green", "red"], [2, nan, nan, 0]),
        (["RED"], ["blue", "red"], [1]),
        (["Aa", "aA", "AA"], ["AA", "Aa"], [1, nan, 0]),
        ([2, 1, 5], ["1", "2", "3 or more"], [1, 0, nan]),
        ([7, 120], ["007", "120"], [0, 1]),
        ([nan, nan], ["blue", "red"], [nan, nan]),
        ([nan, nan], [UNTICKED, "x"], [0, 0]),
        (["x", "x"], [UNTICKED, "x"], [1, 1]),
        (["x", "y", None], [UNTICKED, "x"], [1, nan, 0]),
        (["red", None], ["blue", "red"], [1, nan]),
        (["1,5", "unknown", "007", "<2"], None, [1.5, nan, 7, 2]),
        (["12 kg"], None, [12]),
        (["hid"] * 20 + ["hId"], ["hId", "hid"], [1] * 20 + [0]),
        ([*map(str, range(20)), "other"], ["3", "other"], [nan] * 3 + [0] + [nan] * 16 + [1]),
        (["unknown", None], None, [nan, nan]),
        ([None, None], None, [nan, nan]),
    ],
)
def test_a_column_is_read_as_the_earlier_one_was(cells, categories, expected):
    matched = match_columns(table_of(other=range(len(cells)), Value=cells), {"value": categories})
    np.testing.assert_array_equal(matched.values, [expected])
    assert (matched.names, matched.categories.get(0)) == (("value",), categories and tuple(categories))


def test_names_may_differ_in_case_and_spacing():
    table = table_of(**{"Monthly Fee": [1, 2], "age": [nan, nan]})
    matched = match_columns(table, {"age": None, "monthly_fee": None})
    np.testing.assert_array_equal(matched.values, [[nan, nan], [1, 2]])
    assert matched.notices == ("No row has a usable value in 'age'.",)


def test_what_was_read_as_blank_is_named():
    matched = match_columns(table_of(colour=["pink", "red", "pink"]), {"colour": ["blue", "red"]})
    assert matched.notices == ("'colour' has an unknown category in 2 rows, read as blank: 'pink'.",)


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"age": None, "size": None, "fee": None}, "new.csv lacks the columns 'age', 'fee'"),
        ({"color": ["red"]}, "lacks the column 'color'. Did you mean 'colour'"),
        ({"size": None, "Size": None}, "lacks the column 'Size'"),
        ({"colour": None}, "'colour' should hold numbers, but holds 'blue', 'red'"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(wanted, message):
    with pytest.raises(InputError, match=message):
        match_columns(table_of(size=[1, 2], colour=["red", "blue"]), wanted)
