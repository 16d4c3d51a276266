"""The tests of an experiment, against SciPy, scikit-posthocs and the papers' printed figures."""

from itertools import combinations, product

import numpy as np
import pytest
import scikit_posthocs
from scipy import stats

from subsetlab.evaluation import rank_tests as statistics
from subsetlab.evaluation.rank_tests import RankTests
from subsetlab.experiments.analysis import Analysis, analyses
from subsetlab.experiments.cell import OWN_SCORE, Outcome, SearchResult
from subsetlab.experiments.design import TRAINING, Experiment
from subsetlab.experiments.results import Cell, DatasetInfo, Results
from subsetlab.experiments.variants import Variant
from subsetlab.reporting.experiment.conclusion import conclusion

#: Table 2 of Sarin (2019): cuckoo search, particle swarm, random search and memory search.
TABLE_2 = np.array([
    [0.879, 0.881, 0.883, 0.882], [0.757, 0.761, 0.751, 0.759], [0.589, 0.590, 0.586, 0.592],
    [0.518, 0.576, 0.505, 0.562], [0.828, 0.837, 0.820, 0.833], [0.478, 0.532, 0.499, 0.514],
    [0.937, 0.936, 0.925, 0.947], [0.571, 0.628, 0.630, 0.652], [0.647, 0.658, 0.677, 0.921],
    [0.401, 0.530, 0.402, 0.524],
])  # fmt: skip


