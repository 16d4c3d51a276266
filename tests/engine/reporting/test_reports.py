"""The report, the workbook, and the command and code that repeat a run."""

import io
import json
import shlex
from html.parser import HTMLParser

import openpyxl
import pytest

from subsetlab import Dataset, InputError, read_table
from subsetlab.cli import main
from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.evaluation.splitters.separate_file import open_test_file
from subsetlab.reporting.exports import as_json
from subsetlab.reporting.run.records import result_record
from subsetlab.reporting.run.report import report_html
from subsetlab.reporting.run.reproduce import as_command, as_python
from subsetlab.reporting.run.sections import sections
from subsetlab.reporting.workbook import workbook
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from tables import finished, planted

TALL, SHOP = "=1+1 <script>'tall\"", "-shop $(x) 商店"


def named(frame):
    return frame.rename(columns={"height": TALL, "shop": SHOP})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    for name, seed in (("old.csv", 0), ("new.csv", 1)):
        frame = named(planted(200, seed=seed)).assign(id=range(200), zone=[1, 2, 3, -99] * 50)
        frame.to_csv(folder / name, sep=";", index=False)
    options = {"separator": ";", "missing": ["-99"], "categories": ["zone"], "features_in_rows": False}
    data = read_table(folder / "old.csv", "class", keep=[SHOP], exclude=["noise_0", "noise_1"], **options)
    plan = make_plan(
        "memory-search", "published", {"iterations": 9, "seed": 4, "screen": None, "rule_model": "linguistic"}
    )
    made = Run(data, plan, test=open_test_file(folder / "new.csv", data.table))
    made.execute()
    return made


def test_the_command_repeats_the_run(run, capsys):
    assert main([*shlex.split(as_command(run))[1:], "--json"]) == 0
    assert capsys.readouterr().out == as_json(result_record(run))


def test_the_python_repeats_the_run(run):
    names = {}
    exec(as_python(run), names)
    assert as_json(names["result"]) == as_json(result_record(run))


def test_bins_and_no_target_are_repeated_too(csv_file, capsys):
    for data, method in (
        (read_table(csv_file, "height", cuts=[160, 170]), "auto"),
        (read_table(csv_file, NO_TARGET), "ant-colony"),
    ):
        run = finished(data, method, folds=0)
        assert main([*shlex.split(as_command(run))[1:], "--json"]) == 0
        assert json.loads(capsys.readouterr().out) == json.loads(as_json(result_record(run)))


def test_a_table_without_a_file_has_a_report_but_no_command():
    run = finished(Dataset(planted(), NO_TARGET), "ant-colony")
    assert run.dataset.table.checksum in report_html(run, {})
    with pytest.raises(InputError, match="did not come from a file"):
        as_command(run)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.lowest
def test_the_report_is_whole_in_one_file_and_names_stay_text(run):
    page, held_out = Page(report_html(run, {"search": b"picture"})), run.answer.held_out
    for fact in (
        TALL,
        SHOP,
        f"{held_out.scores['accuracy'].subset:.1%}",
        f"{held_out.scores['accuracy'].interval[0]:.1%}",
        "THEN class is",
        "an ID",
        "seed=4",
    ):
        assert fact in page.text
    assert run.dataset.table.checksum in page.text
    assert str(run.dataset.table.source.parent) not in page.text
    assert [attributes["src"] for tag, attributes in page.tags if "src" in attributes] == [
        "data:image/png;base64,cGljdHVyZQ=="
    ]
    assert not {"script", "link", "a"} & {tag for tag, _ in page.tags}


@pytest.mark.lowest
def test_the_workbook_keeps_figures_as_numbers_and_names_as_text(run):
    book = openpyxl.load_workbook(io.BytesIO(workbook(sections(run))))
    cells = [cell for page in book for row in page.iter_rows() for cell in row if cell.value is not None]
    assert book.sheetnames == ["Answer", "Columns", "Rules", "Validation", "Data", "Method"]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {TALL, SHOP, round(run.answer.held_out.scores["accuracy"].subset, 9)} <= {cell.value for cell in cells}
