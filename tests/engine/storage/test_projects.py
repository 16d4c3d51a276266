"""The project file."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paths import FIXTURES
from subsetlab import Dataset, InputError, read_table
from subsetlab.cli import main
from subsetlab.data.checks import resolution
from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.options import Options
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.reporting.run.exports import EXPORTS
from subsetlab.reporting.run.records import result_record, run_record
from subsetlab.roles import Kind, Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from subsetlab.storage.project.archive import ChangedOnDisk, open_project, open_project_file, save_project
from subsetlab.storage.project.merging import fingerprints
from subsetlab.storage.project.record import Project
from subsetlab.storage.project.schema import VERSION
from subsetlab.tasks import CancellationToken
from tables import finished, planted


def plain(value):
    """Anything that a project holds, in a form that compares by value."""
    if is_dataclass(value):
        return type(value), [plain(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [*map(plain, value)] if isinstance(value, list | tuple) else value


def varied_project():
    """A run of each kind that stores something of its own."""
    frame = planted(80, noise=2).replace({"colour": {"red": "красный"}})
    table = Table.from_frame(frame.assign(code=["01", "02"] * 40, size=["1.50", "2.5"] * 40)).retyped(
        {"size": Kind.CATEGORY}
    )
    dataset = Dataset(table, "class", {"shop": Role.KEEP, "code": Role.IGNORE})
    test = Table.from_frame(planted(30, noise=2, seed=1).assign(size="2.5"), "new.csv")
    with_wild_height = frame.assign(height=frame["height"].mask(frame.index == 5, 17_000))
    runs = [
        finished(dataset, "auto", evidence=True, folds=2),
        finished(dataset, "ndi-forest", folds=0, radius=0.2, trees=3),
        finished(dataset, "memory-search", "published", folds=2, iterations=5),
        finished(Dataset(table, NO_TARGET), "ant-colony", iterations=5),
        finished(Dataset(table, "height", options=Options(bins=3)), "boruta", folds=0, rounds=20),
        finished(Dataset(with_wild_height, "height"), "mrmr", evidence=True, folds=2),
        Run(dataset, make_plan("fisher", overrides={"folds": 2}), test=test),
    ]
    runs[-1].execute()
    runs[-1].adopt(runs[-1].pick(["weight"], CancellationToken()))
    return Project(Recipe.of(dataset), make_plan("genetic", overrides={"population": 7}), test, tuple(runs))


@pytest.fixture(scope="module")
def project():
    return varied_project()


@pytest.fixture
def saved(project, tmp_path):
    save_project(project, tmp_path / "work.subsetlab")
    return tmp_path / "work.subsetlab"


@pytest.mark.lowest
def test_everything_comes_back(project, saved):
    again = open_project(saved)
    assert plain((again.recipe, again.test)) == plain((project.recipe, project.test))
    assert again.plan == project.plan
    assert again.runs[0].dataset.table is again.recipe.table
    for old, new in zip(project.runs, again.runs, strict=True):
        assert plain((new.result, new.found)) == plain((old.result, old.found))
        assert new.dataset.notices == old.dataset.notices
        assert (new.plan, new.state, new.seconds) == (old.plan, old.state, old.seconds)
        for export in EXPORTS:
            if export.suits(old) and not export.file_name.endswith(".xlsx"):
                read = json.loads if export.file_name.endswith(".json") else str
                assert read(export.render(new)) == read(export.render(old))


def test_a_saved_run_runs_again_to_the_same_result(saved):
    for run in open_project(saved).runs:
        again = Run(run.dataset, run.plan, test=run.test)
        again.execute()
        run.adopt(run.found or run.answer)
        assert result_record(again) == result_record(run)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
@pytest.mark.lowest
def test_every_released_version_opens_whole(version):
    project = open_project(FIXTURES / f"project-v{version}.subsetlab")
    methods = ["auto", "ndi-forest", "memory-search", "ant-colony", "boruta", *["mrmr"] * (version > 1), "fisher"]
    assert [run.plan.method.id for run in project.runs] == methods
    assert (project.recipe.roles["shop"], project.plan.settings["population"], project.test.row_count) == (
        Role.KEEP,
        7,
        30,
    )
    assert "красный" in project.recipe.table.categories[project.recipe.table.find("colour")]
    first, last = project.runs[0].answer, project.runs[-1]
    assert (len(first.held_out.folds), bool(first.rules.model_path)) == (2, True)
    assert (len(first.evidence.models), first.model is None) == ((5, True) if version == 1 else (8, False))
    assert (last.answer.picked, last.found.held_out.rows_from) == (True, "test file")
    assert all(export.render(run) for run in project.runs for export in EXPORTS if export.suits(run))


def in_keys_of(old, new):
    """A record without the keys that were added since an older one."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: in_keys_of(old[key], new[key]) for key in old}
    return [in_keys_of(*pair) for pair in zip(old, new, strict=True)] if isinstance(old, list) else new


