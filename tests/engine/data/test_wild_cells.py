"""Wild cells in the inputs."""

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset
from subsetlab.data.scaling import Scaling
from subsetlab.evaluation.headline import fit_predictor
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.models import MODELS
from subsetlab.runs.plan import make_plan
from subsetlab.storage.model import model_record, read_model
from subsetlab.targets.wild import WILD_INPUTS
from subsetlab.tasks import TaskRunner
from tables import finished, planted, priced, with_wild_cells


def slow_highest(values):
    """The highest value that is not wild, or infinity."""
    ordered = sorted(value for value in values if value == value)
    last = len(ordered) - 1
    others = len(ordered) - ordered.count(median := ordered[last // 2]) + 1
    count, quartile = min(max(int(0.05 * others), 3), others // 10), ordered[round(0.75 * last)]
    for value, following in zip(ordered[last - count :], ordered[last - count + 1 :], strict=False):
        length = (value - median) / (quartile - median) if quartile > median else np.inf
        if following - value > min(max(length, 3), 200) * (value - ordered[count]):
            return value
    return np.inf


def scaled(columns):
    frame = pd.DataFrame(np.transpose(columns)).add_prefix("x")
    sample = Dataset(frame.assign(y=frame.index % 2), "y", keep_target_copies=True).sample
    return Scaling(sample).apply(sample).values


@pytest.mark.parametrize("rows", [12, 70, 500])
def test_scaling_pulls_in_the_cells_that_a_slow_rule_finds(rows):
    random = np.random.default_rng(rows)
    columns = random.normal(size=(200, rows)) ** random.integers(1, 4, (200, 1))
    for column in columns:
        count = random.integers(0, 3 + rows // 15)
        column *= (random.random(rows) < 0.15) * np.sign(column) if random.random() < 0.3 else 1
        column[:count] = 10 ** random.uniform(0, 6) * random.uniform(1, 3, count)
        column[rows - random.integers(0, 3) :] = np.nan
    columns = columns[np.nanstd(columns, axis=1) > 0]
    expected = np.array([slow_highest(column) for column in columns])
    assert 20 < np.isfinite(expected).sum() < 180
    limits = WILD_INPUTS.limits(np.sort(columns))
    np.testing.assert_array_equal(limits[:, 1], expected)
    plain = (columns - np.nanmean(columns, axis=1, keepdims=True)) / np.nanstd(columns, axis=1, keepdims=True)
    changed = ~np.isclose(scaled(columns), plain, atol=1e-4, equal_nan=True).all(axis=1)
    np.testing.assert_array_equal(changed, np.isfinite(limits).any(axis=1))


@pytest.mark.parametrize("rows", [100, 2000])
def test_sparse_counts_and_long_tails_are_not_wild(rows):
    random, shape = np.random.default_rng(0), (50, rows)
    columns = [
        random.lognormal(0, 1.5, shape),
        random.exponential(size=shape),
        random.poisson(0.02, shape),
        random.negative_binomial(0.1, 0.05, shape),
        random.lognormal(3, 1, shape) * (random.random(shape) < 0.1),
    ]
    assert np.isinf(WILD_INPUTS.limits(np.sort(np.vstack(columns)))).all()


def test_the_cells_are_named_briefly():
    frame = planted()
    assert Dataset(frame, "class").notices == []
    frame.loc[16, "height"] = 9999999
    assert Dataset(frame, "class").notices == [
        "1 cell lies far from the rest of its column: 9999999 in row 17 of 'height'. "
        "Such cells are pulled in to the edge of the others."
    ]
    frame.loc[[3, 4, 5, 6], "weight"] = [-1e4, -1e12, 1e5, 1e4]
    (notice,) = Dataset(frame, "class").notices
    assert "17 of 'height', -1000000000000 in row 5 of 'weight', 100000 in row 6 of 'weight' and 2 more." in notice


def test_a_stored_model_prepares_wild_cells_as_training_did():
    dataset = Dataset(with_wild_cells(priced()), "price")
    training, rows = dataset.sample.take(np.arange(2, 400)), dataset.sample.rows
    model = read_model(model_record(fit_predictor(dataset, training, make_plan().settings, TaskRunner())))
    read = np.array([column.read(dataset.table, rows) for column in model.columns], np.float32)
    np.testing.assert_array_equal(read, Scaling(training).apply(dataset.sample).values)
    assert np.abs(read).max() < 30


@pytest.mark.parametrize("rule_model", ["linguistic", "clusters"])
@pytest.mark.parametrize("make", [planted, priced])
def test_every_judge_and_the_rules_score_as_on_the_clean_table(make, rule_model):
    def scores(frame):
        dataset = Dataset(frame, frame.columns[-1])
        result = finished(dataset, "fisher", size=3, folds=2, rule_model=rule_model, model="linear").answer
        own = result.held_out.scores[result.metric.id]
        fold = choose_splitter(dataset).outer_folds(dataset, make_plan().settings)[0]
        judged = [result.metric.score(fold.predict(MODELS[key], TaskRunner())) for key in ("knn", "svm", "bayes")]
        return [own.subset, own.rules, *judged]

    clean = make(600, noise=1)
    np.testing.assert_allclose(scores(with_wild_cells(clean)), scores(clean), atol=0.06)
