"""The frozen command line does all that the library does."""

import json

import pandas as pd
import pytest
from test_formats import FORMATS, written

from subsetlab import __version__
from subsetlab.cli import main
from subsetlab.methods import METHODS
from subsetlab.reporting.experiment.exports import EXPORTS as EXPERIMENT_EXPORTS
from subsetlab.reporting.run.exports import EXPORTS
from subsetlab.scoring import SCORERS
from subsetlab_resources import EXAMPLES
from tables import planted

LOANS = EXAMPLES[0].path


def test_it_knows_its_version(installed):
    assert installed.command("--version").stdout.strip() == f"SubsetLab {__version__}"


def test_the_main_job_gives_what_the_library_gives_and_compiles_once(installed, tmp_path, capsys):
    out = tmp_path / "итог 1"
    frozen = json.loads(installed.command("select", LOANS, "--out", out, "--json").stdout)
    assert main(["select", str(LOANS), "--json"]) == 0
    expected = json.loads(capsys.readouterr().out)
    assert frozen["signal"] and all(frozen[key] == expected[key] for key in ("selected", "held_out", "rules"))
    assert all((out / export.file_name).stat().st_size for export in EXPORTS)

    compiled = installed.compiled()
    installed.command("select", LOANS, cwd=out)
    assert compiled and installed.compiled() == compiled

    installed.command("predict", out / "rules.json", LOANS, "--out", out / "predicted.csv")
    predicted = pd.read_csv(out / "predicted.csv")
    assert (predicted["prediction"] == predicted["outcome"]).mean() > frozen["held_out"]["majority"]


def compared(installed, folder, datasets, methods):
    """One experiment reaches many methods or readers for the price of one launch."""
    listed = f"datasets = {json.dumps([str(path) for path in datasets])}\nmethods = [{', '.join(methods)}]"
    (folder / "all.toml").write_text(f"{listed}\nrepeats = 1\nfolds = 2\nmax_evaluations = 60\nseed = 0\n", "utf-8")
    installed.command("compare", folder / "all.toml", "--out", folder / "out")
    assert all((folder / "out" / each.file_name).stat().st_size for each in EXPERIMENT_EXPORTS)
    results = pd.read_csv(folder / "out" / "results.csv")
    assert len(results) == len(datasets) * len(methods) and results["accuracy"].notna().all()


def test_every_method_and_scorer_runs(installed, tmp_path):
    planted(60, noise=2).to_csv(tmp_path / "t.csv", index=False)
    scorers = [f'{{ id = "random", label = "{name}", settings = {{ scorer = "{name}" }} }}' for name in SCORERS]
    sobol = '{ id = "memory-search", label = "sobol", settings = { start = "sobol" } }'  # reads a data file of SciPy's
    compared(installed, tmp_path, [tmp_path / "t.csv"], [*map(json.dumps, METHODS), *scorers, sobol])


def test_every_format_opens(installed, tmp_path):
    frame, paths = planted(60, noise=2), []
    for number, name in enumerate(FORMATS):
        (folder := tmp_path / f"{number}").mkdir()
        written(name, frame, folder)
        paths.append(folder / name)
    for packing in ("gz", "bz2", "xz"):
        paths.append(tmp_path / f"packed-{packing}.csv.{packing}")
        frame.to_csv(paths[-1], index=False)
    compared(installed, tmp_path, paths, ['"fisher"'])


def test_an_old_encoding_is_recognised(installed, tmp_path):
    names = ["возраст клиента", "средний доход за месяц", "результат проверки"]
    rows = [[20 + row % 7, row * 37 % 11, ("выдать кредит", "отказать клиенту")[row % 2]] for row in range(40)]
    pd.DataFrame(rows, columns=names).to_csv(tmp_path / "таблица.csv", index=False, encoding="cp1251")
    assert json.loads(installed.command("inspect", tmp_path / "таблица.csv", "--json").stdout)["target"] == names[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["select", "absent.csv"], "absent.csv"),
        (["compare", "e.toml", "--out", "o", "--scheduler", "local"], "cluster"),
    ],
)
def test_what_it_cannot_do_gets_a_message(installed, tmp_path, arguments, cause):
    (tmp_path / "e.toml").write_text('datasets = ["example:wine"]\nmethods = ["fisher"]\nrepeats = 1\nseed = 0\n')
    message = installed.command(*arguments, cwd=tmp_path, code=2).stderr
    assert cause in message and "Traceback" not in message