@pytest.mark.parametrize("saved_again", [False, True])
def test_format_1_gives_the_figures_that_its_release_printed(saved_again, tmp_path):
    expected, path = json.loads((FIXTURES / "project-v1-runs.json").read_bytes()), FIXTURES / "project-v1.subsetlab"
    if saved_again:
        path = save_project(open_project(path), tmp_path / "again.subsetlab").path
    assert expected[0]["held_out"]["roc"]
    for run, figures in zip(open_project(path).runs, expected, strict=True):
        assert in_keys_of(figures, json.loads(json.dumps(result_record(run)))) == figures
    held_out = result_record(open_project(path).runs[0])["held_out"]
    assert (held_out["auc"], held_out["auc_interval"]) == (expected[0]["held_out"]["roc"]["area"], None)


def test_format_1_keeps_its_targets_as_classes_and_its_model_as_a_forest():
    project = open_project(FIXTURES / "project-v1.subsetlab")
    assert {(run.dataset.options.task, run.dataset.task) for run in project.runs} == {
        ("classes", "classes"),
        (None, "none"),
    }
    assert project.recipe.options.task == "classes"
    assert {(run.plan.settings["model"], run.answer.model) for run in project.runs} == {("forest", None)}
    assert project.plan.settings["model"] == "auto"


@pytest.mark.parametrize("index", [0, 5])
def test_a_stored_model_predicts_as_it_did(project, saved, index):
    runs = project.runs[index], open_project(saved).runs[index]
    before, after = (run.answer.model.outputs(run.dataset.table, run.dataset.sample.rows) for run in runs)
    assert np.array_equal(before, after)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
@pytest.mark.parametrize("unusable", [{}, {0: "a leak", 2: "an ID"}])
def test_a_stored_run_keeps_its_inputs_whatever_todays_checks_say(version, unusable, monkeypatch):
    path = FIXTURES / f"project-v{version}.subsetlab"
    before = [(run.dataset.features, run.dataset.roles, run.dataset.set_aside) for run in open_project(path).runs]
    monkeypatch.setattr(resolution, "find_unusable", lambda table: dict(unusable))
    assert [
        (run.dataset.features, run.dataset.roles, run.dataset.set_aside) for run in open_project(path).runs
    ] == before


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_settings_that_this_release_lacks_are_kept(version, tmp_path):
    def age(record):
        for plan in (record["plan"], record["runs"][0]["plan"]):
            plan["settings"] |= {"patience_of_old": 3, "scorer": "oracle"}
            del plan["settings"]["remember"]

    path = rewritten(Path(shutil.copy(FIXTURES / f"project-v{version}.subsetlab", tmp_path)), age)
    save_project(open_project(path), path)
    run = open_project(path).runs[0]
    assert run_record(run)["settings"].items() >= {"patience_of_old": 3, "scorer": "oracle", "folds": 2}.items()
    assert all(export.render(run) for export in EXPORTS if export.suits(run))
    assert Run(run.dataset, run.plan).execute().selected == run.answer.selected


def test_a_run_is_known_again_after_saving(project, csv_file, tmp_path):
    runs = (*project.runs, finished(read_table(csv_file), "fisher", folds=0))  # with a guessed target
    known = save_project(replace(project, runs=runs), tmp_path / "work.subsetlab").runs
    assert len(set(known)) == len(runs)
    assert fingerprints(open_project(tmp_path / "work.subsetlab").runs) == known


