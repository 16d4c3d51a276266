"""A folder that a command writes holds one run's export, whole."""

import json
from pathlib import Path

import pytest

from experimenting import write_experiment
from subsetlab.cli import compare, main, select
from subsetlab.experiments.store import Store
from subsetlab.runs.run import Run


class Command:
    def __init__(self, name, folder, csv_file):
        self.name, self.folder, self.out, self._csv_file = name, folder, folder / "out", csv_file
        self.editable = "rules.py" if name == "select" else "tables.tex"

    def __call__(self, *options, method="fisher"):
        if self.name == "select":
            given = [self._csv_file, "--folds", "0", *(["--method", method] if method else [])]
        else:
            given = [write_experiment(self.folder, methods=[method], repeats=2, folds=2), "--threads", "1"]
        return main([self.name, *map(str, given), "--out", str(self.out), *options])

    def files(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir() if path.is_file()}

    def drop_manifest(self):
        (manifest,) = self.out.glob(".subsetlab-*")
        manifest.unlink()


@pytest.fixture(params=["select", "compare"])
def command(request, tmp_path, csv_file):
    return Command(request.param, tmp_path, csv_file)


@pytest.fixture
def selecting(tmp_path, csv_file):
    return Command("select", tmp_path, csv_file)


def stop_midway(monkeypatch):
    """As Ctrl+C does, once there is something to report."""

    def watch(work, token, status):
        add, put = Run._add, Store.put
        with monkeypatch.context() as patch:
            patch.setattr(Run, "_add", lambda run, **found: (add(run, **found), token.stop(), token.checkpoint()))
            patch.setattr(Store, "put", lambda *given: (put(*given), token.stop(), token.checkpoint()))
            work()

    for module in (select, compare):
        monkeypatch.setattr(module, "watch", watch)


def test_a_file_that_is_open_elsewhere_leaves_the_earlier_export_whole(command, monkeypatch, capsys):
    assert command() == 0
    before, replace = command.files(), Path.replace
    locked = "subset.csv" if command.name == "select" else "means.csv"

    def move(source, destination):
        if locked in (source.name, destination.name):
            raise PermissionError(13, "Permission denied")
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", move)
    capsys.readouterr()
    assert (command(method="mrmr"), command.files()) == (2, before)
    output = capsys.readouterr()
    assert f"{locked}: Permission denied. If another program has it open" in output.err
    assert bool(output.out) or command.name == "compare"


def test_a_run_without_a_target_removes_the_earlier_rules_and_nothing_else(selecting):
    assert selecting() == 0
    for name in ("notes.txt", "report.pdf"):
        (selecting.out / name).write_text("mine")
    assert selecting("--no-target", method=None) == 0
    written = {"results.xlsx", "subset.csv", "reduced.csv", "run.json", ".subsetlab-run.json"}
    assert selecting.files().keys() == written | {"notes.txt", "report.pdf"}


def test_edited_rules_are_not_removed_without_consent(selecting, capsys):
    assert selecting() == 0
    (selecting.out / "rules.py").write_text("mine")
    before = selecting.files()
    assert (selecting("--no-target", method=None), selecting.files()) == (2, before)
    assert "would remove" in capsys.readouterr().err


def test_an_edited_file_is_not_replaced_without_consent(command, capsys):
    assert [command(), command(method="mrmr")] == [0, 0]
    with (command.out / command.editable).open("a") as file:
        file.write("# mine")
    before = command.files()
    assert (command(), command.files()) == (2, before)
    assert command.editable in capsys.readouterr().err
    assert [command("--overwrite"), command()] == [0, 0]


def test_an_edit_during_the_run_is_noticed(selecting, monkeypatch):
    assert selecting() == 0
    monkeypatch.setattr(select, "watch", lambda work, *_: (work(), (selecting.out / "rules.py").write_text("mine")))
    assert (selecting(), selecting.files()["rules.py"]) == (2, b"mine")


def test_a_stopped_run_never_replaces_a_finished_export(command, monkeypatch, capsys):
    assert command() == 0
    before = command.files()
    stop_midway(monkeypatch)
    assert (command("--overwrite", method="mrmr"), command.files()) == (130, before)
    assert "was kept" in capsys.readouterr().err


def test_a_stopped_run_is_exported_where_nothing_finished_is(command, monkeypatch):
    with monkeypatch.context() as patch:
        stop_midway(patch)
        assert command() == 130
        first = command.files()[command.editable], command.files()["results.xlsx"]
        assert command(method="mrmr") == 130
        assert (command.files()[command.editable], command.files()["results.xlsx"]) != first
    assert command() == 0


def test_an_export_without_a_manifest_needs_consent_once(command):
    assert command() == 0
    command.drop_manifest()
    before = command.files()
    assert (command(method="mrmr"), command.files()) == (2, before)
    assert [command("--overwrite", method="mrmr"), command()] == [0, 0]


def test_a_folder_whose_visible_files_were_deleted_is_as_new(command):
    assert command() == 0
    for name in command.files():
        if not name.startswith("."):
            (command.out / name).unlink()
    assert command(method="mrmr") == 0


def test_a_manifest_cannot_name_other_files(selecting, csv_file):
    assert selecting() == 0
    manifest = selecting.out / ".subsetlab-run.json"
    record = json.loads(manifest.read_text())
    (selecting.out / "copy.py").write_bytes(selecting.files()["rules.py"])
    record["files"]["copy.py"] = record["files"]["rules.py"]
    manifest.write_text(json.dumps(record))
    assert (selecting(), "copy.py" in selecting.files()) == (0, True)
