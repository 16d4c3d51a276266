"""The experiment file, results.json and the cell files, against folders of each version."""

import json
import shutil
from dataclasses import dataclass

import numpy as np
import pytest

from experimenting import write_experiment
from paths import FIXTURES
from subsetlab import Dataset, InputError, read_table
from subsetlab.experiments.file import load_experiment, save_experiment
from subsetlab.experiments.results import index_content, load_results, save_index
from subsetlab.experiments.sources import identify, read_source
from subsetlab.experiments.variants import expand_variants, swept_parameter
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.schemas import converter, pin_keys
from subsetlab_resources import EXAMPLES
from tables import planted

pytestmark = pytest.mark.lowest
STORED = FIXTURES / "results-v1-sweep"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "copy")


def test_what_was_stored_is_written_again_with_the_same_keys_and_values(tmp_path):
    folder = shutil.copytree(FIXTURES / "results-v2", tmp_path / "copy")
    results = load_results(folder / "results.json")
    assert [info.task for info in results.datasets] == ["number", "classes"]
    stored, again = json.loads((folder / "results.json").read_bytes()), json.loads(index_content(results, folder))
    assert again | {"subsetlab_version": stored["subsetlab_version"]} == stored
    results.copy_cells(tmp_path)
    for cell in (folder / "cells").iterdir():
        assert json.loads((tmp_path / "cells" / cell.name).read_bytes()) == json.loads(cell.read_bytes())
    save_experiment(load_experiment(folder / "experiment.toml"), folder / "again.toml")
    assert (folder / "again.toml").read_text("utf-8") == (folder / "experiment.toml").read_text("utf-8")


def test_version_1_keeps_its_cells_and_its_measures_when_it_is_written_again(folder, tmp_path):
    results = load_results(folder / "results.json")
    assert (len(results.outcomes), len(results.failures)) == (5, 1)
    results.copy_cells(tmp_path)
    for cell in (folder / "cells").iterdir():
        assert json.loads((tmp_path / "cells" / cell.name).read_bytes()) == json.loads(cell.read_bytes())
    save_index(results, tmp_path)
    again = load_results(tmp_path / "results.json")
    assert (again.experiment, again.datasets, again.variants) == (
        results.experiment,
        results.datasets,
        results.variants,
    )
    assert ExperimentReport(again).text() == ExperimentReport(results).text()
    assert not {"auc", "r2"} & ExperimentReport(again).sheets.keys()


@pytest.mark.parametrize(
    ("keys", "expected"), [({"format_version": 1}, ["classes"] * 2), ({"format_version": 2}, ["number"] * 2)]
)
def test_targets_that_version_1_took_as_classes_stay_classes(tmp_path, keys, expected):
    frame = planted(120).drop(columns="class")
    frame.assign(calls=np.repeat(range(5), [70, 30, 13, 5, 2])).to_csv(tmp_path / "counts.csv", index=False)
    frame.to_csv(tmp_path / "guessed.csv", index=False)
    experiment = load_experiment(write_experiment(tmp_path, datasets=["counts.csv", "guessed.csv"], **keys))
    save_experiment(experiment, tmp_path / "again.toml")
    assert [read_source(each).task for each in load_experiment(tmp_path / "again.toml").datasets] == expected


def test_grade_words_have_the_identity_under_which_version_1_stored_them():
    frame = planted(60).assign(**{"class": ["low", "medium", "high"] * 20})
    assert identify(Dataset(frame, "class")) == identify(Dataset(frame, "class", sorted_classes=True))


def test_a_renamed_field_keeps_its_key():
    @dataclass
    class Renamed:
        new_name: int

    with pytest.raises(AssertionError):
        pin_keys(Renamed, old_name="old_name")
    pin_keys(Renamed, new_name="old_name")
    assert converter.unstructure(Renamed(1)) == {"old_name": 1}
    assert converter.structure({"old_name": 1}, Renamed) == Renamed(1)


def test_a_setting_that_no_longer_exists_can_be_read_but_not_run(folder):
    for name in ("results.json", "experiment.toml"):
        (folder / name).write_text((folder / name).read_text("utf-8").replace("size", "retired"), "utf-8")
    results = load_results(folder / "results.json")
    assert "F (retired=2)" in ExperimentReport(results).text()
    assert swept_parameter(results.variants[0], "retired", results.experiment.protocol).spell(2) == "2"
    experiment = load_experiment(folder / "experiment.toml")
    assert experiment.methods[0].settings == {"retired": [1, 2]}
    with pytest.raises(InputError, match="no setting 'retired'"):
        expand_variants(experiment)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda index: index.pop("cells"), "'cells' is missing"),
        (lambda index: index["variants"][0].pop("series"), r"'variants\[0].series' is missing"),
        (lambda index: index["variants"][0].update(colour=1), "no key 'colour'"),
        (lambda index: index["datasets"][0].update(rows="many"), r"'datasets\[0].rows' must be a whole number"),
        (lambda index: index.update(failures=[[1]]), r"'failures\[0]' has a value that cannot be right"),
        (lambda index: index["cells"].pop(), "is damaged"),
        (lambda index: index.update(format_version=3, cells=None), "newer SubsetLab"),
    ],
)
def test_a_damaged_index_names_the_key(folder, damage, words):
    index = json.loads((folder / "results.json").read_bytes())
    damage(index)
    (folder / "results.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match=words):
        load_results(folder / "results.json")


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        ({"split_repeats": "no"}, "'split_repeats' must be true or false, not 'no'"),
        ({"bins": True}, "'bins' must be a whole number, not True"),
        ({"cuts": [1, "two"]}, "'cuts' must be a number, not 'two'"),
        ({"missing": [True]}, "'missing' must be text in quotes, not True"),
        ({"settings": 3}, "'settings' must be a table, not 3"),
        ({"exclud": "x"}, "A data set has no key 'exclud'. Did you mean 'exclude'"),
    ],
)
def test_a_wrong_value_is_refused_rather_than_converted(tmp_path, dataset, words):
    with pytest.raises(InputError, match=words):
        load_experiment(write_experiment(tmp_path, datasets=[{"path": "a.csv", **dataset}]))


@pytest.mark.parametrize(
    ("keys", "words"), [({"methods": [True]}, "with 'id', not True"), ({"seed": 10**400}, "'seed' must be a whole")]
)
def test_a_refusal_quotes_what_was_written(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        load_experiment(write_experiment(tmp_path, datasets=["a.csv"], **keys))


def test_a_tilde_that_names_no_user_is_part_of_the_name(tmp_path):
    assert load_experiment(write_experiment(tmp_path, datasets=["~churn.csv"])).sources == [tmp_path / "~churn.csv"]


def test_a_data_set_keeps_its_released_identity_so_that_stored_runs_can_be_repeated():
    wine = next(example for example in EXAMPLES if example.id == "wine")
    assert identify(read_table(wine.path)) == "712d05f0dafd46850aa626776a1a8841765cc2465701ab675cb44e2d66f0c2f6"