def test_inspect_prints_each_run_as_select_did(csv_file, tmp_path, capsys):
    assert main(["select", str(csv_file), "--json", "--folds", "2"]) == 0
    printed, path = json.loads(capsys.readouterr().out), tmp_path / "Work.SubsetLab"
    run = Run(read_table(csv_file), make_plan(overrides={"folds": 2}))
    run.execute()
    save_project(Project(None, run.plan, None, (run, run)), path)
    assert main(["inspect", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["runs"] == [printed, printed]
    assert main(["inspect", str(path)]) == 0
    assert "2. Auto on planted.csv: 3 columns" in capsys.readouterr().out


cells = st.one_of(st.none(), st.floats(), st.text(max_size=5), st.sampled_from(["yes", "Yes", "1,5", "007"]))


@given(st.dictionaries(st.text(max_size=4), st.lists(cells, min_size=5, max_size=5), min_size=1, max_size=4))
def test_any_table_comes_back(tmp_path_factory, columns):
    table, path = Table.from_frame(pd.DataFrame(columns)), tmp_path_factory.mktemp("any") / "any.subsetlab"
    save_project(Project(Recipe(table), make_plan(), None, ()), path)
    again = open_project(path).recipe.table
    assert (plain(again), again.checksum) == (plain(table), table.checksum)


def rewritten(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    record = json.loads(members["project.json"])
    change(record)
    with ZipFile(path, "w") as archive:
        for name, content in {**members, "project.json": json.dumps(record)}.items():
            archive.writestr(name, content)
    return path


def held_out_in(record, run):
    return record["runs"][run]["result"]["held_out"]


def borrow(record, array, source, destination):
    held_out_in(record, destination)["predictions"][array] = held_out_in(record, source)["predictions"][array]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(format_version=VERSION + 1), "newer SubsetLab"),
        (lambda record: record.pop("kind"), "not a SubsetLab project"),
        (lambda record: record.pop("runs"), "damaged"),
        (lambda record: record["tables"][0]["categories"]["3"].pop(), "damaged.*category"),
        (lambda record: record["tables"][0]["names"].pop(), "damaged.*shape"),
        (lambda record: record["runs"][0]["result"]["history"]["phases"].pop(), "damaged.*length"),
        (lambda record: record["datasets"][0]["resolution"]["classes"].pop(), "damaged.*does not fit"),
        (lambda record: record["runs"][0]["result"].update(colour="red"), "damaged"),
        (lambda record: record["runs"][0]["result"]["held_out"]["scores"].clear(), "damaged.*metrics"),
        (lambda record: record["runs"][0]["result"]["held_out"].update(model="oracle"), "damaged.*model"),
        (lambda record: record["runs"][0]["result"]["held_out"]["confusion"]["counts"].pop(), "damaged.*confusion"),
        (lambda record: held_out_in(record, 0).update(confusion=None), "damaged.*confusion"),
        (lambda record: held_out_in(record, 5)["predictions"]["fold_sizes"].pop(), "damaged.*predictions"),
        (lambda record: held_out_in(record, 5)["without_wild"]["scores"].pop("mae"), "damaged.*metrics"),
        (lambda record: borrow(record, "actual", 5, 0), "damaged.*prediction does not fit"),
        (lambda record: borrow(record, "outputs", 0, 5), "damaged.*predictions"),
        (lambda record: record["datasets"][0]["resolution"].update(task="number"), "damaged.*not a number"),
        (
            lambda record: record["runs"][0]["result"].update(model=record["runs"][5]["result"]["model"]),
            "other columns",
        ),
        (lambda record: record["runs"][0].update(dataset=-1), "damaged.*negative"),
        (lambda record: record["datasets"][0]["resolution"].update(target="absent"), "damaged.*target"),
        (lambda record: record["runs"][0]["plan"].update(method="magic"), "no method 'magic'"),
    ],
)
def test_a_newer_or_altered_file_gets_a_message(saved, change, message):
    with pytest.raises(InputError, match=f"work.subsetlab.*{message}"):
        open_project(rewritten(saved, change))


def test_a_mangled_file_opens_unchanged_or_gets_a_message(project, saved):
    content, random = saved.read_bytes(), np.random.default_rng(0)
    for attempt, index in enumerate(random.integers(0, len(content), 60)):
        saved.write_bytes(content[:index] + (random.bytes(3) + content[index + 3 :] if attempt % 3 else b""))
        try:
            again = open_project(saved)
        except InputError as error:
            assert "work.subsetlab" in str(error)
        else:
            assert plain([run.result for run in again.runs]) == plain([run.result for run in project.runs])


@pytest.mark.parametrize("change", ["a cell", "a setting", "no zip"])
def test_any_change_on_disk_stops_a_save(project, saved, change):
    opened, known = open_project_file(saved)
    if change == "a cell":
        opened.test.values[0, 0] += 1
        save_project(opened, saved)
    elif change == "a setting":
        rewritten(saved, lambda record: record["plan"]["settings"].update(population=8))
    else:
        saved.write_text("notes")
    with pytest.raises(ChangedOnDisk):
        save_project(project, saved, known)


def test_a_full_disk_leaves_the_saved_file_whole(project, saved, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    content = saved.read_bytes()
    monkeypatch.setattr(np.lib.format, "write_array", full)
    with pytest.raises(InputError, match="No space left"):
        save_project(project, saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (content, [saved])


SAVE_FOR_EVER = """
import sys, pathlib
from subsetlab.storage.project.archive import open_project, save_project
path = pathlib.Path(sys.argv[1])
project = open_project(path)
while True:
    save_project(project, path)
    print(flush=True)
"""


def test_a_kill_during_a_save_leaves_a_whole_file(saved):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [sys.executable, "-c", SAVE_FOR_EVER, saved], stdout=subprocess.PIPE, env=environment
    ) as child:
        assert child.stdout.readline()
        while not list(saved.parent.glob(".*.part")):
            time.sleep(0.001)
        child.kill()
    assert len(open_project(saved).runs) == 7
