"""The docs describe the product as it is."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest

from paths import ROOT
from subsetlab.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LOANS = ROOT / "resources" / "subsetlab_resources" / "examples" / "loans.csv"


def test_the_settings_page_is_current():
    expected = runpy.run_path(str(ROOT / "build" / "make_docs.py"))["settings_page"]()
    assert (ROOT / "docs" / "settings.md").read_text(encoding="utf-8") == expected, "run build/make_docs.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", ["README.md", "docs/command-line-and-python.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "loans.csv").write_bytes(LOANS.read_bytes())
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text(encoding="utf-8")
    commands = re.findall(r"^subsetlab (.*loans\.csv.*)", text, re.MULTILINE)
    assert commands
    assert [main(shlex.split(command)) for command in commands] == [0] * len(commands)
    names = {}
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], names)
    assert "credit_score" in names["reduced"].columns


def test_a_metric_and_a_model_are_added_as_the_architecture_page_shows(tmp_path):
    engine = shutil.copytree(ROOT / "engine" / "subsetlab", tmp_path / "subsetlab")
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    for name, code, line in re.findall(r"```python\n# (\S+)\n(.*?)```\s+Its line in .*?`([^`]*,)`", page, re.DOTALL):
        (engine / name).write_text(code)
        registry = (engine / name).with_name("__init__.py")
        text = re.sub(r"^(    \)\n\}|\})$", rf"{line}\n\1", registry.read_text(), count=1, flags=re.MULTILINE)
        registry.write_text(text.replace("\nfrom ", f"\nfrom . import {(engine / name).stem}\nfrom ", 1))
    command = "import sys; from subsetlab.cli import main; sys.exit(main(sys.argv[1:]))"
    arguments = shlex.split("--target credit_score --bins 5 --folds 2 --set metric=adjacent --json --out results")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    result = json.loads(
        subprocess.check_output(
            [sys.executable, "-c", command, "select", LOANS, *arguments], cwd=tmp_path, env=environment
        )
    )
    held_out, (low, high) = result["held_out"], result["held_out"]["adjacent_interval"]
    assert result["metric"] == "adjacent"
    assert held_out["accuracy"] < low < held_out["adjacent_accuracy"] < high
    assert {each["judge"]: each["adjacent_accuracy"] for each in result["evidence"]["judges"]}["centroid"] > 0.4
