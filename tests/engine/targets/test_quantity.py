"""A numeric target's wild values, and what it learns from its rows."""

import numpy as np
import pytest

from subsetlab.targets.quantity import Quantity

USUAL = np.random.default_rng(0).normal(50, 10, 300)


@pytest.mark.parametrize("wild", [[9999], [-999, 9999], [500, 500, 1e12], [1e300]])
def test_wild_values_are_pulled_in_to_the_last_usual_one(wild):
    target = Quantity.of(np.append(wild, USUAL))
    assert np.flatnonzero(target.wild).tolist() == list(range(len(wild)))
    assert target.limits == (USUAL.min(), USUAL.max()) == (target.winsorised.min(), target.winsorised.max())
    assert np.abs(target.standardised).max() < 4
    assert target.default_metric == "rank"


@pytest.mark.parametrize(
    "values",
    [
        USUAL, np.exp(USUAL / 15), np.where(USUAL > 68, USUAL * 100, 0), np.append(USUAL, USUAL[:30] + 1e4),
        1.0 * (USUAL > 75), np.full(20, 3.0), np.array([1.0, 2.0, 1000.0]),
    ],
    ids=["normal", "skewed", "many zeros", "two humps", "almost constant", "constant", "three rows"],
)  # fmt: skip
def test_other_values_are_left_alone(values):
    target = Quantity.of(values)
    assert not target.wild.any() and target.default_metric == "r2"
    assert (np.diff(target.standardised[np.argsort(values)]) >= 0).all()
    assert target.standardised.mean() == pytest.approx(0, abs=1e-9)


def test_every_sample_of_a_table_with_wild_values_finds_them():
    values, random = np.where(np.arange(300) % 50, USUAL, 100 * USUAL), np.random.default_rng(1)
    for _ in range(50):
        sample = random.choice(values, 200, replace=False)
        assert (Quantity.of(sample).wild == (sample > 1000)).all()


def test_refitted_rows_keep_nothing_of_the_other_rows():
    one, other = (Quantity.of(np.append(USUAL, more)).take(np.arange(300)) for more in (USUAL + 40, -USUAL))
    assert one.cuts != other.cuts
    for field in ("cuts", "limits", "compression", "stratum_names"):
        assert getattr(one.refitted(), field) == getattr(other.refitted(), field) == getattr(Quantity.of(USUAL), field)
