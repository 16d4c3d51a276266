"""The headline model, as a run fits it and as a new file meets it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score

from paths import FIXTURES
from subsetlab import Dataset, read_table
from subsetlab.data.sample import Prepared
from subsetlab.evaluation.headline import fit_predictor, predictions_of
from subsetlab.evaluation.splitters.base import make_fold
from subsetlab.models import MODELS
from subsetlab.models.base import ModelOptions
from subsetlab.models.blend import constants, fitted
from subsetlab.models.blend.additive import Additive
from subsetlab.models.blend.basis import Effect
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.targets.quantity import Quantity
from subsetlab.tasks import TaskRunner, thread_pool
from tables import as_prepared, awkward, finished, fitted_model, outputs_of, planted, priced

SETTINGS = ("auto", "boosting", "linear", "forest")
BLENDS = ("blend", "boosting", "linear")


def fit_predict(key, training, queries=None):
    return MODELS[key](training, ModelOptions(np.random.default_rng(0), TaskRunner())).predict(queries or training)


def with_chances(rows, offset, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(4, rows))
    chances = expit(offset + x[0] + x[1] * (x[2] > 0))
    return pd.DataFrame(x.T).add_prefix("x").assign(y=np.where(random.random(rows) < chances, "yes", "no")), chances


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_setting_gives_its_model_and_that_model_is_the_one_scored(setting):
    for make, metric, least in ((planted, "accuracy", 0.8), (priced, "r2", 0.65)):
        frame, fresh = make(250, noise=1), make(1000, noise=1, seed=1)
        answer = finished(Dataset(frame, frame.columns[-1]), "auto", model=setting, folds=3).answer
        assert answer.held_out.model == {"auto": "blend"}.get(setting, setting)
        assert setting == "auto" or answer.model.weights == {setting: 1}
        said, actual = answer.model.decide(outputs_of(answer.model, fresh)), fresh.iloc[:, -1]
        score = r2_score(actual, said) if metric == "r2" else (np.array(answer.model.classes)[said] == actual).mean()
        assert score > max(least, answer.held_out.scores[metric].interval[0])


def test_the_blend_leans_on_the_member_that_suits_the_table():
    random = np.random.default_rng(0)
    frame, noise = pd.DataFrame(random.normal(size=(600, 6))).add_prefix("x"), random.normal(0, 0.3, 600)
    assert fitted_model(frame.assign(y=frame.sum(axis=1) + noise)).weights["linear"] > 0.8
    assert fitted_model(frame.assign(y=frame["x0"] * frame["x1"] + noise)).weights.get("linear", 0) < 0.3


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("offset", [0, -4], ids=["even", "rare"])
def test_probabilities_are_calibrated(setting, offset):
    fresh, chances = with_chances(3000, offset, seed=1)
    said = outputs_of(fitted_model(with_chances(3000, offset, seed=0)[0], model=setting), fresh)
    np.testing.assert_allclose(said.sum(axis=1), 1)
    for band in np.array_split(said[:, 1].argsort(), 4):
        assert said[band, 1].mean() == pytest.approx(chances[band].mean(), abs=0.012 if offset else 0.04)


def test_a_very_rare_class_widens_the_sample_that_weighs_the_members(monkeypatch):
    monkeypatch.setattr(constants, "SAMPLE_ROWS", 200)
    (frame, _), (fresh, chances) = with_chances(6000, -5, seed=0), with_chances(3000, -5, seed=1)
    widened = outputs_of(fitted_model(frame), fresh)[:, 1]
    monkeypatch.setattr(constants, "UNCOMMON_ROWS", 0)
    narrow = outputs_of(fitted_model(frame), fresh)[:, 1]
    assert np.abs(widened - chances).mean() < np.abs(narrow - chances).mean()
    assert widened.mean() == pytest.approx(chances.mean(), rel=0.2)


def test_counting_classes_equally_moves_the_decision_and_not_the_probabilities():
    (frame, _), (fresh, chances) = with_chances(1500, -3, seed=0), with_chances(2000, -3, seed=1)
    answer = finished(Dataset(frame, "y"), "auto", folds=2).answer
    said = outputs_of(answer.model, fresh)
    assert answer.metric.id == "balanced"
    assert said[:, 1].mean() == pytest.approx(chances.mean(), abs=0.02)
    assert answer.model.decide(said).mean() > 2 * chances.mean()


def test_noise_that_was_selected_from_a_wide_table_gives_no_sure_probabilities():
    random, sureness = np.random.default_rng(0), []
    for _ in range(3):
        frame = pd.DataFrame(random.normal(size=(160, 300))).add_prefix("x").assign(y=np.tile(["no", "yes"], 80))
        answer = finished(Dataset(frame[:60], "y"), "auto", folds=3).answer
        fresh = frame[[*answer.selected, "y"]]
        sureness.append(
            [outputs_of(each, fresh[60:]).max(axis=1).mean() for each in (answer.model, fitted_model(fresh[:60]))]
        )
    recalibrated, as_fitted = np.mean(sureness, axis=0)
    assert recalibrated < min(0.63, as_fitted - 0.04)


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_blank_or_a_new_category_that_training_never_had_is_typical(setting):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": random.normal(size=600), "b": random.normal(size=600), "kind": np.tile(list("pqrstu"), 100)}
    )
    frame["y"] = 100 + 10 * frame["a"] + 5 * frame["b"] + 3 * (frame["kind"] < "s") + random.normal(size=600)
    new = pd.DataFrame({"a": [np.nan, 0.1, 0.1], "b": [0.1, 0.1, np.nan], "kind": ["p", "new", None]})
    assert outputs_of(fitted_model(frame, model=setting), new) == pytest.approx([103.5, 103, 102.5], abs=3.5)


@pytest.mark.parametrize("setting", SETTINGS)
def test_blanks_that_mean_something_are_learned(setting):
    frame = planted(300, noise=1)
    frame["height"] = frame["height"].where(frame.index % 3 > 0)
    frame["class"] = np.where(frame["height"].isna(), "yes", "no")
    model = fitted_model(Dataset(frame, "class", dict.fromkeys(frame.columns[:-1], Role.INPUT)), model=setting)
    assert (model.decide(outputs_of(model, frame)) == frame["height"].isna()).all()


def test_a_wild_target_spoils_no_other_prediction():
    frame, fresh = priced(300, noise=1), priced(500, noise=1, seed=1)
    frame.loc[7, "price"] = 1e9
    said = outputs_of(fitted_model(frame), fresh)
    assert r2_score(fresh["price"], said) > 0.85 and said.min() >= 0


@pytest.mark.parametrize("explained", [True, False])
def test_far_values_are_learned_only_if_the_columns_explain_them(explained):
    frame, far = priced(1000, noise=1), np.arange(1000) % 50 == 0
    prices = frame.pop("price").where(~far, 50_000 + 100 * frame["height"])
    prices[50] = 1e9
    frame = frame.assign(plan=np.where(np.roll(far, 1 - explained), "enterprise", "basic"), price=prices)
    said = outputs_of(fitted_model(frame), frame)
    assert np.median(np.abs(said / prices - 1)[~far]) < 0.25
    assert np.median(said[far]) == pytest.approx(67_000, rel=0.1) if explained else said.max() < 2000


@pytest.mark.parametrize("key", BLENDS)
@pytest.mark.parametrize("labels", [[0, 2], [0, 2, 3], [1]], ids=str)
@pytest.mark.parametrize("ordered", [False, True])
def test_a_class_without_rows_is_never_predicted(key, labels, ordered):
    own = np.repeat(labels, 30)
    data = as_prepared([own + np.random.default_rng(0).normal(0, 0.1, len(own))], own, classes=5)
    said = fit_predict(key, replace(data, target=replace(data.target, ordered=ordered)))
    assert (said.argmax(axis=1) == own).mean() > 0.95
    assert np.delete(said, labels, axis=1).max() < 1e-6


@pytest.mark.parametrize("key", BLENDS)
@pytest.mark.parametrize("targets", [[7], [7] * 20, [0] * 20, [1, 2], [-5, 0, 1], [0, 0, 1], [0] * 19 + [1]], ids=str)
@pytest.mark.parametrize("inputs", ["useful", "constant", "blank"])
def test_tiny_and_constant_tables_get_sane_outputs(key, targets, inputs):
    values = np.array(targets, float)
    column = {"useful": values, "constant": 0 * values, "blank": np.nan * values}[inputs]
    classes = as_prepared(
        [column, column > 0 if inputs == "useful" else column],
        np.unique(values, return_inverse=True)[1],
        np.array([0, 2]),
    )
    np.testing.assert_allclose(fit_predict(key, classes).sum(axis=1), 1)
    said, reach = fit_predict(key, replace(classes, target=Quantity.of(values))), 0.1001 * np.ptp(values)
    assert ((values.min() - reach <= said) & (said <= values.max() + reach)).all()


@pytest.mark.parametrize("key", BLENDS)
def test_rows_of_one_group_cannot_vouch_for_each_other(key):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(60), 8)
    values, fresh = random.normal(size=(2, 5, 60)).astype(np.float32)
    data = as_prepared(values[:, groups], groups % 2)
    queries = Prepared(data.target, None, fresh, data.levels)
    grouped, ungrouped = (
        fit_predict(key, replace(data, groups=each), queries).max(axis=1).mean() for each in (groups, None)
    )
    assert grouped < min(0.62, ungrouped)


@pytest.mark.parametrize("frame", [awkward(300), priced(300)], ids=["classes", "number"])
def test_threads_change_nothing(frame, monkeypatch):
    with thread_pool(1):
        alone = outputs_of(fitted_model(frame), frame)
    monkeypatch.setattr(fitted, "_BLOCK_ROWS", 70)
    with thread_pool(3) as pool:
        np.testing.assert_array_equal(outputs_of(fitted_model(frame, TaskRunner(pool=pool)), frame), alone)


@pytest.mark.parametrize("model_rows", [None, 120])
def test_held_out_numbers_cannot_change_a_folds_predictions(model_rows):
    frame, held_out, said = priced(250, noise=1), np.arange(250) % 5 == 0, []
    frame["code"] = [f"c{row % 23}" for row in range(250)]
    frame.loc[1, "price"], settings = 5000, make_plan(overrides={"model_rows": model_rows}).settings
    for prices in (frame["price"], frame["price"].where(~held_out, 40 * frame["price"])):
        dataset = Dataset(frame.assign(price=prices), "price")
        fold = make_fold(dataset, settings, 0, held_out, ~held_out)
        model = fit_predictor(dataset, fold.training, settings, TaskRunner(), 0)
        said.append(predictions_of(model, fold.table, fold.test, TaskRunner()).predicted)
    np.testing.assert_array_equal(*said)


def test_a_code_of_500_values_gives_what_a_lookup_table_would():
    answer = finished(read_table(FIXTURES / "zip-text.csv", "y"), "auto").answer
    assert answer.selected == ("zip",)
    assert answer.held_out.scores["accuracy"].subset == pytest.approx(0.89, abs=0.012)


def test_grades_that_are_seldom_hit_exactly_still_give_a_signal():
    held_out = finished(read_table(FIXTURES / "graded-target.csv", "outcome"), "auto").answer.held_out
    assert held_out.signal and held_out.confusion and held_out.grade_correlation > 0.2


def test_factors_on_a_rare_mix_of_values_do_not_outweigh_the_other_members():
    doubling = [Effect(column, np.array([0.0, 5]), np.log([[1.0], [32], [1]])) for column in range(2)]
    factors = fitted.Member("linear", Additive(np.zeros(1), tuple(doubling)), "exp", np.array([[0.25]]), 0.25)
    level = fitted.Member("linear", Additive(np.array([4.0]), ()), "none", np.array([[0.75]]), 0.75)
    blend = fitted.FittedBlend((), (factors, level), np.zeros(1), (0.0, 40.0))
    outputs = blend.outputs(np.array([[0, 5, 5], [0, 0, 5]], np.float32), TaskRunner())
    np.testing.assert_allclose(outputs, 0.25 * np.array([1, 32, 40]) + 3)
