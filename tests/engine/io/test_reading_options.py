"""Overriding the guesses, changing types, and the paths that only large files take."""

import json

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, InputError, read_table
from subsetlab.cli import main
from subsetlab.data.opening import Pasted, open_table
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.io import columns, parallel
from subsetlab.io.readers import body
from subsetlab.roles import Kind
from subsetlab.tasks import Stopped
from tables import planted

FRAME = planted(60, noise=2)


def saved(folder, frame, **options):
    frame.to_csv(folder / "t.csv", **{"index": False, **options})
    return folder / "t.csv"


def test_every_guess_can_be_overridden_in_python_and_on_the_command_line(tmp_path, capsys):
    rows = "".join(
        f"{row + 1}.250~{['-999', 'λ', 'ξ'][row % 3]}~{-999 if row < 2 else row * 7}~{'ab'[row % 2]}\n"
        for row in range(12)
    )
    (tmp_path / "t.txt").write_bytes(f"a~b~c~d\n\n1~2~3~4\n{rows}".encode("cp1253"))
    data = read_table(tmp_path / "t.txt", header_row=3, separator="~", decimal=",", encoding="cp1253", missing=[-999])
    assert (data.features, data.X["1"][0], set(data.X["2"].dropna()), data.missing_cells) == (
        ("1", "2", "3"),
        1250,
        {"λ", "ξ"},
        6,
    )
    assert (data.table.origin.asked.features_in_rows, data.table.origin.options.features_in_rows) == (None, False)
    flags = ["--header-row", "3", "--separator", "~", "--decimal", ",", "--encoding", "cp1253", "--missing", "-999"]
    assert main(["inspect", str(tmp_path / "t.txt"), "--json", *flags]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["features"], record["missing_cells"], record["reading"]["separator"]) == (["1", "2", "3"], 6, "~")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"separator": "ab"}, "separator must be"),
        ({"encoding": "klingon"}, "no encoding 'klingon'"),
        ({"header_row": 900}, "nothing in row 900"),
        ({"numbers": ["colour"]}, "'colour' holds no numbers"),
        ({"numbers": "height", "exact": "height"}, "two types"),
    ],
)
def test_unusable_options_are_explained(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(tmp_path, FRAME), **options)


def test_a_table_without_a_likely_target_is_shown_with_a_request_for_the_target(tmp_path, capsys):
    series = FRAME[["height", "weight"]].set_axis(["x1", "x2"], axis=1)
    assert main(["inspect", str(saved(tmp_path, series)), "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["target"], record["features"]) == (None, ["x1", "x2"])
    assert "Choose the target" in record["notices"][0]


def test_only_a_file_that_does_not_settle_a_guess_has_doubts():
    assert open_table(Pasted("a;b\n1.234;x\n2,5;y\n")).origin.doubts == ()
    assert "'1.234' was read as thousands" in open_table(Pasted("a;b\n1.234;x\n2;y\n")).origin.doubts[0]


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_comma_in_dollars_marks_thousands(separator):
    table = open_table(Pasted('a|b\n"$69,500"|x\n"$1,200"|y\n'.replace("|", separator)))
    assert (table.values[0].tolist(), table.origin.doubts) == ([69_500, 1200], ())


@pytest.mark.parametrize("slip", ["Yes", "yes.", "ｙｅｓ", "YES."])
def test_a_slip_in_a_label_is_merged_until_that_is_undone(tmp_path, slip):
    labels = [slip, *["yes", "no"] * 29, "no"]
    data = read_table(saved(tmp_path, FRAME.assign(**{"class": labels})))
    assert data.class_counts == {"no": 30, "yes": 30}
    apart = Recipe.of(data).changed(data.resolution.findings[0].changes[0]).build()
    assert apart.y.tolist() == labels
    assert not any("read '" in notice for notice in apart.notices)


def test_types_change_back_and_forth_without_loss():
    cells = ["about 7", *(f"{row}.5" for row in range(19))]
    table = Table.from_frame(pd.DataFrame({"typed": cells, "plain": np.arange(20) / 3, "day": ["1970-01-11"] * 20}))
    words = table.retyped({"typed": Kind.CATEGORY, "plain": Kind.CATEGORY})
    assert (words.to_frame(np.arange(1), np.arange(20))["typed"].tolist(), words.notices) == (cells, ())
    numbers = words.retyped(dict.fromkeys(["typed", "plain"], Kind.NUMBER))
    assert (numbers.checksum, numbers.notices) == (table.checksum, table.notices)
    assert numbers.retyped({"DAY": Kind.EXACT}).kinds == {"typed": Kind.NUMBER, "plain": Kind.NUMBER, "day": Kind.EXACT}
    assert table.retyped({"day": Kind.NUMBER}).values[2, 0] == 10


def test_durations_are_quantities(tmp_path):
    seconds = np.random.default_rng(0).permutation(200_000)[:60]
    frame = FRAME.assign(wait=pd.to_timedelta(seconds, "s"))
    for data in (Dataset(frame), read_table(saved(tmp_path, frame))):
        assert data.X["wait"].tolist() == seconds.tolist()


def test_a_mostly_blank_column_stays_numeric(tmp_path):
    data = read_table(saved(tmp_path, FRAME.assign(rare=["NA"] * 57 + ["1.5", "?", "2"])))
    assert data.X["rare"].dropna().tolist() == [1.5, 2]


def test_cells_are_kept_as_they_are_spelled():
    table = open_table(Pasted('Title\nx,x,note\n007,1.50,NA\n\n008,45%,"a, b"\n009,,\n'), keep_cells=True)
    assert list(table.cells.columns) == ["x", "x", "note"]
    assert table.cells.to_numpy().tolist() == [["007", "1.50", "NA"], ["008", "45%", "a, b"], ["009", "", ""]]
    assert open_table(Pasted("fee\n28,7\n3,25\n"), keep_cells=True).values.tolist() == [[28.7, 3.25]]


@pytest.fixture
def as_if_large(monkeypatch):
    """Small pieces, on threads."""

    def switch():
        monkeypatch.setattr(body, "_FEWEST_BYTES_A_PIECE", 1500)
        monkeypatch.setattr(body, "_BYTES_A_COLUMN", 1)
        monkeypatch.setattr(body, "_INSPECTED_CELLS", 5)
        monkeypatch.setattr(parallel, "_LARGE", 0)

    return switch


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ",", "encoding": "utf-16"}, {"lineterminator": "\r"}])
def test_a_file_reads_the_same_in_pieces_whatever_its_later_rows_hold(tmp_path, as_if_large, options):
    frame = planted(400, noise=1)
    frame = frame.assign(
        marker=[*frame["weight"][:-2], "NA", "#VALUE!"],
        stray=[*frame["height"][:-1], "tall"],
        code=["a", "b"] * 150 + ["007", "008"] * 50,
        flag=["maybe", "TRUE"] * 150 + ["TRUE", "FALSE"] * 50,
        long=[*range(399), 12345678901234567],
        late=[None] * 390 + list("ab" * 5),
        lines=['one\n"two"\nthree', "plain"] * 200,
        name=[f"row {row}" for row in range(399)] + [None],
    )
    path = saved(tmp_path, frame, **options)
    whole = open_table(path)
    as_if_large()
    assert (open_table(path).checksum, open_table(path).notices) == (whole.checksum, whole.notices)
    last = whole.to_frame(np.arange(len(whole.names)), np.array([399])).iloc[0].fillna("blank")
    assert last[["marker", "stray", "code", "flag", "late"]].tolist() == ["blank", "blank", "008", "FALSE", "b"]
    assert whole.row_count == 400
    assert [whole.kind(whole.find(name)) for name in ("marker", "stray")] == ["number", "number"]


