"""Inputs with thousands of categories."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from subsetlab import Dataset, InputError
from subsetlab.data.checks import resolution, unusable
from subsetlab.data.similarity import Similarity
from subsetlab.roles import Role
from tables import as_prepared, planted

CODES = np.random.default_rng(0).integers(0, 1500, 4000)


def test_postcodes_that_repeat_are_an_input_up_to_the_limit(monkeypatch):
    frame = planted(len(CODES)).assign(postcode=pd.Series(CODES).map("Z{}".format))
    assert "postcode" in Dataset(frame, "class").features
    for module in (resolution, unusable):
        monkeypatch.setattr(module, "MAX_CATEGORIES", 1200)
    assert Dataset(frame, "class").set_aside == {"postcode": "more than 1,200 categories"}
    with pytest.raises(InputError, match="at most 1,200"):
        Dataset(frame, "class", {"postcode": Role.INPUT})


def test_points_stay_narrow_and_keep_the_distances_between_any_rows():
    data = as_prepared([CODES], CODES % 2, np.array([1500]))
    first, second = np.arange(300), np.flatnonzero(CODES < 100)
    points = data.take(first).points()
    distances, same = cdist(points, data.take(second).points()), CODES[first, None] == CODES[second]
    assert points.shape == (300, 256)
    assert same.any()
    assert (distances[same] == 0).all()
    np.testing.assert_allclose(distances[~same], 1, atol=0.2)


def test_pooling_keeps_the_commonest_categories_and_the_blanks():
    codes = np.array([np.nan, *[1400] * 3, *range(1500)])
    pooled = as_prepared([codes, codes % 7], [0] * len(codes), np.array([1500, 7])).with_rare_categories_pooled()
    assert pooled.levels.tolist() == [256, 7]
    np.testing.assert_array_equal(pooled.values[0, :6], [np.nan, 0, 0, 0, 1, 2])
    assert np.nanmax(pooled.values[0]) == 255
    np.testing.assert_array_equal(pooled.values[1], codes % 7)


def test_similarity_tells_a_repeated_column_from_an_unrelated_one():
    columns = [CODES, CODES, np.random.default_rng(1).permutation(CODES)]
    similarity = Similarity(as_prepared(columns, CODES % 2, np.full(3, 1500))).of(np.array([0]))[0]
    assert similarity[1] == pytest.approx(1, abs=1e-3)
    assert similarity[2] < 0.3
