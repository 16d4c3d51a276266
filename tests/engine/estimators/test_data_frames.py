"""A Polars frame or a pyarrow table gives what the equal pandas frame gives."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from subsetlab import Dataset, FeatureSelector, FuzzyRuleClassifier, InputError, select
from tables import DRIVERS, planted

pytestmark = pytest.mark.lowest

ROWS = 240


def cycle(*cells):
    return [cells[row % len(cells)] for row in range(ROWS)]


MOMENTS = [datetime.datetime(2024, 1, 1, 6) + datetime.timedelta(days=row % 50) for row in range(ROWS - 1)] + [None]
#: Each column's cells, with its type in pandas and in Polars.
COLUMNS = {name: (cells.tolist(), None, None) for name, cells in planted(ROWS, noise=2).items()} | {
    "text": (cycle("a", "b", None), "str", pl.String),
    "codes": (cycle("1", "2", "3", None, "2"), "category", pl.Categorical),
    "grade": (cycle("low", "Low", "high", None, "low", "low", "low"), "category", pl.Enum(["low", "Low", "high"])),
    "flag": (cycle(True, False), bool, pl.Boolean),
    "answer": (cycle(True, None, False, False), "boolean", pl.Boolean),
    "count": (cycle(1, 5, None, 7, 9, 2), "Int64", pl.Int64),
    "long": (cycle(2**60, 2**60 + 1, None, 2**60, 2**60), "Int64", pl.Int64),
    "price": (cycle(Decimal("1.50"), None, Decimal("2.25")), object, pl.Decimal(9, 2)),
    "day": ([moment and moment.date() for moment in MOMENTS], "datetime64[s]", pl.Date),
    "moment": (MOMENTS, "datetime64[us]", pl.Datetime),
    "zoned": ([moment and moment.replace(tzinfo=datetime.UTC) for moment in MOMENTS], None, pl.Datetime("us", "UTC")),
    "wait": (cycle(datetime.timedelta(hours=1), None, datetime.timedelta(days=2)), None, pl.Duration),
    "nothing": (cycle(None), float, pl.Null),
    "no count": (cycle(None), "Int64", pl.Int64),
    "no answer": (cycle(None), "boolean", pl.Boolean),
}
PANDAS = pd.DataFrame({name: pd.Series(cells, dtype=dtype) for name, (cells, dtype, _) in COLUMNS.items()})
POLARS = pl.DataFrame([pl.Series(name, cells, dtype) for name, (cells, _, dtype) in COLUMNS.items()])
X, y = PANDAS.drop(columns="class"), PANDAS["class"]


@pytest.fixture(params=["polars", "pyarrow"])
def convert(request):
    """From a Polars frame to the library under test."""
    pytest.importorskip(request.param, reason="`launch.py test-lowest` runs this")
    return pl.DataFrame.to_arrow if request.param == "pyarrow" else pl.DataFrame.clone


@pytest.fixture
def inputs(convert):
    return convert(POLARS.drop("class"))


def test_every_type_of_column_is_read_alike(convert):
    ours, expected = Dataset(convert(POLARS), "class"), Dataset(PANDAS, "class")
    assert (ours.table.names, ours.table.categories) == (expected.table.names, expected.table.categories)
    np.testing.assert_array_equal(ours.table.values, expected.table.values)
    assert (ours.set_aside, ours.notices) == (expected.set_aside, expected.notices)


def test_a_whole_run_is_the_same(convert):
    ours, expected = (select(Dataset(frame, "class"), "fisher") for frame in (convert(POLARS), PANDAS))
    assert (ours["selected"], ours["held_out"]) == (expected["selected"], expected["held_out"])


def test_the_rules_name_the_columns(inputs):
    model, expected = FuzzyRuleClassifier().fit(inputs, POLARS["class"]), FuzzyRuleClassifier().fit(X, y)
    assert model.rule_set_ == expected.rule_set_
    assert set(model.rule_set_.columns) >= DRIVERS
    for fitted, rows in ((model, inputs), (model, X), (expected, inputs)):
        np.testing.assert_array_equal(fitted.predict_proba(rows), expected.predict_proba(X))


@pytest.mark.parametrize("name", ["text", "codes", "flag", "answer", "count"])
def test_a_series_of_any_type_gives_the_classes(convert, name):
    ours = FuzzyRuleClassifier().fit(X[["height", "weight"]], convert(POLARS)[name])
    expected = FuzzyRuleClassifier().fit(X[["height", "weight"]], PANDAS[name])
    assert (ours.classes_.tolist(), ours.classes_.dtype) == (expected.classes_.tolist(), expected.classes_.dtype)


def test_a_series_without_a_name_is_called_class():
    model = FuzzyRuleClassifier().fit(X, pl.Series(y.tolist()))
    assert " class is " in str(model.rules_[0])


def test_the_selector_takes_names_and_returns_the_same_kind_of_frame(convert, inputs):
    selector = FeatureSelector("fisher", keep=["codes"], exclude=["height"], max_features=3)
    expected = clone(selector).fit(X, y, groups=PANDAS["day"])
    selector.fit(inputs, convert(POLARS)["class"], groups=convert(POLARS)["day"])
    names = expected.get_feature_names_out().tolist()
    assert (selector.get_feature_names_out().tolist(), selector.set_aside_) == (names, expected.set_aside_)
    assert selector.transform(inputs).equals(convert(POLARS[names]))


def test_set_output_keeps_names_and_types(inputs):
    selector = FeatureSelector("fisher", keep=["colour", "count", "flag"], max_features=4).fit(inputs, y)
    names = selector.get_feature_names_out().tolist()
    with config_context(transform_output="pandas"):
        pd.testing.assert_frame_equal(selector.transform(inputs), X[names])
    pd.testing.assert_frame_equal(selector.set_output(transform="pandas").transform(inputs), X[names])
    assert selector.set_output(transform="polars").transform(inputs).equals(POLARS[names])


def test_names_pass_through_a_pipeline(inputs):
    pipeline = make_pipeline(FeatureSelector("fisher", max_features=3), FuzzyRuleClassifier())
    assert clone(pipeline).fit(inputs, y)[-1].rule_set_ == pipeline.fit(X, y)[-1].rule_set_


def test_reordered_columns_are_refused_as_in_pandas(convert, inputs):
    names = X.columns.tolist()[::-1]
    for use in (FuzzyRuleClassifier().fit(inputs, y).predict, FeatureSelector("fisher").fit(inputs, y).transform):
        for reordered in (X[names], convert(POLARS[names])):
            with pytest.raises(ValueError, match="same order"):
                use(reordered)


def test_a_lazy_frame_is_refused_by_name():
    with pytest.raises(InputError, match="not this LazyFrame"):
        Dataset(POLARS.lazy(), "class")
    with pytest.raises(InputError, match="lazy frame"):
        FeatureSelector().fit(POLARS.lazy(), y)


def test_nested_columns_are_read_as_categories():
    cells = [[row % 3, 1] for row in range(len(y))]
    nested = POLARS.with_columns(
        pair=pl.Series(cells, dtype=pl.Array(pl.Int64, 2)), parts=pl.Series([{"a": a} for a, _ in cells])
    )
    table = Dataset(nested, "class").table
    assert [table.levels[table.find(name)] for name in ("pair", "parts")] == [3, 3]
