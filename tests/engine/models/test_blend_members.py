"""The parts of a blend, against plain versions of them."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from subsetlab.models.blend import additive, constants
from subsetlab.models.blend.additive import fit_additive
from subsetlab.models.blend.basis import indicator_basis, number_basis
from subsetlab.models.blend.boosted import fit_boosted
from subsetlab.models.blend.encoding import bins_of, encode
from subsetlab.models.blend.losses import LOGISTIC, POISSON, SQUARED, link, mean_of, variance_of
from subsetlab.models.blend.members import in_fold_order
from subsetlab.models.blend.stacking import prior_correction, stack
from subsetlab.models.blend.stored_forest import fit_forest
from subsetlab.models.trees import Forest
from subsetlab.tasks import CancellationToken, TaskRunner
from tables import as_prepared

ROWS = 300
FOLDS = np.arange(ROWS) % 5


@pytest.mark.parametrize("classes", [0, 2, 4], ids=["number", "two classes", "four classes"])
def test_a_stored_forest_predicts_as_the_grown_one(classes):
    random, features = np.random.default_rng(classes), np.array([1, 2, 4])
    bins, queries = random.integers(0, 40, (2, 5, ROWS), np.uint8)
    pull = bins[1] + 0.5 * bins[4] + random.normal(0, 15, ROWS)
    labels = np.argsort(np.argsort(pull)) * (classes or 1) // ROWS
    responses = 1.0 * (labels == np.arange(classes == 2, classes)[:, None]) if classes else pull[None]
    seeded = np.random.default_rng
    stored, left_out = fit_forest(bins[features], features, responses, not classes, None, 20, seeded(0), TaskRunner())

    weights, numbers = np.ones(classes or 2), None if classes else pull
    forest = Forest(bins[features], queries[features], np.zeros(3, bool), labels, weights, numbers)
    grown = forest.pruned(seeded(0), TaskRunner(), 20, record=True)
    assert grown.leaf_size > 4
    expected = grown.outputs.T[int(classes == 2) :] if classes else grown.outputs[None]
    np.testing.assert_allclose(stored.scores(queries, TaskRunner()), expected, atol=1e-4)
    assert ((left_out - responses) ** 2).mean() > ((stored.scores(bins, TaskRunner()) - responses) ** 2).mean()


def test_one_booster_scores_its_left_out_rows_as_its_stored_trees_do():
    random = np.random.default_rng(0)
    columns = random.normal(size=(3, ROWS))
    targets = np.sin(2 * columns[0]) + random.normal(0, 0.3, ROWS)
    encoded = encode(as_prepared(columns, FOLDS % 2), targets[None], FOLDS, TaskRunner())
    fit = fit_boosted(encoded.binned, np.arange(3), SQUARED, targets, np.array([0, 60]), 0.2, random, TaskRunner())
    scores = fit.trees.scores(bins_of(encoded.features, columns.astype(np.float32)), TaskRunner())[0]
    np.testing.assert_allclose(fit.left_out, scores[:60], atol=1e-5)
    assert 10 <= len(fit.trees.starts) - 1 < constants.MAX_ROUNDS / 4
    assert ((fit.left_out - targets[:60]) ** 2).mean() < 0.2


def additive_table(loss):
    random = np.random.default_rng(loss)
    values = np.array([*random.normal(size=(2, ROWS)), random.integers(0, 4, ROWS)], np.float32)
    pull = 0.5 * np.abs(values[0]) + 0.4 * values[1] - 0.7 * (values[2] == 1)
    values[1, ::9] = values[2, ::11] = np.nan
    draws = {
        SQUARED: random.normal(pull),
        LOGISTIC: random.random(ROWS) < expit(pull),
        POISSON: random.poisson(np.exp(pull)),
    }
    codes = np.nan_to_num(values[2], nan=4).astype(np.int64)
    bases = [number_basis(0, values[0], 6), number_basis(1, values[1], 4), indicator_basis(2, codes, 4)]
    return values, bases, 1.0 * draws[loss]


def ridge_fit(design, loss, targets, penalties):
    weights = np.append(link(loss, targets.mean()), np.zeros(len(design) - 1))
    for _ in range(30):
        means = mean_of(loss, weights @ design)
        hessian = design * variance_of(loss, means) @ design.T + np.diag(penalties)
        weights += np.linalg.solve(hessian, design @ (targets - means) - penalties * weights)
    return weights


@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC, POISSON])
def test_the_additive_model_is_a_ridge_fit_and_leaves_folds_out_as_refits_do(loss, monkeypatch):
    values, bases, targets = additive_table(loss)
    design = np.vstack([np.ones(ROWS), *(each.design for each in bases)])
    inverted, invert = [], additive._inverse
    monkeypatch.setattr(additive, "_inverse", lambda matrix: inverted.append(matrix) or invert(matrix))
    model, left_out = fit_additive(bases, loss, targets[None], FOLDS, CancellationToken(), 40)
    scores = model.scores(values)[0]
    # The penalties that it settled on are what its last Hessian has beyond that of the loss.
    penalties = (inverted[-1].diagonal() - design**2 @ variance_of(loss, mean_of(loss, scores))).clip(0)
    assert penalties[0] < 0.1 < penalties[1:].min()
    np.testing.assert_allclose(scores, ridge_fit(design, loss, targets, penalties) @ design, atol=0.005)
    for fold in range(5):
        refit = ridge_fit(design[:, fold != FOLDS], loss, targets[fold != FOLDS], penalties) @ design[:, fold == FOLDS]
        np.testing.assert_allclose(left_out[0, fold == FOLDS], refit, atol=0.005 if loss == SQUARED else 0.04)


def test_curves_follow_a_bent_effect_and_a_straight_one():
    random = np.random.default_rng(0)
    values = random.uniform(-2, 2, (2, 1000)).astype(np.float32)
    targets = np.abs(values[0]) + values[1] + random.normal(0, 0.3, 1000)
    bases = [number_basis(column, each, 9) for column, each in enumerate(values)]
    model, _ = fit_additive(bases, SQUARED, targets[None], np.arange(1000) % 5, CancellationToken(), 5)
    for effect, shape in zip(model.effects, (np.abs, np.positive), strict=True):
        assert np.ptp(effect.values[:-1, 0] - shape(effect.knots)) < 0.2


def test_a_rows_target_encoding_says_nothing_of_its_own_noise():
    random = np.random.default_rng(0)
    codes, noise, folds = random.integers(0, 1000, 3000), random.normal(size=3000), np.arange(3000) % 5
    encoded = encode(as_prepared([codes], folds % 2, np.array([1000])), noise[None], folds, TaskRunner())
    ((lookup, values),) = encoded.target_encodings(0, 3000)
    assert abs(np.corrcoef(values, noise)[0, 1]) < 0.06
    assert np.corrcoef(lookup[codes], noise)[0, 1] > 0.4


def test_inner_folds_keep_groups_whole():
    groups = np.arange(ROWS) % 23
    data = as_prepared([groups], FOLDS % 2)
    ordered, folds = in_fold_order(type(data)(data.target, groups, data.values, data.levels), np.random.default_rng(0))
    assert folds.tolist() == sorted(folds) and set(folds) == set(range(5))
    assert len(set(zip(ordered.values[0], folds, strict=True))) == 23


def test_stacking_finds_the_true_weights_and_drops_a_useless_member():
    random = np.random.default_rng(0)
    parts = random.normal(size=(3, 3, 20_000))
    logits = 0.4 * parts[0] + 1.3 * parts[1] - 0.05 * parts[2] + np.array([[0], [1], [-1]])
    labels = (softmax(logits, axis=0).cumsum(axis=0) < random.random(20_000)).sum(axis=0)
    for own, targets, offsets in ((parts, labels, [0, 1, -1]), (parts[:, 1:2], random.normal(logits[1]), [1])):
        weights, intercepts = stack(own, targets)
        assert weights == pytest.approx([0.4, 1.3, 0], abs=0.04) and weights[2] == 0
        assert intercepts - (intercepts.mean() if len(offsets) > 1 else 0) == pytest.approx(offsets, abs=0.05)


def test_intercepts_from_the_first_rows_are_moved_to_the_shares_of_all():
    labels = np.repeat([0, 1, 0, 1], [900, 100, 1500, 1500])
    intercepts = stack(np.zeros((1, 2, 1000)), labels[:1000])[1] + prior_correction(labels, 1000)
    assert softmax(intercepts) == pytest.approx([0.6, 0.4], abs=0.005)
    assert not prior_correction(labels, len(labels)).any()