@pytest.mark.parametrize("line", range(250, 290, 3))
def test_a_long_line_is_named_wherever_a_piece_starts(as_if_large, line):
    lines = planted(400, noise=1).to_csv(index=False).splitlines()
    lines[line - 1] += ",1,2" if line % 2 else ",1"
    as_if_large()
    with pytest.raises(InputError, match=f"line {line} has"):
        open_table(Pasted("\n".join(lines)))


def test_reading_reports_progress_and_can_be_cancelled(tmp_path, as_if_large):
    as_if_large()
    path, shares = saved(tmp_path, planted()), []
    open_table(path, progress=shares.append)
    assert len({share for share in shares if 0 < share < 1}) > 5

    def cancel(share):
        if share > 0.5:
            raise Stopped

    with pytest.raises(Stopped):
        open_table(path, progress=cancel)


@pytest.mark.parametrize("oddity", [None, "NA", "word", "short", "quotes"])
def test_the_quick_way_through_a_wide_table_changes_nothing(tmp_path, monkeypatch, oddity):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(230, 6)).round(3)).add_prefix("g").astype(object)
    frame = frame.assign(**{"class": ["a", 'b, "c"' if oddity == "quotes" else "b"] * 115}).rename(index="s{}".format)
    frame.iloc[-1, 2] = oddity if oddity in ("NA", "word") else np.nan
    path = saved(tmp_path, frame, index=True)
    path.write_text(path.read_text() + ("s9,1,2\n" if oddity == "short" else ""))
    usual = open_table(path)
    monkeypatch.setattr(body, "_WIDE", 5)
    assert (open_table(path).checksum, open_table(path).notices) == (usual.checksum, usual.notices)


@pytest.mark.parametrize("last", ["z", "id 3", " id  3", "?", ""])
def test_the_quick_way_through_many_ids_changes_nothing(monkeypatch, last):
    frame = pd.DataFrame({"id": [*(f"id {row}" for row in range(30)), last]})
    usual = Table.from_frame(frame)
    monkeypatch.setattr(columns, "_MAX_SORTED", 5)
    quick, everything = Table.from_frame(frame), (np.arange(1), np.arange(31))
    assert (quick.to_frame(*everything).equals(usual.to_frame(*everything)), quick.levels) == (True, usual.levels)
