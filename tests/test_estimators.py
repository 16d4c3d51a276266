import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from subsetlab import FeatureSelector, InputError
from tables import DRIVERS, planted

FRAME = planted()
X, y = FRAME.drop(columns="class"), FRAME["class"]


@parametrize_with_checks([FeatureSelector(params={"iterations": 5})])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_frame_with_text_blanks_and_an_id():
    messy = X.assign(ticket=[f"T{row}" for row in range(400)], y=X["noise_0"].where(X["noise_0"] > 0))
    selector = FeatureSelector(max_features=3).fit(messy, y)
    assert set(selector.transform(messy).columns) == set(selector.get_feature_names_out()) == DRIVERS
    assert list(selector.set_aside_) == ["ticket"]


def test_an_array_of_objects_gives_the_same_as_its_frame():
    from_array = FeatureSelector().fit(X.to_numpy(), y.to_numpy())
    assert from_array.get_support().tolist() == FeatureSelector(n_jobs=-1).fit(X, y).get_support().tolist()
    assert from_array.transform(X.to_numpy()).shape == (400, from_array.get_support().sum())


def test_constraints_by_name_or_position_and_groups():
    selector = FeatureSelector(keep=[0], exclude=["height"]).fit(X, y, groups=np.arange(400) // 4)
    assert selector.get_support()[0]
    assert "height" not in selector.get_feature_names_out()
    with pytest.raises(InputError, match="no column 11"):
        FeatureSelector(keep=[11]).fit(X, y)


def test_in_a_pipeline_under_grid_search():
    pipeline = make_pipeline(FeatureSelector(params={"iterations": 20}), LogisticRegression())
    search = GridSearchCV(pipeline, {"featureselector__max_features": [1, 2]}, cv=3).fit(X.select_dtypes("number"), y)
    assert search.best_params_ == {"featureselector__max_features": 2}
