"""Files as people really save them."""

import csv
import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsetlab import InputError, read_table
from subsetlab.data.opening import open_table
from subsetlab.io.cells import parse_number
from tables import planted

FRAME = planted(40, noise=2).assign(shop=["Köln", "São Paulo", "NA", "None"] * 10)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def as_csv(**options):
    return FRAME.to_csv(index=False, lineterminator="\n", **options)


SAME_TABLE = {
    "tabs": as_csv(sep="\t"),
    "bars": as_csv(sep="|"),
    "semicolons and decimal commas": as_csv(sep=";", decimal=","),
    "tabs and decimal commas": as_csv(sep="\t", decimal=","),
    "quoted decimal commas": as_csv(decimal=","),
    "semicolons and points": as_csv(sep=";"),
    "everything quoted": as_csv(quoting=csv.QUOTE_ALL),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": as_csv(sep="\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
    "title": "Sales report\nExported, by hand\n\n" + CLEAN,
    "a title as wide as the table": "Sales,March,2024,by,hand,for,Ann\n" + CLEAN,
    "a total": CLEAN + "Total,1.5,6800,,,2800,20\n",
    "units": FRAME.assign(weight=FRAME["weight"].map("{} kg".format)).to_csv(index=False),
    "padded title": "Sales report,,,,,,\n,,,,,,\n" + CLEAN,
    "Excel's separator hint": "sep=;\n" + as_csv(sep=";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,\n"),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "trailing commas below the header": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "not at A1": "\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "spaces around cells": CLEAN.replace(",", " , "),
    "a note below": CLEAN + "\nSource: our shop\n",
    "the header again": CLEAN + CLEAN.splitlines()[0],
    "a stray capital": CLEAN.replace(",yes\n", ",Yes\n", 1),
    "currency": FRAME.assign(weight=FRAME["weight"].map("${}".format)).to_csv(index=False),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_saved_another_way(saved, content):
    data = read_table(saved(content))
    pd.testing.assert_frame_equal(data.X.assign(**{"class": data.y}), FRAME, check_index_type=False)


def test_gzip(saved):
    assert open_table(saved(gzip.compress(CLEAN.encode()), "t.csv.gz")).checksum == open_table(saved(CLEAN)).checksum


@pytest.mark.parametrize(
    ("word", "encoding"), [("Raë Vürô", "utf-8"), ("👩‍🔧 ✅", "utf-8"), ("每月", "utf-8"), ("ежемесячно", "cp1251")]
)
@pytest.mark.lowest
def test_any_script_survives(saved, word, encoding):
    text = FRAME.drop(columns="shop").to_csv(index=False).replace("green", word)
    assert word in set(read_table(saved(text.encode(encoding))).X["colour"])


@pytest.mark.parametrize("columns", [["height", "weight", "class"], ["colour", "shop", "class"]])
def test_a_file_without_a_header_keeps_its_first_row(saved, columns):
    data = read_table(saved(FRAME[columns].to_csv(index=False, header=False)))
    assert (len(data.y), data.features, data.target) == (40, ("column_1", "column_2"), "column_3")


def test_numbers_can_be_column_names(saved):
    text = FRAME[["height", "weight", "class"]].to_csv(index=False, header=["2023", "2024", "class"])
    assert read_table(saved(text)).features == ("2023", "2024")


@pytest.mark.parametrize("label", [None, False])
def test_row_names_from_pandas_and_r_are_set_aside(saved, label):
    data = read_table(saved(FRAME.to_csv(index_label=label)))
    assert (data.features, list(data.set_aside)) == (tuple(FRAME.columns[:-1]), ["column_1"])


@pytest.mark.parametrize(
    ("cell", "decimal", "number"),
    [
        ("1,234.5", ".", 1234.5), ("1.234,5", ",", 1234.5), ("1 234,5", ",", 1234.5), ("1'234", ".", 1234),
        ("45%", ".", 45), ("€ 3,50", ",", 3.5), ("(12)", ".", -12), ("−3", ".", -3), ("-$5", ".", -5),
        ("1,2", ".", None), ("2024-01-05", ".", None), ("01.02.2024", ",", None), ("1_000", ".", None),
    ],
)  # fmt: skip
def test_numbers_as_typed(cell, decimal, number):
    assert parse_number(cell, decimal) == number


def test_markers_are_blanks_among_numbers_and_strays_are_named(saved):
    heights = ["NA", "?", "#VALUE!", "inf", "about 170", *FRAME["height"][5:]]
    data = read_table(saved(FRAME.assign(height=heights).to_csv(index=False)))
    assert data.missing_cells == 5
    assert data.X["height"][5:].tolist() == FRAME["height"][5:].tolist()
    assert re.search(r"'about 170' in row 5.*infinite.*'height', row 4", " ".join(data.notices))


def test_a_row_of_units_is_not_the_header(saved):
    data = read_table(saved(CLEAN.replace("\n", "\n,,cm,,,kg,\n", 1)))
    assert data.X["height"].tolist() == FRAME["height"].tolist()


def test_a_detection_limit_is_read_as_its_number(saved):
    text = FRAME.assign(height=["<150"] * 9 + FRAME["height"][9:].tolist()).to_csv(index=False)
    assert read_table(saved(text)).X["height"].tolist() == [150] * 9 + FRAME["height"][9:].tolist()


def test_codes_and_meaningful_case_are_kept(saved):
    columns = {
        "zip": ["00501", "10001"],
        "account": ["123456789012345678", "123456789012345679"],
        "gene": ["AA", "Aa"],
        "vowel": ["hid", "hId"],
        "doors": ["2", "5more"],
        "pets": ["1", "none"],
        "paid": ["FALSE", "TRUE"],
    }
    table = open_table(saved(pd.DataFrame({name: cells * 10 for name, cells in columns.items()}).to_csv(index=False)))
    assert list(table.categories.values()) == [tuple(sorted(cells)) for cells in columns.values()]


def test_repeated_names_become_unique(saved):
    assert open_table(saved("x,x,x_2,,y\n1,2,3,4,a\n5,6,7,8,b\n")).names == ("x", "x_3", "x_2", "column_4", "y")


def test_trailing_separators_far_down_are_no_cells(saved):
    rows = CLEAN.split("\n", 1)[1]
    assert open_table(saved(CLEAN + rows * 9 + rows.replace("\n", ",,,,\n"))).values.shape == (7, 440)


def test_a_short_line_is_named(saved):
    data = read_table(saved(CLEAN + "0.1,0.2,171\n"))
    assert len(data.y) == 40
    assert "first line 42, which ends before 'colour'" in " ".join(data.notices)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "t.csv: the file is empty"),
        (",,\n \n", "t.csv", "empty"),
        ("a,b,class\n", "t.csv", "no rows"),
        ("a\n1\n2\n", "t.csv", "only one column"),
        (CLEAN + "1,2,3,red,x,5,yes,extra\n", "t.csv", "line 42 has 8 cells"),
        (CLEAN + CLEAN.split("\n", 1)[1] * 9 + "1,2,3,red,x,5,yes,extra\n", "t.csv", "line 402 has 8 cells"),
        (CLEAN + '1,2,3,"red', "t.csv", "line 42 is never closed"),
        (gzip.compress(CLEAN.encode())[:-30], "t.csv.gz", "cut off"),
        (bytes(range(256)) * 9, "t.csv", "not a text table"),
        (CLEAN, "t.parquet", "Save the table as CSV"),
        (b"PK\x03\x04 and no more", "t.xlsx", "damaged or cut off"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files_get_a_message_that_names_the_cause(saved, content, name, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content, name))


