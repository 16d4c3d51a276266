"""How far a result can be trusted: judges, class scores, the size curve, stand-ins, and other test rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from subsetlab import Dataset, InputError
from subsetlab.data.opening import open_table
from subsetlab.data.options import Options
from subsetlab.data.table import Table
from subsetlab.evaluation.class_scores import Confusion, Roc
from subsetlab.evaluation.profiles import distribution
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.evaluation.splitters.separate_file import open_test_file
from subsetlab.models import MODELS
from subsetlab.reporting.run.records import result_record, run_record
from subsetlab.reporting.run.summary import explanation, headline
from subsetlab.reporting.run.validation import evidence_samples
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from subsetlab.tasks import CancellationToken, TaskRunner
from tables import DRIVERS, awkward, awkward_dataset, finished, planted, predictions


def outer_folds(dataset, plan):
    return choose_splitter(dataset).outer_folds(dataset, plan.settings)


@pytest.fixture(scope="module")
def examined():
    frame = planted().assign(inches=lambda frame: frame["height"] / 2.54, paint=lambda frame: frame["colour"] + "ish")
    return finished(frame, "auto", evidence=True)


@pytest.mark.parametrize(
    ("judge", "model"), [("knn", KNeighborsClassifier(5)), ("bayes", GaussianNB()), ("svm", SVC())]
)
def test_judges_agree_with_scikit_learn(judge, model):
    split = outer_folds(Dataset(planted().drop(columns=["colour", "shop"]), "class"), make_plan())[0].split(
        TaskRunner()
    )
    expected = model.fit(split.training.values.T, split.training.labels).predict(split.test.values.T)
    assert split.fit_predict(MODELS[judge]).argmax(axis=1).tolist() == expected.tolist()


@pytest.mark.parametrize("judge", MODELS)
def test_judges_take_blanks_categories_and_a_missing_class(judge):
    split = outer_folds(awkward_dataset(200, 3, 0), make_plan())[0].split(TaskRunner())
    votes = replace(split, training=split.training.take(np.flatnonzero(split.training.labels != 1))).fit_predict(
        MODELS[judge]
    )
    assert votes.sum(axis=1) == pytest.approx(1)
    assert votes[:, 1].max() < 1e-9
    assert (votes.argmax(axis=1) == split.test.labels)[split.test.labels != 1].mean() > 0.7


def test_class_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    labels, predicted = random.integers(0, 4, 300), random.integers(0, 3, 300)
    confusion = Confusion.of("abcd", predictions(labels, predicted))
    np.testing.assert_array_equal(confusion.counts, metrics.confusion_matrix(labels, predicted))
    _, rows, recall, precision, false_rate = zip(*confusion.by_class, strict=True)
    expected = metrics.precision_recall_fscore_support(labels, predicted, zero_division=0)
    assert (precision[:3], precision[3]) == (pytest.approx(expected[0][:3]), None)
    assert (recall, rows) == (pytest.approx(expected[1]), pytest.approx(expected[3]))
    assert false_rate[0] == pytest.approx((predicted[labels != 0] == 0).mean())

    rare, chance = (labels == 0).astype(int), (random.random(300) + 0.3 * (labels == 0)).round(1)
    roc = Roc.of(["no", "yes"], predictions(rare, rare, outputs=np.column_stack([-chance, chance])))
    assert (roc.positive, roc.area) == ("yes", pytest.approx(metrics.roc_auc_score(rare, chance)))
    assert Roc.of("abcd", predictions(labels, labels, outputs=np.zeros((300, 4)))) is None


def test_the_evidence_points_at_the_drivers(examined):
    result = examined.answer
    curve = {point.size: point for point in result.evidence.curve}
    assert len(result.selected) == 3
    assert curve[1].high < curve[3].low < curve[3].score < curve[3].high
    assert curve[3].score == pytest.approx(result.held_out.scores["accuracy"].subset, abs=0.03)
    assert set(result.evidence.ranking[:3]) == set(result.selected)
    assert all(
        result.evidence.losses[name] > result.evidence.loss_margins[name] > 0.01 for name in ("weight", "colour")
    )
    assert [each.model for each in result.evidence.models] == list(MODELS)
    assert all(each.subset["accuracy"] > 0.8 for each in result.evidence.models)
    assert sum(map(sum, result.held_out.confusion.counts)) == 400


def test_stand_ins_are_the_near_copies_and_nothing_else(examined):
    pairs = {frozenset([name, *dict(others)]) for name, others in examined.answer.stand_ins.items()}
    assert pairs == {frozenset(["height", "inches"]), frozenset(["colour", "paint"]), frozenset(["weight"])}


def test_stability_runs_from_chance_to_one(examined):
    held_out, random = examined.answer.held_out, np.random.default_rng(0)
    assert replace(held_out, subsets=(("a", "b"),) * 5).agreement(20) == 1
    drawn = tuple(tuple(random.choice(list("abcdefghij"), 3, replace=False)) for _ in range(300))
    assert replace(held_out, subsets=drawn).agreement(10) == pytest.approx(0, abs=0.02)
    assert replace(held_out, subsets=(("a",),)).agreement(20) is None


def test_noise_gets_no_credit_from_the_further_evidence():
    tables = (pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 300))).add_prefix("x") for seed in range(6))
    found = [finished(each.assign(**{"class": np.arange(60) % 2}), "auto", evidence=True).answer for each in tables]
    # Three standard errors: one table's score has a deviation of 0.07.
    assert np.mean([point.score for each in found for point in each.evidence.curve]) == pytest.approx(0.5, abs=0.09)
    assert np.mean([judge.subset["accuracy"] for each in found for judge in each.evidence.models]) == pytest.approx(
        0.5, abs=0.09
    )


@pytest.mark.parametrize("name", ["smooth", "kind", "tied", "large", "constant"])
def test_a_distribution_accounts_for_every_filled_cell(name):
    frame = awkward(300)
    shares = distribution(awkward_dataset(300, 3, 0), name).shares
    assert np.sum(shares, axis=1) == pytest.approx(frame[name].notna().groupby(frame["class"]).mean(), abs=0.002)


def test_a_subset_picked_by_hand_has_rules_and_no_held_out_score(dataset):
    run = finished(dataset, "auto")
    found = run.answer
    run.adopt(run.pick(["weight", "shop"], CancellationToken()))
    record = run_record(run)
    assert (record["selected"], record["picked_by_hand"]) == (("shop", "weight"), True)
    assert record["held_out"] is record["signal"] is record["evidence"] is None
    assert set(run.rules.columns) <= {"shop", "weight"}
    assert 0.55 < run.answer.search_score < found.search_score
    assert "picked by hand" in headline(dataset, run.answer)
    assert "not a held-out score" in explanation(dataset, run.answer)
    run.adopt(run.pick(found.selected, CancellationToken()))
    assert (run.answer, run.found) == (found, None)


def drifting():
    """The rule turns round every 30 days, so that random folds can learn what later rows cannot."""
    frame = planted(600)[["height", "noise_0", "class"]].assign(day=np.arange(600) // 2)
    return frame.assign(clock=frame["day"] + 0.5, **{"class": frame["day"] // 30 % 2 == 0}).sample(
        frac=1, random_state=0
    )


def test_later_rows_are_tested_on_earlier_ones_only():
    dataset = Dataset(drifting(), "class", {"day": Role.ORDER})
    folds, days = outer_folds(dataset, make_plan()), dataset.table.values[dataset.table.find("day")]
    assert all(days[fold.training.rows].max() < days[fold.test.rows].min() for fold in folds)
    assert sorted(days[np.concatenate([fold.test.rows for fold in folds])]) == sorted(days)[300:]
    later = finished(dataset, "auto").answer.held_out
    assert (later.rows_from, later.signal) == ("later rows", False)
    assert finished(drifting().drop(columns="day"), "auto").answer.held_out.scores["accuracy"].subset > 0.9


def test_later_rows_never_meet_their_group_and_say_when_they_cannot_be_tested():
    frame = drifting().assign(person=lambda frame: frame["day"] // 7)
    dataset = Dataset(frame, "class", {"day": Role.ORDER, "person": Role.GROUP})
    assert all(not set(fold.test.groups) & set(fold.training.groups) for fold in outer_folds(dataset, make_plan()))
    with pytest.raises(InputError, match="do not hold two classes"):
        finished(Dataset(frame.assign(**{"class": frame["day"] > 290}), "class", {"day": Role.ORDER}), "auto")


def tried_on(test, training=None, **settings):
    dataset = training or Dataset(planted(), "class")
    run = Run(dataset, make_plan(overrides={"evidence": False, **settings}), test=Table.from_frame(test, "new.csv"))
    run.execute()
    return run


def test_a_test_file_scores_the_answer_itself():
    fresh = planted(300, seed=1)
    run = tried_on(fresh.iloc[:, ::-1].rename(columns=str.upper).assign(extra=1), evidence=True)
    held_out = run.answer.held_out
    assert (held_out.rows_from, held_out.folds[0].rows, held_out.folds[0].selected) == (
        "test file",
        300,
        run.answer.selected,
    )
    assert held_out.scores["accuracy"].subset > 0.85
    assert run.answer.stability.items() >= dict.fromkeys(DRIVERS, 1.0).items()
    said = run.rules.predict(Table.from_frame(fresh), np.arange(300)).classes
    assert held_out.scores["accuracy"].rules == (np.array(run.dataset.classes)[said] == fresh["class"]).mean()
    turned = tried_on(fresh.replace({"class": {"yes": "no", "no": "yes"}}))
    assert (turned.answer.selected, turned.answer.held_out.scores["accuracy"].subset) == (
        run.answer.selected,
        pytest.approx(1 - held_out.scores["accuracy"].subset),
    )


def test_a_test_file_cannot_flatter():
    fresh = planted(100, seed=1)
    fresh.loc[:9, "class"], fresh.loc[10:14, "class"] = "maybe", None
    record = result_record(tried_on(pd.concat([fresh, planted()[:200]])))
    assert [(each["label"], each["recall"]) for each in record["held_out"]["by_class"]][2] == ("maybe", 0)
    assert record["held_out"]["folds"][0]["rows"] == 95
    assert sum("left out" in notice or "new class" in notice for notice in record["notices"]) == 3


def test_a_binned_target_is_cut_at_the_same_values():
    training = Dataset(planted(), "height", options=Options(cuts=(170.0,)))
    fresh = planted(200, seed=1)
    rows = [each.rows for each in tried_on(fresh, training).answer.held_out.confusion.by_class]
    assert rows == [(fresh["height"] < 170).sum(), (fresh["height"] >= 170).sum()]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (planted(), "no row left to test on: 400 have the same inputs"),
        (planted(50, seed=1).drop(columns="height"), "lacks the column 'height'"),
        (planted(50, seed=1).drop(columns="class"), "lacks the column 'class'"),
        (planted(50, seed=1).replace({"yes": "Y", "no": "N"}), "none of 'no', 'yes'"),
    ],
)
def test_an_unfit_test_file_is_refused_by_name(test, message):
    with pytest.raises(InputError, match=f"new.csv.*{message}"):
        tried_on(test)


def noise_rows(rows):
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(rows, 6))).add_prefix("x").assign(**{"class": random.integers(0, 2, rows)})


def test_copies_that_time_or_a_group_column_parts_do_not_vouch_for_each_other():
    twice = pd.concat([noise_rows(150)] * 2).assign(site=np.random.default_rng(1).integers(0, 20, 300))
    assert (
        finished(Dataset(twice, "class", {"site": Role.GROUP}), "auto").answer.held_out.scores["accuracy"].subset < 0.62
    )
    monthly = pd.concat([noise_rows(40).assign(month=month) for month in range(5)])
    with pytest.raises(InputError, match="not copies of them"):
        finished(Dataset(monthly, "class", {"month": Role.ORDER}), "auto")


def visits(seed):
    frame = noise_rows(30).assign(subject=np.arange(30)).loc[lambda frame: frame.index.repeat(8)]
    return frame.assign(x0=frame["x0"] + np.random.default_rng(seed).normal(0, 0.01, 240))


def test_a_column_called_subject_ties_its_rows():
    dataset = Dataset(visits(0), "class")
    assert (dataset.group, finished(dataset, "auto").answer.held_out.signal) == ("subject", False)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (visits(1).rename(columns={"subject": "Sub ject"}), "no row left"),
        (visits(1).drop(columns="subject"), "lacks the column 'subject'"),
        (visits(1).assign(subject=lambda frame: frame["subject"] + 50, **{"class": 1}), "needs two classes"),
    ],
)
def test_a_test_file_must_show_that_its_groups_are_new(test, message):
    with pytest.raises(InputError, match=message):
        tried_on(test, Dataset(visits(0), "class", {"subject": Role.GROUP}))


def test_a_test_file_borrows_a_decimal_mark_that_it_does_not_settle(tmp_path):
    (tmp_path / "old.tsv").write_text("size\tclass\n" + "2,719\ta\n1,5\tb\n" * 5)
    (tmp_path / "new.tsv").write_text("size\tclass\n" + "2,719\ta\n1,501\tb\n" * 5)
    assert open_test_file(tmp_path / "new.tsv", open_table(tmp_path / "old.tsv")).values[0, 0] == 2.719


def test_evidence_from_samples_of_the_rows_says_so():
    small, large = (finished(planted(rows, noise=1), "fisher", evidence=True, folds=2).answer for rows in (200, 2200))
    assert evidence_samples(small) == []
    assert "other than the headline one learned from at most 2,000 rows" in evidence_samples(large)[0]
