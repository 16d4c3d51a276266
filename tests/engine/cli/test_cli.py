import json
import subprocess
import sys

import pytest

from paths import ROOT
from subsetlab import FeatureSelector, read_table
from subsetlab.cli import main
from tables import DRIVERS


@pytest.fixture
def ask(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_methods(ask, capsys):
    assert {"id": "memory-search", "name": "Memory search"}.items() <= ask("methods")["methods"][1].items()
    assert main(["methods", "memory-search"]) == 0
    assert "population=20" in capsys.readouterr().out


def test_inspect(ask, csv_file):
    found = ask("inspect", csv_file, "--exclude", "shop")
    assert (found["rows"], found["target"], found["missing_cells"]) == (400, "class", 0)
    assert (len(found["features"]), sum(found["class_counts"].values())) == (10, 400)
    assert found["set_aside"] == {"shop": "excluded"}
    assert found["notices"] == ["The target was guessed to be 'class'."]


def test_select_keeps_its_promises(ask, csv_file, tmp_path):
    found = ask("select", csv_file, "--keep", "shop", "--max-features", 4, "--folds", 3, "--out", tmp_path / "out")
    assert set(found["selected"]) == DRIVERS | {"shop"} <= found["stability"].keys()
    assert found["held_out"].keys() >= {"accuracy", "balanced_accuracy", "interval", "all_features", "majority"}
    assert (found["signal"], len(found["held_out"]["folds"]), found["format_version"]) == (True, 3, 2)
    assert all(rule["text"].startswith("IF ") for rule in found["rules"])
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written >= {"subset.csv", "reduced.csv", "rules.txt", "rules.json", "run.json"}


def test_the_command_and_the_estimator_agree(ask, csv_file):
    arguments = "--method memory-search --preset published --set iterations=3 --seed 9 --folds 0"
    found = ask("select", csv_file, *arguments.split())
    data = read_table(csv_file)
    selector = FeatureSelector("memory-search", {"iterations": 3}, preset="published", random_state=9).fit(
        data.X, data.y
    )
    assert (found["selected"], found["search_score"]) == (
        list(selector.get_feature_names_out()),
        selector.search_score_,
    )
    assert found["held_out"] is found["signal"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--target clas", "no column 'clas'"),
        ("--keep nope", "no column 'nope'"),
        ("--method memory", "no method 'memory'"),
        ("--preset best", "no preset 'best'"),
        ("--method genetic --set populaton=3", "Did you mean 'population'"),
        ("--set population=3", "no setting 'population'. It belongs to 'memory-search'"),
        ("--preset published", "It belongs to 'memory-search'"),
        ("--method genetic --set population=0", "'population' must be a whole number from 1 to 1,000, not '0'"),
        ("--set size_penalty=nan", "'size_penalty' must be"),
        ("--set scorer=magic", "one of fuzzy, knn, linear"),
        ("--set rule_weight=perhaps", "true or false"),
        ("--set class_clusters=maybe=2", "no class 'maybe'"),
        ("--set population", "KEY=VALUE"),
        ("--folds 1", "'folds' must be at least 2"),
        ("--seed -1", "'seed'"),
        ("--threads 0", "threads must be at least 1"),
        ("--colour red", "--colour"),
    ],
)
def test_bad_input_exits_with_one_message(csv_file, capsys, arguments, message):
    assert main(["select", str(csv_file), *arguments.split(), "--json"]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_inspecting_a_table_does_not_wait_for_scipy(csv_file):
    command = [sys.executable, "-X", "importtime", ROOT / "main.py", "inspect", csv_file]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert ("pandas" in imports, "scipy.special" in imports) == (True, False)


def test_the_entry_point_runs_commands_without_qt(csv_file):
    command = [sys.executable, "-X", "importtime", ROOT / "main.py", "select", csv_file]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "THEN class is yes" in done.stdout
    assert "PySide6" not in done.stderr
    missing = subprocess.run([*command[:-1], "missing.csv"], capture_output=True, text=True, check=False)
    assert missing.returncode == 2
    assert "Cannot read missing.csv" in missing.stderr
