"""The answer holds only columns that the folds chose, and all else in the result belongs to that answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset
from subsetlab.methods.base import OwnRating
from subsetlab.roles import Role
from subsetlab.runs.confirmation import confirm
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run, State
from subsetlab.runs.search import Search
from subsetlab.runs.validation import Validation
from subsetlab.tasks import TaskRunner
from tables import finished, planted

ROWS = 120


@pytest.fixture(scope="module")
def table():
    return Dataset(planted(ROWS, noise=3), "class")


def scripted(dataset, answer, in_folds, test=None, **settings):
    """A run of `auto` whose search chooses `answer` on all rows, and `in_folds` on fewer."""
    plan = make_plan("auto", overrides={"folds": 2, "model": "linear", "evidence": False} | settings)

    def search(problem):
        mask = np.isin(dataset.features, answer if problem.data.row_count == ROWS else in_folds)
        yield problem.own_step("choose", mask | problem.objective.required, OwnRating(1.0, 9.0), 1.0 * mask, 1.0)

    return Run(dataset, replace(plan, method=replace(plan.method, search=search)), threads=1, test=test)


def test_everything_in_the_result_is_of_the_confirmed_subset(table):
    run = scripted(table, ["height", "noise_0"], ["height", "colour"], evidence=True)
    result = run.execute()
    assert result.selected == tuple(result.history.subset(-1)) == tuple(result.stand_ins) == ("height",)
    assert list(result.model.inputs) == list(result.rules.columns) == result.ranked == ["height"]
    own_score = Search(table, run.plan).score_of(np.array([table.features.index("height")]), TaskRunner())
    assert result.search_score == result.history.scores[-1] == own_score
    assert [(chart.chosen, chart.values) for chart in result.history.charts] == [(1, (1, 2))]
    assert "Dropped 'noise_0' from the answer: no fold chose it or a stand-in for it." in result.notices
    unchanged = scripted(table, ["height"], ["height", "colour"]).execute()
    assert result.held_out.scores == unchanged.held_out.scores
    assert not any("Dropped" in notice for notice in unchanged.notices)


def test_a_test_file_tests_the_confirmed_subset(table):
    test = Dataset(planted(60, noise=3, seed=1), "class").table
    result, direct = (scripted(table, each, ["height"], test).execute() for each in (["height", "noise_0"], ["height"]))
    assert [fold.selected for fold in result.held_out.folds] == [("height",)]
    assert result.held_out.scores == direct.held_out.scores


def test_a_must_keep_column_stays():
    dataset = Dataset(planted(ROWS, noise=3), "class", {"noise_1": Role.KEEP})
    assert scripted(dataset, ["noise_0"], ["height"]).execute().selected == ("noise_1",)


def test_a_stop_among_the_folds_leaves_the_provisional_answer(table, monkeypatch):
    run, search_folds = scripted(table, ["height", "noise_0"], ["height"]), Validation.search_folds
    monkeypatch.setattr(Validation, "search_folds", lambda *given: (run.token.stop(), search_folds(*given)))
    result = run.execute()
    assert (run.state, result.selected, result.held_out) == (State.STOPPED, ("noise_0", "height"), None)
    assert result.rules is not None


def test_any_of_many_stand_ins_confirms_a_column():
    random = np.random.default_rng(0)
    copies = random.normal(size=(200, 1)) + random.normal(size=(200, 10)) * np.linspace(0.01, 0.3, 10)
    frame = pd.DataFrame(copies).add_prefix("x").assign(other=random.normal(size=200), y=np.arange(200) % 2)
    assert confirm(Dataset(frame, "y"), ["x0", "other"], [["x9"]], TaskRunner()).selected == ("x0",)


def test_with_nothing_left_the_answer_is_the_folds_most_chosen_column(table):
    confirmed = confirm(table, ["noise_0"], [["colour"], ["noise_1", "height"], ["height"]], TaskRunner())
    assert confirmed.selected == ("height",)
    assert "The answer is 'height'" in confirmed.notices[0]


def test_the_folds_may_choose_a_column_that_screening_left_out(table):
    search = Search(table, make_plan("auto", overrides={"screen": 1}))
    search.run(TaskRunner())
    assert "noise_0" not in search.history.columns
    search.settle_on(np.array([table.features.index("noise_0")]), TaskRunner())
    assert search.history.subset(-1) == [table.features[index] for index in search.selected] == ["noise_0"]


def test_on_noise_auto_names_only_columns_that_a_fold_chose():
    dropped = 0
    for seed in range(4):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 100))).add_prefix("x")
        result = finished(frame.assign(**{"class": np.arange(60) % 2}), "auto", folds=2, model="linear").answer
        assert all(result.stability[name] for name in result.selected)
        dropped += result.history.phases[-1] == "confirm"
    assert dropped