@pytest.fixture(params=[(4, 3, 100), (9, 5, 6), (12, 4, 1000), (60, 7, 20)], ids=str)
def scores(request):
    """Whole numbers, with many ties where there are few levels."""
    sets, methods, levels = request.param
    return np.random.default_rng(sets).integers(0, levels, (sets, methods)) + np.arange(methods) * (levels // 6) * 1.0


def analysis_of(scores, curves=None) -> Analysis:
    """Of one repeat with these [data set, method] accuracies, NaN where it failed."""
    names = "ABCDEFGH"[: scores.shape[1]]
    variants = [Variant(name, name, "random", name, {}, None, {}) for name in names]
    infos = [DatasetInfo(f"set {number}", 10, 5, str(number)) for number in range(len(scores))]
    results = Results(Experiment((), (), repeats=1, protocol=TRAINING), infos, variants, {}, [])
    for index, score in np.ndenumerate(scores):
        spent, curve = curves[index[1]] if curves else ([1], [score])
        if not np.isnan(score):
            found = SearchResult([], 2, 0.1, 100, False, spent, curve)
            results.outcomes[Cell(*index, 0)] = Outcome({"accuracy": {OWN_SCORE: score}}, [found], 0.1)
    return analyses(results)[0]


def test_efficiency_of_the_first_papers_table():
    assert statistics.efficiency(TABLE_2).round(2).tolist() == [2.30, 7.41, 2.23, 8.74]


def test_efficiency_is_read_where_any_curve_first_peaks():
    curves = [([10, 30], [0.5, 0.9]), ([10, 20, 90], [0.5, 0.7, 0.9]), ([10, 31], [0.6, 0.8])]
    analysis = analysis_of(np.array([[0.9, 0.9, 0.8]]), curves)
    assert analysis.peak.means.tolist() == [[0.9, 0.7, 0.6]]
    assert analysis.efficiency == pytest.approx([1, 1 / 3, 0])


def test_the_whale_papers_critical_difference():
    assert round(RankTests(np.zeros((4, 6)), 0.1).bonferroni_dunn_difference, 3) == 3.077


@pytest.mark.parametrize(("methods", "alpha"), [(2, 0.05), (4, 0.1), (10, 0.01), (200, 0.001), (2, 0.2)])
def test_nemenyis_critical_difference(methods, alpha):
    quantile = stats.studentized_range.ppf(1 - alpha, methods, np.inf) / np.sqrt(2)
    expected = quantile * np.sqrt(methods * (methods + 1) / (6 * 8))
    assert RankTests(np.zeros((8, methods)), alpha).nemenyi_difference == pytest.approx(expected, rel=1e-5)


def test_friedman_and_iman_davenport(scores):
    sets, methods = scores.shape
    found, expected = RankTests(scores, 0.05).friedman, stats.friedmanchisquare(*scores.T)
    f = (sets - 1) * expected.statistic / (sets * (methods - 1) - expected.statistic)
    assert (found.chi_square, found.p_value) == pytest.approx(tuple(expected))
    assert (found.f, found.f_p_value) == pytest.approx((f, stats.f.sf(f, methods - 1, (methods - 1) * (sets - 1))))
    assert RankTests(scores, 0.05).mean_ranks == pytest.approx(stats.rankdata(-scores, axis=1).mean(axis=0))


def test_nemenyi_and_bonferroni_dunn(scores):
    assert RankTests(scores, 0.05).nemenyi == pytest.approx(
        scikit_posthocs.posthoc_nemenyi_friedman(scores).values, abs=1e-8
    )
    unadjusted = scikit_posthocs.posthoc_siegel_friedman(scores).values[0]
    assert RankTests(scores, 0.05).bonferroni_dunn == pytest.approx(np.minimum(unadjusted * (scores.shape[1] - 1), 1))


def test_wilcoxon_with_holm(scores):
    pairs = list(combinations(range(scores.shape[1]), 2))
    gaps = [scores[:, first] - scores[:, second] for first, second in pairs]
    plain = [stats.wilcoxon(each[each != 0]).pvalue for each in gaps]
    found = RankTests(scores, 0.05).wilcoxon_holm
    holm = [min(1, max(p * sum(other >= p for other in plain) for p in plain if p <= own)) for own in plain]
    assert [found[pair] for pair in pairs] == pytest.approx(holm)


@pytest.mark.lowest
@pytest.mark.parametrize(("count", "levels"), [(1, 3), (4, 2), (14, 4), (14, 1000)])
def test_wilcoxon_is_exact_with_ties_and_zeros(count, levels):
    def by_trying_every_sign(differences):
        differences = differences[differences != 0]
        ranks = stats.rankdata(np.abs(differences))
        sums = np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks
        return np.mean(np.abs(sums) >= abs(np.sign(differences) @ ranks))

    random = np.random.default_rng(count)
    rows = random.integers(-levels // 2, levels, (12, count)) * (random.random((12, count)) < 0.8) / 10
    assert statistics.wilcoxon(rows) == pytest.approx(list(map(by_trying_every_sign, rows)))


def test_wilcoxon_with_holm_as_scikit_posthocs_gives_it():
    scores = np.random.default_rng(0).normal(np.arange(4) / 2, size=(15, 4))
    assert RankTests(scores, 0.05).wilcoxon_holm == pytest.approx(
        scikit_posthocs.posthoc_wilcoxon(list(scores.T), p_adjust="holm").values
    )


def test_wins(scores):
    expected = [[sum(first > second) for second in scores.T] for first in scores.T]
    assert RankTests(scores, 0.05).wins == expected


def test_equal_methods_and_rounding_errors_are_ties():
    scores = np.array([[0.1 + 0.2, 0.3, 0.3]] * 8)
    assert RankTests(scores, 0.05).friedman.f_p_value == 1
    assert (RankTests(scores, 0.05).wilcoxon_holm == 1).all()
    assert (statistics.efficiency(scores) == 0).all()
    assert "may be chance" in conclusion(analysis_of(scores))


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([[0.9]] * 8, "only one method"),
        ([[0.9, np.nan]], "Nothing can be concluded"),
        ([[0.9, 0.5, 0.1]], "Too few data sets to tell: A ranks best over 1 data set"),
        ([[0.9, 0.5, 0.1]] * 5, "Too few data sets to tell"),
        ([[0.5, 0.9]] * 6, "B ranks best over 6 data sets, and the difference is real"),
        ([[0.5, 0.9]] * 5 + [[0.9, 0.1]], "the difference may be chance"),
        ([[0.9, 0.5, 0.1]] * 6, "really better than C, but cannot be told apart from B"),
        ([[0.9, 0.5, 0.1]] * 12, "really better than B and C (Nemenyi"),
        ([[0.9, 0.5, 0.1]] * 4 + [[0.1, 0.5, 0.9]] * 3, "the differences may be chance"),
    ],
)
def test_the_conclusion(scores, words):
    assert words in conclusion(analysis_of(np.array(scores)))


def test_methods_that_do_not_differ_are_rarely_said_to():
    random = np.random.default_rng(0)
    claims = ["really better" in conclusion(analysis_of(random.random((6, 4)))) for _ in range(300)]
    assert np.mean(claims) <= 0.06


def test_no_method_gains_from_the_sets_on_which_it_failed():
    analysis = analysis_of(np.array([[0.9, 0.8, np.nan], [0.2, np.nan, np.nan]]))
    assert analysis.summary.overall[:2].tolist() == [0.9, 0.8]
    assert (analysis.titles, analysis.sets) == (["A", "B"], 1)
