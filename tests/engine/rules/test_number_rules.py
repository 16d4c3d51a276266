"""Rules for a number."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, FuzzyRuleRegressor
from subsetlab.reporting.rules.summary import rules_caption, with_rules
from subsetlab.roles import Role
from subsetlab.rules.linguistic.conditions import InTerms
from subsetlab.rules.linguistic.variables import Cut, NumberVariable
from subsetlab.runs.plan import make_plan
from subsetlab.runs.rule_learning import learn_rules
from subsetlab.tasks import CancellationToken, Stopped
from tables import finished, priced


def inputs(rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"area": random.uniform(500, 2500, rows), "other": random.normal(size=rows)})
    return frame.assign(district=random.choice(list("ABCDE"), rows), pool=random.integers(0, 2, rows)), random


@pytest.fixture(scope="module")
def run():
    return finished(Dataset(priced(), "price"), rule_model="clusters", folds=2)


def test_planted_effects_are_stated_in_the_targets_units():
    X, random = inputs(1500, seed=1)
    price = 100_000 + 42_000 * (X["area"] > 1800) - 20_000 * X["district"].isin(["B", "D"])
    model = FuzzyRuleRegressor().fit(X, (price + random.normal(0, 8000, 1500)).rename("price"))
    assert [rule.text for rule in model.rules_] == [
        "IF area is high (over about 1800) THEN price is higher by 42,000",
        "IF district is B or D THEN price is lower by 20,000",
    ]
    assert model.base_ == pytest.approx(100_000, abs=1000)
    assert (model.rules_[0].covers, model.rules_[0].mean) == pytest.approx((0.35, 134_000), rel=0.1)


@pytest.mark.parametrize("seed", [0, 2])
def test_a_sharp_step_is_one_rule_with_a_round_cut(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"area": random.uniform(500, 3500, 300).round(seed // 2), "pool": random.integers(0, 2, 300)})
    y = 100 * (X["area"] > 1800) + 30 * X["pool"] + random.normal(size=(2, 300))[1] * 2
    step, _ = FuzzyRuleRegressor().fit(X, y).rules_
    assert "about 1800)" in step.text


@pytest.mark.parametrize("tail", [0, 1.5])
def test_noise_seldom_gets_a_rule(tail):
    counts = []
    for seed in range(8):
        X, random = inputs(50 * (1 + seed), seed)
        noise = random.normal(size=len(X))
        counts.append(len(FuzzyRuleRegressor().fit(X, np.exp(tail * noise) if tail else noise).rules_))
    assert sum(counts) <= 1


def test_no_rule_goes_against_its_rows_and_every_ramp_is_reached(run):
    table = run.dataset.table
    for rules in run.rules.model_path:
        assert all(rule.effect * (rule.mean - rules.mean) > 0 for rule in rules.rules)
    for variable in run.rules.model_path[-1].variables:
        for at, half_width in getattr(variable, "cuts", ()):
            values = table.values[table.find(variable.name)]
            slack = 0.03 * np.ptp(values)
            assert values.min() - slack <= at - half_width < at + half_width <= values.max() + slack


def test_a_count_is_never_predicted_below_what_was_seen():
    X, random = inputs(600)
    model = FuzzyRuleRegressor(max_rules=6).fit(X, random.poisson(np.exp(X["area"] / 500 + 2 * X["pool"] - 4)))
    rules, new = model.rule_set_, inputs(3000, seed=1)[0]
    assert model.predict(new).min() >= 0
    model.rule_set_ = replace(rules, base=replace(rules.base, effect=-1000.0))
    assert set(model.predict(new)) == {0}


@pytest.mark.parametrize("spread", [0, 1])
def test_a_thousand_categories_are_grouped_without_fitting_their_noise(spread):
    random = np.random.default_rng(0)
    codes = random.integers(0, 1000, 9000)
    X = pd.DataFrame({"zip": [f"z{code}" for code in codes]})
    y = spread * random.normal(size=1000)[codes] + random.normal(0, 0.5, 9000)
    model = FuzzyRuleRegressor().fit(X[:7000], y[:7000])
    assert model.score(X[7000:], y[7000:]) > (0.65 if spread else -0.01)
    assert bool(model.rules_) == bool(spread)
    for rule in model.rules_:
        assert f"zip is one of {len(rule.conditions[0].members)} values (z" in rule.text
        assert len(rule.text) < 100


@pytest.mark.parametrize("categories", [31, 33, 34])
def test_just_over_thirty_even_categories(categories):
    codes = np.arange(20 * categories) % categories
    X, y = pd.DataFrame({"site": [f"s{code}" for code in codes]}), 5.0 * (codes < 4) + np.sin(np.arange(len(codes)))
    assert FuzzyRuleRegressor().fit(X, y).score(X, y) > 0.75


def test_blanks_can_have_a_rule_and_a_wild_value_changes_little():
    X, random = inputs(500)
    X.loc[:99, "other"] = np.nan
    y = 50 + 10 * X["other"].isna() + random.normal(size=500)
    y[300] = 1e9
    model = FuzzyRuleRegressor().fit(X, y.to_numpy())
    assert [rule.text.partition(" by ")[0] for rule in model.rules_] == ["IF other is blank THEN y is higher"]
    assert model.rules_[0].effect == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e90, 0), (-1, 1e9)])
def test_the_targets_units_do_not_matter(scale, offset):
    X, random = inputs(300)
    y = X["area"] / 500 + 2 * X["pool"] + random.normal(0, 0.3, 300)
    plain = FuzzyRuleRegressor().fit(X, y).predict(X)
    scaled = FuzzyRuleRegressor().fit(X, scale * y + offset).predict(X)
    np.testing.assert_allclose((scaled - offset) / scale, plain, atol=0.1)


def test_a_run_scores_each_size_and_has_short_rules_in_place_of_clusters(run):
    result = run.answer
    assert any("Cluster rules describe classes" in notice for notice in result.notices)
    scores, one = result.held_out.scores, with_rules(result, run.rules.with_count(1))
    assert f"(R² {scores['r2'].rules:.1%})" in rules_caption(result)
    assert 0 < one.held_out.scores["r2"].rules < scores["r2"].rules - 0.05
    assert "picked by hand" in rules_caption(one)


def test_new_names_for_terms_change_no_prediction(run):
    names = [f"size {index}" for index in range(len(run.rules.terms("height")))]
    renamed, table, rows = run.rules.renamed("height", names), run.dataset.table, run.dataset.sample.rows
    assert any("size " in renamed.text(rule) for rule in renamed.rules)
    np.testing.assert_array_equal(renamed.outputs(table, rows), run.rules.outputs(table, rows))


def test_learning_obeys_stop(run):
    token = CancellationToken()
    token.stop()
    with pytest.raises(Stopped):
        learn_rules(run.dataset, make_plan(), run.dataset.sample, token)


@pytest.mark.parametrize(
    ("whole", "cuts", "terms", "core"),
    [
        (False, [(0.2, 0.1)], (1, 1), "from 0.3"),
        (False, [(2, 2)], (0, 0), "up to 0"),
        (True, [(2.5, 1), (9.5, 2)], (1, 1), "from 4 to 7"),
        (True, [(2.5, 0.5)], (1, 1), ""),
        (False, [(2, 3), (4, 3)], (1, 1), ""),
    ],
)
def test_where_a_term_holds_in_full(whole, cuts, terms, core):
    variable = NumberVariable("x", tuple("abc"[: len(cuts) + 1]), tuple(Cut(*cut) for cut in cuts), whole)
    assert variable.core(*terms) == core
    numbers = [float(word) for word in core.split() if word[0].isdigit()]
    np.testing.assert_allclose(InTerms(variable, *terms, 0).degrees(np.array(numbers)), 1)


def test_codes_are_listed_in_the_order_of_their_numbers():
    random = np.random.default_rng(0)
    shop = random.integers(1, 41, 1200)
    y = 10 * np.isin(shop, [2, 9, 10, 21, 33]) + random.normal(size=1200)
    dataset = Dataset(pd.DataFrame({"shop_code": shop, "y": y}), "y", {"shop_code": Role.INPUT})
    rules = learn_rules(dataset, make_plan(), dataset.sample, CancellationToken())
    assert rules.text(rules.rules[0]).startswith("IF shop_code is 2 or 9 or 10 or 21 or 33 THEN")
