"""subsetlab compare, and the files that it writes."""

import json
import re
import subprocess
import sys

import openpyxl
import pytest

from experimenting import read_rows, write_experiment
from paths import ROOT
from subsetlab.cli import main
from subsetlab.experiments.file import load_experiment
from subsetlab.experiments.variants import expand_variants
from tables import planted


def compare(path, *options):
    return main(["compare", str(path), "--out", str(path.parent / "out"), *options])


def test_the_shortest_file_gives_the_promised_results(tmp_path, capsys):
    path = write_experiment(tmp_path)
    text = 'datasets = ["a.csv", "b.csv"]\r\nmethods = ["fisher", "memory-search"]\r\nrepeats = 2\r\nseed = 1\r\n'
    path.write_text(text, encoding="utf-8-sig", newline="")
    assert compare(path, "--json") == 0
    record, rows = json.loads(capsys.readouterr().out), read_rows(tmp_path / "out" / "results.csv")
    assert list(rows[0])[:6] == ["dataset", "method", "repeat", "accuracy", "size", "seconds"]
    assert [(row["dataset"], row["method"], row["repeat"]) for row in rows] == [
        (dataset, method, repeat) for dataset in "ab" for method in ("fisher", "memory-search") for repeat in "12"
    ]
    assert all(float(row["accuracy"]) > 0.7 and 1 <= float(row["size"]) <= 11 for row in rows)
    assert [run["accuracy"] for run in record["results"]] == [float(row["accuracy"]) for row in rows]
    assert record["conclusion"].startswith("Too few data sets to tell")
    means = read_rows(tmp_path / "out" / "means.csv")
    assert float(means[0]["accuracy"]) == pytest.approx(sum(float(row["accuracy"]) for row in rows[:2]) / 2)

    assert compare(path) == 0
    assert "8 runs came from" in capsys.readouterr().err
    assert read_rows(tmp_path / "out" / "results.csv") == rows
    assert compare(path, "--fresh", "--json") == 0
    assert json.loads(capsys.readouterr().out)["resumed"] == 0


def test_names_stay_text_in_every_export(tmp_path):
    names = ["=1+1", "{=SUM(A1)}"]
    label = r"[50%_\input{x}] & $co #1"
    datasets = [{"path": path, "name": name} for path, name in zip(("a.csv", "b.csv"), names, strict=True)]
    assert (
        compare(write_experiment(tmp_path, datasets=datasets, methods=[{"id": "fisher", "label": label}, "mrmr"])) == 0
    )
    out = tmp_path / "out"
    assert read_rows(out / "results.csv")[0]["dataset"] == "'=1+1"

    book = openpyxl.load_workbook(out / "results.xlsx")
    assert not [cell for page in book for row in page.iter_rows() for cell in row if cell.data_type == "f"]
    table = list(book["accuracy"].iter_rows(min_row=3, max_row=5))
    assert [row[0].value for row in table] == ["Data set", *names]
    assert table[1][1].value == pytest.approx(100 * float(read_rows(out / "means.csv")[0]["accuracy"]))
    assert max(table[1][1:], key=lambda cell: cell.value).font.bold

    latex = (out / "tables.tex").read_text(encoding="utf-8")
    assert latex.isascii()
    assert r"{[}50\%\_\textbackslash{}input\{x\}{]} \& \$co \#1" in latex
    for columns, body in re.findall(r"\\begin\{tabular\}\{(\w+)\}(.*?)\\end\{tabular\}", latex, re.DOTALL):
        rows = [line for line in body.splitlines() if line.endswith(r"\\")]
        assert {row.count(" & ") + 1 for row in rows} == {len(columns)}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"datasets": []}, "'datasets' must list at least one"),
        ({"datasets": ["gone.csv"]}, "gone.csv"),
        ({"datasets": [3]}, "must be text"),
        ({"datasets": [{"path": "a.csv", "target": "clas"}]}, "Did you mean 'class'?"),
        ({"datasets": [{"path": "a.csv", "bins": "two"}]}, "'bins' must be a whole number"),
        ({"datasets": [{"path": "a.csv", "settings": {"screen": -1}}]}, "'screen' must be"),
        ({"datasets": ["example:wein"]}, "Did you mean 'example:wine'?"),
        ({"methods": ["fischer"]}, "Did you mean 'fisher'?"),
        ({"methods": [{"id": "fisher", "size": 3}]}, "go under 'settings'"),
        ({"methods": [{"id": "fisher", "preset": "published"}]}, "no preset"),
        ({"methods": [{"id": "fisher", "settings": {"size": [1, 0]}}]}, "'size' must be"),
        ({"methods": [{"id": "fisher", "settings": {"size": []}}]}, "lists no values"),
        ({"methods": [{"id": "fisher", "settings": {"folds": 9}}]}, "the same folds"),
        ({"settings": {"populaton": 5}}, "Did you mean 'population'?"),
        ({"settings": {"seed": 5}}, "top of the file"),
        ({"settings": {"population": list(range(1, 999))}}, "998 variants"),
        ({"settings": {"population": list(range(1, 99))}, "repeats": 1000}, "at most 100,000"),
        ({"max_evaluations": 10**8}, "cannot spend"),
        ({"repeats": 0}, "'repeats' must be"),
        ({"repeat": 3}, "Did you mean 'repeats'?"),
        ({"judges": ["svn"]}, "There is no judge 'svn'"),
        ({"format_version": 3}, "newer SubsetLab"),
        ({"settings": {"class_clusters": "nobody=2"}}, "nobody"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_experiment_gets_one_clear_message(tmp_path, capsys, keys, words):
    assert compare(write_experiment(tmp_path, **keys)) == 2
    output = capsys.readouterr()
    assert words in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)


def test_a_file_that_is_not_toml_says_where(tmp_path, capsys):
    (tmp_path / "x.toml").write_text('methods = ["fisher"]\ndatasets = ["C:\\data\\wine.csv"]')
    assert compare(tmp_path / "x.toml") == 2
    assert re.search("x.toml.*line 2.*single quotes", capsys.readouterr().err)


def test_results_never_overwrite_or_join_the_data(tmp_path, capsys):
    (tmp_path / "out").mkdir()
    planted(60).to_csv(tmp_path / "out" / "results.csv", index=False)
    before = (tmp_path / "out" / "results.csv").read_bytes()
    for datasets in (["out/results.csv"], ["out"]):
        assert compare(write_experiment(tmp_path, datasets=datasets)) == 2
        assert "Choose another" in capsys.readouterr().err
    assert (tmp_path / "out" / "results.csv").read_bytes() == before


def test_the_manuals_experiments_are_valid(tmp_path):
    manual = (ROOT / "docs" / "comparing.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "x.toml").write_text(example, encoding="utf-8")
        assert len(expand_variants(load_experiment(tmp_path / "x.toml"))) > 1


def test_the_window_starts_without_the_slow_libraries():
    program = "import sys, subsetlab_gui.app.workspace; print({'scipy.stats', 'sklearn', 'dask'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
