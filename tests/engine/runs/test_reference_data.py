"""Real and generated tables whose right answer is known."""

import json

import pytest

from subsetlab import InputError, read_table
from subsetlab.data.checks.resolution import NO_TARGET
from tables import finished


def test_churn_gives_its_drivers(shared):
    data = read_table(shared / "cases" / "churn.csv")
    selected = set(finished(data, "auto", folds=0).answer.selected)
    assert data.set_aside.keys() == {"customer_id", "country_code"}
    assert selected - {"monthly_fee", "annual_fee"} == {"tenure_months", "support_calls", "contract"}
    assert len(selected) == 4


def test_noise_gives_no_signal(shared):
    held_out = finished(read_table(shared / "cases" / "noise.csv"), iterations=300).answer.held_out
    assert not held_out.signal
    assert held_out.scores["accuracy"].interval[0] < 0.5 < held_out.scores["accuracy"].interval[1]


def test_distinct_gene_counts_are_not_ids(shared):
    assert len(read_table(shared / "sets" / "leukemia.csv.gz").features) == 7129


def test_vowels_that_differ_in_case_stay_apart(shared):
    assert len(read_table(shared / "sets" / "vowel.csv.gz").classes) == 11


@pytest.mark.parametrize(("weighted", "expected"), [(False, 0.79), (True, 0.94)])
def test_rule_weights_lift_ionosphere_past_the_paper(shared, weighted, expected):
    data = read_table(shared / "sets" / "ionosphere.csv.gz")
    run = finished(data, preset="published", iterations=300, folds=0, rule_weight=weighted)
    assert run.answer.search_score == pytest.approx(expected, abs=0.02)


def test_every_format_opens_as_expected(shared):
    for name, expected in json.loads((shared / "formats" / "expected.json").read_text()).items():
        path = shared / "formats" / name
        if expected["class_counts"] is None:
            with pytest.raises(InputError, match="Choose the target"):
                read_table(path)
        data = read_table(path, None if expected["class_counts"] else NO_TARGET)
        table, ids = data.table, {data.table.names[id] if isinstance(id, int) else id for id in expected["id_columns"]}
        if path.suffix in (".gct", ".cls"):
            expected, ids = {**expected, "features": 7129}, {"Name"}
        others = [reason for column, reason in data.set_aside.items() if column not in ids]
        assert ids <= data.set_aside.keys(), name
        assert not data.target or all(reason.startswith(("constant", "a duplicate")) for reason in others), name
        found = {
            "rows": len(data.sample.rows),
            "features": len(data.features) + len(others),
            "class_counts": data.class_counts or None,
            "missing_cells": data.missing_cells,
            "target": expected["target"] and data.target,
            "target_column": None if expected["target_column"] is None else table.find(data.target),
        }
        assert found == {key: expected[key] for key in found}, name
