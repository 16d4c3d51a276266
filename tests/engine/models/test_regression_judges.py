"""The simple models on a number, in its own units."""

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from subsetlab import Dataset
from subsetlab.models import MODELS
from subsetlab.models.base import ModelOptions
from subsetlab.tasks import TaskRunner
from tables import prepared, priced


@pytest.fixture(scope="module")
def rows():
    """Training rows, one of them with a wild price, and test rows."""
    frame = priced(200, noise=1).drop(columns=["colour", "shop"])
    frame.loc[0, "price"] = 1e9
    data = prepared(Dataset(frame, "price"))
    return data.take(np.arange(150)), data.take(np.arange(150, 200))


def predicted(model, training, test):
    return MODELS[model](training, ModelOptions(np.random.default_rng(0), TaskRunner())).predict(test)


@pytest.mark.parametrize(
    ("model", "peer"),
    [("knn", KNeighborsRegressor()), ("svm", TransformedTargetRegressor(SVR(), transformer=StandardScaler()))],
)
def test_equals_scikit_learn_on_the_winsorised_target(rows, model, peer):
    training, test = rows
    expected = peer.fit(training.points(), training.quantity.winsorised).predict(test.points())
    assert predicted(model, *rows) == pytest.approx(expected, rel=1e-2)
    assert expected.max() < 1000


def test_naive_bayes_weighs_the_means_of_the_bands(rows):
    training, test = rows
    means = [training.quantity.winsorised[training.labels == band].mean() for band in range(5)]
    expected = GaussianNB().fit(training.points(), training.labels).predict_proba(test.points()) @ means
    assert predicted("bayes", *rows) == pytest.approx(expected, rel=1e-4)