@given(st.lists(st.tuples(st.integers(0, 600), st.sampled_from([b"", b",", b'"', b"\n", b";", b"\xff", b"\r", b" "]))))
def test_mangled_files_are_read_or_refused_but_never_crash(tmp_path_factory, edits):
    content = bytearray(CLEAN.encode()[:600])
    for index, replacement in edits:
        content[index : index + 2] = replacement
    path = tmp_path_factory.mktemp("mangled") / "t.csv"
    path.write_bytes(content)
    try:
        assert read_table(path).features
    except InputError as error:
        assert str(error).endswith((".", "?"))


@given(
    words=st.lists(
        st.text('abc ,;"|я中', min_size=1).map(lambda word: f"<{' '.join(word.split())}>"), min_size=2, max_size=4
    ),
    numbers=st.lists(st.integers(-(10**9), 10**9).map(lambda whole: whole / 100), min_size=12, max_size=12),
    separator=st.sampled_from(",;\t|"),
)
def test_tables_survive_a_round_trip(tmp_path_factory, words, numbers, separator):
    frame = pd.DataFrame({"amount": numbers, "word": (words * 6)[:12], "class": ["a", "b"] * 6})
    out = io.StringIO()
    frame.to_csv(out, index=False, sep=separator)
    path = tmp_path_factory.mktemp("round") / "t.csv"
    path.write_bytes(out.getvalue().encode())
    pd.testing.assert_frame_equal(open_table(path).to_frame(np.arange(3), np.arange(12)), frame, check_index_type=False)
