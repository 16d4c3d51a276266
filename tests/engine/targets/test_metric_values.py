"""R², the mean absolute error, the rank correlation and AUC, against scikit-learn, SciPy and repeated sampling."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mean_absolute_error, r2_score, roc_auc_score

from subsetlab.targets.metrics import METRICS
from tables import predictions

PEERS = {
    "r2": r2_score,
    "mae": mean_absolute_error,
    "rank": lambda actual, predicted: stats.spearmanr(actual, predicted).statistic,
    "auc": roc_auc_score,
}


def drawn(metric, rows, random, noise=0.8, **fields):
    """Rounded, so that there are ties."""
    pull = random.normal(size=rows)
    actual, predicted = (pull + random.normal(0, noise, rows)).round(1), pull.round(1)
    fields = {"fold_sizes": (rows,)} | fields
    if metric != "auc":
        return predictions(actual, predicted, **fields)
    shares = stats.norm.cdf(predicted)
    return predictions(1 * (actual > 0.5), 1 * (shares > 0.5), outputs=np.column_stack([1 - shares, shares]), **fields)


def peer_score(metric, made, rows=slice(None)):
    return PEERS[metric](made.actual[rows], (made.outputs[:, 1] if metric == "auc" else made.predicted)[rows])


@pytest.mark.lowest
@pytest.mark.parametrize("metric", PEERS)
def test_the_score_equals_its_peers_and_its_variance_the_jackknifes(metric):
    made = drawn(metric, 120, np.random.default_rng(0))
    assert METRICS[metric].score(made) == pytest.approx(peer_score(metric, made))
    without = np.array([peer_score(metric, made, np.arange(120) != row) for row in range(120)])
    influence = METRICS[metric].influence(made)
    assert influence.sum() == pytest.approx(0, abs=1e-12)
    assert np.sqrt((influence**2).sum()) == pytest.approx(np.sqrt(119 * without.var()), rel=0.06)
    assert np.corrcoef(influence, -without)[0, 1] > 0.98


@pytest.mark.parametrize("noise", [0.2, 3.0])
@pytest.mark.parametrize("metric", PEERS)
def test_intervals_cover_the_true_score(metric, noise):
    random = np.random.default_rng(1)
    true = peer_score(metric, drawn(metric, 100_000, random, noise))
    intervals = [METRICS[metric].interval(drawn(metric, 100, random, noise)) for _ in range(300)]
    assert 0.92 <= np.mean([low <= true <= high for low, high in intervals]) < 1


@pytest.mark.parametrize("metric", PEERS)
def test_copies_of_rows_in_groups_add_no_certainty(metric):
    made = drawn(metric, 200, np.random.default_rng(2))
    rows = np.repeat(np.arange(200), 5)
    outputs = None if made.outputs is None else made.outputs[rows]
    copies = predictions(made.actual[rows], made.predicted[rows], outputs=outputs, groups=rows, fold_sizes=(1000,))
    assert np.ptp(METRICS[metric].interval(copies)) == pytest.approx(np.ptp(METRICS[metric].interval(made)), rel=0.1)


@pytest.mark.parametrize("metric", ["r2", "mae", "rank"])
def test_a_difference_is_positive_for_the_better_predictions(metric):
    good = drawn(metric, 300, np.random.default_rng(3))
    poor = predictions(good.actual, good.predicted + np.random.default_rng(4).normal(size=300))
    gain, margin = METRICS[metric].difference(good, poor)
    assert gain > margin > 0
    assert METRICS[metric].difference(good, good) == (0, 0)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
@pytest.mark.parametrize("metric", ["r2", "mae", "rank"])
def test_units_change_nothing(metric, unit):
    made = drawn(metric, 50, np.random.default_rng(5))
    scaled = predictions(made.actual * unit, made.predicted * unit, fold_sizes=(50,))
    factor = unit if METRICS[metric].in_target_units else 1
    assert np.divide(METRICS[metric].interval(scaled), factor) == pytest.approx(METRICS[metric].interval(made))


@pytest.mark.parametrize("metric", ["r2", "mae", "rank"])
@pytest.mark.parametrize(
    ("actual", "predicted"), [([1, 2, 3], [1, 2, 3]), ([1, 2, 3], [2, 2, 2]), ([4, 4, 4], [1, 2, 3]), ([1], [2])]
)
def test_perfect_constant_and_single_predictions_have_an_interval(metric, actual, predicted):
    made = predictions(np.array(actual, float), np.array(predicted, float), fold_sizes=(len(actual),))
    low, high = METRICS[metric].interval(made)
    assert -np.inf < low <= METRICS[metric].score(made) <= high < np.inf


def test_the_rank_test_is_spearmans_and_ignores_drift_between_folds():
    random = np.random.default_rng(6)
    weak = drawn("rank", 500, random, noise=10)
    expected = stats.spearmanr(weak.actual, weak.predicted, alternative="greater").pvalue
    assert METRICS["rank"].p_value(weak, random) == pytest.approx(expected, rel=0.1)
    actual, predicted = np.repeat(np.arange(5.0), 100) + random.normal(0, 0.1, (2, 500))
    assert METRICS["rank"].p_value(predictions(actual, predicted, fold_sizes=(100,) * 5), random) > 0.05
