import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from subsetlab import FeatureSelector, FuzzyRuleClassifier, FuzzyRuleRegressor, InputError
from subsetlab.storage.predictors import open_predictor
from tables import DRIVERS, planted, priced

FRAME = planted()
X, y = FRAME.drop(columns="class"), FRAME["class"]
PRICE = priced()["price"]
# Ever rarer, as counts are.
GRADE = pd.Series(np.digitize(PRICE, PRICE.quantile([0.55, 0.85, 0.96])))


@parametrize_with_checks(
    [
        FeatureSelector(),
        FeatureSelector(task="number"),
        FuzzyRuleClassifier(),
        FuzzyRuleClassifier(model="clusters"),
        FuzzyRuleRegressor(),
    ]
)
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
    pipeline = make_pipeline(FeatureSelector(), LogisticRegression())
    search = GridSearchCV(pipeline, {"featureselector__max_features": [1, 2]}, cv=3).fit(X.select_dtypes("number"), y)
    assert search.best_params_ == {"featureselector__max_features": 2}


@pytest.mark.lowest
def test_both_estimators_in_a_pipeline_on_text_columns():
    pipeline = make_pipeline(FeatureSelector(), FuzzyRuleClassifier())
    search = GridSearchCV(pipeline, {"fuzzyruleclassifier__max_rules": [1, 6]}, cv=3).fit(X, y)
    assert search.best_params_ == {"fuzzyruleclassifier__max_rules": 6}
    assert search.best_score_ > 0.88


def test_the_classifier_lists_its_rules_and_saves_them(tmp_path):
    model = FuzzyRuleClassifier(max_rules=4).fit(X, pd.Series(y == "yes", name="tall"))
    assert len(model.rules_) == 4
    assert all(str(rule).startswith("IF ") and str(rule).endswith(f"tall is {rule.label}") for rule in model.rules_)
    assert model.predict(X).dtype == bool
    model.save(tmp_path / "rules.json")
    assert open_predictor(tmp_path / "rules.json").predictor == model.rule_set_
    with pytest.raises(InputError, match="'max_rules' must be"):
        FuzzyRuleClassifier(max_rules=0).fit(X, y)


def test_the_regressor_lists_its_rules_and_saves_them(tmp_path):
    model = FuzzyRuleRegressor(max_rules=4).fit(X, PRICE)
    assert len(model.rules_) == 4
    for rule in model.rules_:
        assert f"THEN price is {'higher' if rule.effect > 0 else 'lower'} by " in str(rule)
    assert model.score(X, PRICE) > 0.7
    model.save(tmp_path / "rules.json")
    assert open_predictor(tmp_path / "rules.json").predictor == model.rule_set_
    assert FuzzyRuleRegressor().fit(X, GRADE).predict(X).std() > 0.3  # a few whole values are a number too


def test_a_row_alone_gets_the_prediction_that_it_gets_among_others():
    coded = X.assign(colour=X["colour"].map({"red": "1", "green": "2", "blue": "3 or more"}))
    coded.loc[:3, "height"] = coded.loc[2:5, "colour"] = None
    model = FuzzyRuleClassifier().fit(coded, y)
    alone = np.vstack([model.predict_proba(coded.iloc[[row]]) for row in range(15)])
    np.testing.assert_allclose(alone, model.predict_proba(coded)[:15])


@pytest.mark.parametrize(
    ("target", "task", "expected"),
    [
        (PRICE, None, "number"),
        (PRICE.round().astype(int).to_numpy(), None, "number"),
        (PRICE.astype(object).where(PRICE.index > 3, None), None, "number"),
        (GRADE, None, "classes"),
        (GRADE.astype(float).tolist(), None, "classes"),
        (GRADE, "number", "number"),
        (GRADE / 2, None, "number"),
        (GRADE / 2, "classes", "classes"),
        ((GRADE / 2).astype("category"), None, "classes"),
    ],
)
def test_the_selector_tells_a_number_from_classes(target, task, expected):
    selector = FeatureSelector("fisher", max_features=3, task=task).fit(X, target)
    assert (selector.task_, set(selector.get_feature_names_out())) == (expected, DRIVERS)


@pytest.mark.parametrize(
    ("target", "task", "message"),
    [(y, "number", "string values"), (PRICE, "numeric", "task must be"), (PRICE * np.inf, None, "infinity")],
)
def test_the_selector_names_what_is_wrong_with_a_target(target, task, message):
    with pytest.raises(InputError, match=message):
        FeatureSelector(task=task).fit(X, target)
