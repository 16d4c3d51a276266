"""What rules say, how many there are, and how far their figures can be trusted."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score

from subsetlab import Dataset, FuzzyRuleClassifier, InputError, read_table
from subsetlab.reporting.rules.summary import rules_caption, with_rules
from subsetlab.roles import Role
from subsetlab.rules.linguistic.conditions import InTerms, IsBlank, OneOf
from subsetlab.rules.linguistic.variables import CategoryVariable, Cut, NumberVariable
from subsetlab.runs.plan import make_plan
from subsetlab.runs.rule_learning import answer_rules, learn_rules
from subsetlab.tasks import CancellationToken, Stopped
from tables import awkward, finished, planted, weighted

FIVE = NumberVariable("x", ("a", "b", "c", "d", "e"), tuple(Cut(at, 8) for at in (10, 20, 30, 25_000)))
COUNTS = NumberVariable("x", ("low", "medium", "high"), (Cut(0.5, 0.5), Cut(3.5, 2)), whole=True)
FLAG = NumberVariable("x", ("0", "on"), (Cut(0.5, 0.5),), whole=True, two_valued=True)
KINDS = CategoryVariable("R AND D", ("", "this or that", "x"))


def learn(frame, balanced=False, **settings):
    dataset = Dataset(frame, "class")
    return dataset, answer_rules(
        dataset, make_plan(overrides=settings), weighted(dataset.sample, balanced), CancellationToken()
    )


def uniform(rows, seed):
    return pd.DataFrame(np.random.default_rng(seed).uniform(0, 100, (rows, 6)), columns=list("abcdef"))


def texts(rules):
    return [rules.text(rule) for rule in rules.rules]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (InTerms(FIVE, 0, 0, 0), "x is a (under about 10)"),
        (InTerms(FIVE, 1, 2, 0), "x is b or c (about 10 to 30)"),
        (InTerms(FIVE, 2, 4, 0), "x is c or higher (over about 20)"),
        (InTerms(FIVE, 0, 2, 0), "x is c or lower (under about 30)"),
        (InTerms(FIVE, 0, 3, 0), "x is not e (under about 25,000)"),
        (InTerms(FIVE, 1, 3, 0), "x is b to d (about 10 to 25,000)"),
        (InTerms(COUNTS, 0, 0, 0), "x is low (under 1)"),
        (InTerms(COUNTS, 1, 1, 0), "x is medium (about 1 to 3)"),
        (InTerms(COUNTS, 2, 2, 0), "x is high (about 4 or more)"),
        (InTerms(FLAG, 0, 0, 0), "x is 0"),
        (InTerms(FLAG, 1, 1, 0), "x is on (1)"),
        (OneOf(KINDS, ("", "this or that"), 0), "“R AND D” is blank or “this or that”"),
        (IsBlank(FIVE), "x is blank"),
    ],
)
def test_conditions_in_words(condition, words):
    assert str(condition.phrase()) == words


def test_a_planted_rule_comes_back_in_its_own_words():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"tenure": random.uniform(0, 72, 900), "plan": random.choice(list("abcd"), 900)})
    frame["class"] = np.where((frame["tenure"] < 20) & frame["plan"].isin(["a", "c"]), "leaves", "stays")
    _, rules = learn(frame, rule_count=1)
    assert texts(rules) == ["IF tenure is low (under about 20) AND plan is a or c THEN class is leaves"]
    assert rules.text(rules.otherwise) == "OTHERWISE class is stays"
    assert (rules.rules[0].covers, rules.rules[0].right) == ((frame["class"] == "leaves").mean(), 1)
    assert rules.otherwise.right == 1


def test_cluster_rules_speak_in_the_users_names_and_units():
    frame = pd.DataFrame(
        {
            "fee": [10, 20, 30] * 10 + [700, 800, 900] * 10,
            "plan": ["basic"] * 27 + ["gold"] * 3 + ["basic"] * 18 + ["gold"] * 12,
            "smoker": [0] * 24 + [1] * 21 + [0] * 15,
            "class": ["stays"] * 30 + ["leaves"] * 30,
        }
    )
    _, rules = learn(frame, rule_model="clusters")
    assert texts(rules) == [
        "IF fee is high (about 800, 704 to 896) AND plan is gold (40%) AND smoker is 1 (50%) THEN class is leaves",
        "IF fee is low (about 20, 10 to 53) AND plan is basic (90%) AND smoker is 0 (80%) THEN class is stays",
    ]
    assert [(rule.covers, rule.right) for rule in rules.rules] == [(0.5, 1), (0.5, 1)]


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("frame", [planted(), awkward(300), awkward(40, 5), awkward(12, 2)], ids=range(4))
def test_every_rule_on_the_model_path_is_short_round_and_not_redundant(frame, balanced):
    dataset, learned = learn(frame, balanced)
    assert replace(learned, model_path=(), learned_count=None) in learned.model_path
    for rules in learned.model_path:
        met = [
            {
                each.variable.name: each.holds(each.variable.read(dataset.table, dataset.sample.rows))
                for each in rule.conditions
            }
            for rule in rules.rules
        ]
        for rule, own in zip(rules.rules, met, strict=True):
            assert 1 <= len(own) == len(rule.conditions) <= 3
            assert rule.strength == round(rule.strength, 1) > 0
            assert rule.covers == np.all(list(own.values()), axis=0).mean()
            assert {each.variable for each in rule.conditions} <= set(rules.variables)
        for one, other in permutations(rules.rules, 2):
            assert one.conditions != other.conditions
            assert one.label != other.label or not set(one.conditions) <= set(other.conditions)


@pytest.mark.parametrize(
    "truth", [lambda x: (x.a > 73) & (x.b < 55) | (x.c < 12), lambda x: (x.a > 50) ^ (x.b > 50)], ids=["sharp", "xor"]
)
def test_sharp_borders_and_interactions_take_few_rules(truth):
    training, test = uniform(1500, 1), uniform(1500, 2)
    model = FuzzyRuleClassifier().fit(training, truth(training))
    assert model.score(test, truth(test)) > 0.98
    assert len(model.rules_) <= 6


def test_noise_earns_few_rules():
    assert len(FuzzyRuleClassifier().fit(uniform(600, 0), np.arange(600) % 2).rules_) <= 2


@pytest.mark.parametrize("signal", [0, 0.5, 1])
def test_the_confidence_is_about_the_accuracy_on_new_rows(signal):
    def draw(rows, seed):
        random = np.random.default_rng(seed)
        X = random.normal(size=(rows, 20))
        return X, np.where(random.random(rows) < signal, X[:, 0] + X[:, 1] > 0, random.random(rows) < 0.5)

    X, y = draw(2000, 99)
    models = [FuzzyRuleClassifier().fit(*draw(300, seed)) for seed in range(8)]
    assert abs(np.mean([model.predict_proba(X).max(axis=1).mean() - model.score(X, y) for model in models])) < 0.05


def test_blanks_among_categories_do_not_outbid_the_column_that_decides():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"smell": random.choice(["foul", "none"], 4000)})
    frame["class"] = (frame["smell"] == "foul") ^ (random.random(4000) < 0.1)
    frame["root"] = np.where(frame["class"], random.choice(list("abcd"), 4000), random.choice(list("abcde"), 4000))
    frame.loc[random.random(4000) < 0.5, "root"] = None
    assert learn(frame, rule_count=1)[1].columns == ("smell",)


def test_being_blank_can_be_a_condition():
    frame = uniform(300, 0).assign(**{"class": np.arange(300) % 3 == 0})
    frame.loc[frame["class"], "a"] = np.nan
    assert texts(learn(frame)[1])[0] == "IF a is blank THEN class is True"


@pytest.mark.parametrize("balanced", [False, True])
def test_a_rare_class_gets_a_rule_and_an_honest_confidence(balanced):
    frame = uniform(6000, 0)
    frame["class"] = np.where((frame["a"] > 90) & (np.random.default_rng(1).random(6000) < 0.2), "fraud", "fine")
    dataset, rules = learn(frame, balanced)
    assert (rules.rules[0].label, rules.otherwise.label) == ("fraud", "fine")
    assert "a is " in texts(rules)[0]
    decisions = rules.predict(dataset.table, dataset.sample.rows)
    flagged = decisions.classes == rules.classes.index("fraud")
    assert flagged.any() == balanced
    right = decisions.classes == dataset.sample.labels
    for rows in (flagged, ~flagged) if balanced else (~flagged,):
        assert decisions.confidence[rows].mean() == pytest.approx(right[rows].mean(), abs=0.06)


def test_rows_outside_the_training_rows_leave_no_trace():
    frame, training = planted(), np.arange(300)
    changed = frame.copy()
    changed.loc[300:, ["height", "colour", "class"]] = [1e6, "amber", "no"]
    datasets = [Dataset(each, "class") for each in (frame, changed)]
    first, second = (
        learn_rules(each, make_plan(), weighted(each.sample.take(training), True), CancellationToken())
        for each in datasets
    )
    assert first == second


def test_with_nothing_to_learn_only_the_otherwise_is_left():
    frame = pd.DataFrame({"flat": 1.0, "class": ["a", "b", "b"] * 10})
    run = finished(Dataset(frame, "class", {"flat": Role.KEEP}))
    assert (run.rules.rules, run.rules.otherwise.label) == ((), "b")
    assert run.answer.held_out.scores["accuracy"].rules == pytest.approx(2 / 3)


def test_a_wide_table_is_narrowed_to_its_promising_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 900))).add_prefix("g")
    assert "g850" in learn(frame.assign(**{"class": frame["g850"] > 0}), rule_count=1)[1].columns


def test_learning_stops_when_asked(dataset):
    token = CancellationToken()
    token.stop()
    with pytest.raises(Stopped):
        answer_rules(dataset, make_plan(), dataset.sample, token)


def test_each_size_has_the_score_of_a_run_that_was_held_to_it(dataset):
    result = finished(dataset).answer
    for count in (1, 3, 12):
        picked = with_rules(result, result.rules.with_count(count))
        held = finished(dataset, rule_count=count).answer
        assert len(picked.rules.rules) == len(held.rules.rules) == count
        assert picked.held_out.scores["accuracy"].rules == pytest.approx(
            held.held_out.scores["accuracy"].rules, abs=0.006
        )
        assert "picked by hand" in rules_caption(picked)
    back = with_rules(picked, picked.rules.with_count(result.rules.learned_count))
    assert (back.rules, back.held_out, back.notices) == (result.rules, result.held_out, result.notices)


def test_renaming_changes_the_words_alone():
    dataset, rules = learn(planted())
    height = next(variable for variable in rules.variables if variable.name == "height")
    names = [f"size {number}" for number in range(len(height.terms))]
    renamed = rules.renamed("height", names)
    assert replace(height, terms=tuple(names)) in renamed.with_count(1).with_count(len(rules.rules)).variables
    assert any("size " in text for text in texts(renamed))
    np.testing.assert_array_equal(*(each.outputs(dataset.table, dataset.sample.rows) for each in (rules, renamed)))
    with pytest.raises(InputError, match="a name of their own"):
        rules.renamed("height", ["same"] * len(names))


def test_a_few_rules_beat_jrip_on_churn(shared):
    data = read_table(shared / "cases" / "churn.csv", "churn")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(FuzzyRuleClassifier(), data.X, data.y, cv=folds).mean() > 0.79
    assert len(FuzzyRuleClassifier().fit(data.X, data.y).rules_) <= 6


def test_the_ramp_of_a_two_valued_column_ends_at_its_values():
    random = np.random.default_rng(7)
    frame = pd.DataFrame({"rate": 5 + random.integers(0, 2, 600) / 2, "z": random.normal(size=600)})
    frame["w"] = random.normal(size=600)
    pull = (frame["rate"] > 5) * (frame["z"] > 0) + 0.5 * frame["z"] + 0.4 * frame["w"] + random.normal(0, 0.3, 600)
    rules = learn(frame.assign(**{"class": np.where(pull > 0.5, "a", "b")}))[1]
    [rate] = (each for each in rules.variables if each.name == "rate")
    assert (rate.span(0, 0), rate.span(1, 1), rate.cuts) == ("5", "5.5", (Cut(5.25, 0.25),))
