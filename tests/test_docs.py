"""The docs describe the product as it is."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from subsetlab.cli import main

ROOT = Path(__file__).parents[1]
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
