"""Real and generated tables whose right answer is known."""

import pytest

from subsetlab import read_table
from tables import finished


def test_churn_gives_its_drivers(shared):
    data = read_table(shared / "cases" / "churn.csv")
    selected = set(finished(data, iterations=300, folds=0).answer.selected)
    assert data.set_aside.keys() == {"customer_id", "country_code"}
    assert selected - {"monthly_fee", "annual_fee"} == {"tenure_months", "support_calls", "contract"}
    assert len(selected) == 4


def test_noise_gives_no_signal(shared):
    held_out = finished(read_table(shared / "cases" / "noise.csv"), iterations=300).answer.held_out
    assert not held_out.signal
    assert held_out.interval[0] < 0.5 < held_out.interval[1]


def test_distinct_gene_counts_are_not_ids(shared):
    assert len(read_table(shared / "sets" / "leukemia.csv.gz").features) == 7129


def test_vowels_that_differ_in_case_stay_apart(shared):
    assert len(read_table(shared / "sets" / "vowel.csv.gz").classes) == 11


@pytest.mark.parametrize(("weighted", "expected"), [(False, 0.79), (True, 0.94)])
def test_rule_weights_lift_ionosphere_past_the_paper(shared, weighted, expected):
    data = read_table(shared / "sets" / "ionosphere.csv.gz")
    run = finished(data, preset="published", iterations=300, folds=0, rule_weight=weighted)
    assert run.answer.search_score == pytest.approx(expected, abs=0.02)
