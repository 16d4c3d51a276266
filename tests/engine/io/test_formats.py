"""Each format, written here by other code than the reader, then read back whole and mangled."""

import bz2
import datetime
import io

import arff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from subsetlab import InputError, read_table
from subsetlab.data.opening import open_table
from tables import planted

pytestmark = pytest.mark.lowest

FRAME = planted(40, noise=2)


def is_text(column):
    return column.dtype.kind != "f" and column.dtype.kind != "i"


def write_workbook(frame, path):
    frame.to_excel(path, index=False)


def arff_text(frame, rows):
    types = [(name, sorted(set(column.dropna())) if is_text(column) else "REAL") for name, column in frame.items()]
    return arff.dumps({"relation": "r", "attributes": types, "data": rows})


def write_arff(frame, path):
    path.write_text(arff_text(frame, frame.astype(object).where(frame.notna(), None).to_numpy().tolist()), "utf-8")


def write_sparse_arff(frame, path):
    omitted = [min(column.dropna()) if is_text(column) else 0 for _, column in frame.items()]
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    sparse_rows = [{index: cell for index, cell in enumerate(row) if cell != omitted[index]} for row in rows]
    path.write_text(arff_text(frame, sparse_rows), "utf-8")


def write_keel(frame, path):
    lines = ["@relation r"]
    for name, column in frame.items():
        lines.append(f"@attribute {name}" + ("{" + ", ".join(set(column)) + "}" if is_text(column) else " real[0, 1]"))
    lines += [f"@inputs {', '.join(frame.columns[:-1])}", "@outputs class", "@data"]
    rows = frame.to_csv(index=False, header=False, na_rep="<null>").replace(",", ", ")
    path.write_text("\n".join([*lines, rows]), "utf-8")


def write_orange(frame, path):
    types = ["d" if is_text(column) else "c" for _, column in frame.items()]
    header = ["\t".join(cells) for cells in (frame.columns, types, [""] * (len(types) - 1) + ["class"])]
    path.write_text("\n".join([*header, frame.to_csv(sep="\t", index=False, header=False, na_rep="?")]), "utf-8")


def write_turned(frame, path):
    frame.T.to_csv(path, header=False)


def write_matlab(frame, path):
    savemat(path, {"X": frame.iloc[:, :-1].to_numpy(), "Y": frame["class"].to_numpy(object)[:, None]})


def write_libsvm(frame, path):
    dump_svmlight_file(frame.iloc[:, :-1].to_numpy(), frame["class"].to_numpy(), str(path), zero_based=False)


def write_gct(frame, path):
    genes = frame.iloc[:, :-1].T.add_prefix("sample ")
    genes.insert(0, "Description", "a gene, described")
    path.write_text(f"#1.2\n{len(genes)}\t{len(frame)}\n" + genes.to_csv(sep="\t", index_label="Name"), "utf-8")
    codes, names = pd.factorize(frame["class"], sort=True)
    path.with_suffix(".cls").write_text(f"{len(frame)} 2 1\n# {' '.join(names)}\n{' '.join(map(str, codes))}\n")


def numeric(frame):
    return frame.select_dtypes("number").assign(**{"class": frame["class"]})


def plain_words(frame):
    return frame.replace(r"[\s,;'\"%{}]", "_", regex=True)


def svm_ready(frame):
    return numeric(frame).fillna(0).assign(**{"class": (frame["class"] == "yes") * 2.0 - 1})


# By file name: the writer, and what it can hold of a table.
FORMATS = {
    "t.xlsx": (write_workbook, None),
    "t.ods": (write_workbook, None),
    "t.arff": (write_arff, None),
    "sparse.arff": (write_sparse_arff, None),
    "t.dat": (write_keel, plain_words),
    "t.tab": (write_orange, None),
    "turned.csv": (write_turned, None),
    "t.mat": (write_matlab, numeric),
    "libsvm": (write_libsvm, svm_ready),
    "t.gct": (write_gct, numeric),
}


def written(name, frame, folder):
    write, restrict = FORMATS[name]
    frame = restrict(frame) if restrict else frame
    write(frame, folder / name)
    return folder / name, frame


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=12)
@given(
    numbers=st.lists(
        st.none() | st.integers(-(10**9), 10**9).map(lambda whole: whole / 1000), min_size=11, max_size=11
    ),
    words=st.lists(
        st.text("abc ,;'\"%я中", max_size=5).map(lambda word: f"<{' '.join(word.split())}>"), min_size=2, max_size=3
    ),
)
def test_tables_survive_a_round_trip(tmp_path_factory, name, numbers, words):
    columns = {
        "amount": [0.5, *numbers],
        "word": (words * 6)[:12],
        "size": np.arange(12) / 4,
        "class": ["no", "yes"] * 6,
    }
    path, frame = written(name, pd.DataFrame(columns), tmp_path_factory.mktemp("round"))
    table = open_table(path)
    read = table.to_frame(np.arange(name == "t.gct", len(table.names)), np.arange(table.row_count))
    if name in ("t.mat", "libsvm"):  # these have no names
        read.columns = frame.columns
    pd.testing.assert_frame_equal(read, frame, check_index_type=False, check_exact=True)


@pytest.mark.parametrize("name", FORMATS)
def test_mangled_files_are_read_or_refused_but_never_crash(tmp_path, name):
    path, _ = written(name, FRAME, tmp_path)
    whole, random, refusals = path.read_bytes(), np.random.default_rng(0), 0
    for attempt in range(40):
        content = bytearray(whole[: random.integers(len(whole))] if attempt % 4 == 0 else whole)
        for index in random.integers(len(whole), size=3):
            content[index : index + 1] = random.choice([b",", b'"', b"\n", b"\xff", b"\t", b" ", b"{", b"9", b"'"])
        path.write_bytes(content)
        try:
            assert read_table(path).features
        except InputError as error:
            refusals += 1
            assert str(error).endswith((".", "?"))
    assert refusals


@pytest.fixture
def book(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        pd.DataFrame({"About": ["Our shop", "2024"]}).to_excel(writer, sheet_name="Notes", index=False)
        FRAME.to_excel(writer, sheet_name="Data", index=False, startrow=3, startcol=2)
        writer.sheets["Data"].write(1, 0, "Sales")
        FRAME[:20].to_excel(writer, sheet_name="Half", index=False)
    return tmp_path / "book.xlsx"


def test_the_largest_table_of_a_workbook_is_found_and_a_rival_is_named(book):
    data = read_table(book)
    pd.testing.assert_frame_equal(data.X.assign(**{"class": data.y}), FRAME, check_index_type=False)
    assert (data.table.origin.options.sheet, data.table.origin.options.header_row) == ("Data", 4)
    assert "'Half' holds a table too" in data.table.origin.doubts[0]
    assert [len(read_table(book, sheet=sheet).y) for sheet in ("half", 3, "Data")] == [20, 20, 40]
    with pytest.raises(InputError, match=r"no sheet 'Dat'\. Did you mean 'Data'"):
        read_table(book, sheet="Dat")


def test_a_sheet_keeps_what_its_cells_mean(tmp_path):
    frame = FRAME.assign(
        day=[datetime.date(2024, 1, 1 + row % 28) for row in range(40)],
        time=[datetime.time(9, row) for row in range(40)],
        paid=[True, False, False, True] * 10,
        mixed=[1.234, "2,5", "3,25", "#VALUE!"] * 10,
        zip=["00501", "10001", "10001", "02134", "00501"] * 8,
    )
    frame.to_excel(tmp_path / "t.xlsx", index=False, engine="openpyxl")
    data = read_table(tmp_path / "t.xlsx", include=["time"])
    assert data.set_aside == {"day": "a date"}
    assert data.X.loc[0, ["time", "paid", "mixed", "zip"]].tolist() == [9 * 3600, "TRUE", 1.234, "00501"]
    assert data.X["mixed"][1:4].fillna(0).tolist() == [2.5, 3.25, 0]


HEADER = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.arff", HEADER + "1,'a'\n2,'c'\n", "line 6 holds a label that its attribute does not declare"),
        ("t.arff", HEADER + "1,'a'\n% note\n2\n", "line 7 does not fit the 2 attributes"),
        ("t.arff", HEADER + "1,a\n2,b,3\n", "line 6 has 3 cells"),
        ("t.arff", HEADER[:-6], "no @data line"),
        ("t.arff", HEADER.replace("numeric", "relational"), "line 2 declares no numeric"),
        ("t.arff", HEADER.replace("{a,b}", "numeric") + "1,2.5\n2,3.5\n", "names no class"),
        ("svm", "1 1:2\n-1 1:3\n1 2:1\n-1 3:1 2:4\n", "line 4 is not a label"),
        ("svm", "1 1:2\n-1 999999999:3\n", "the limit is 2,000,000"),
        ("svm", "1 1:2\n-1 1999999:3\n" * 200, "the limit is 500,000,000 cells"),
        ("t.gct", "#1.2\n3\t2\nName\tDescription\ta\tb\ng\t\t1\t2\n", "declares 3 genes and 2 samples, but holds 1"),
        ("t.cls", "2 2 1\n# a b\n0 1\n", "no .gct file of the same name"),
        ("t.mat", "a,b\n1,2\n", "not a MATLAB file"),
        ("t.xls", "<html><table></table></html>", "a web page"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_files_get_a_message_that_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def test_a_file_says_which_columns_are_not_inputs(tmp_path):
    write_keel(FRAME, tmp_path / "t.dat")
    (tmp_path / "t.dat").write_text((tmp_path / "t.dat").read_text().replace("@inputs noise_0,", "@inputs"))
    assert read_table(tmp_path / "t.dat").set_aside == {"noise_0": "not among the file's inputs"}
    write_orange(FRAME, tmp_path / "t.tab")
    (tmp_path / "t.tab").write_text((tmp_path / "t.tab").read_text().replace("\n\t", "\nmeta\t", 1))
    assert read_table(tmp_path / "t.tab").set_aside == {"noise_0": "marked as meta in the file"}


def test_a_declared_date_is_set_aside_in_any_spelling(tmp_path):
    rows = "".join(f"{row % 3}/{row % 2},{row}.5,{'ab'[row % 2]}\n" for row in range(12))
    (tmp_path / "t.arff").write_text(HEADER.replace("r\n", "r\n@attribute when date d/M\n", 1) + rows)
    assert read_table(tmp_path / "t.arff").set_aside == {"when": "a date"}


def test_an_orange_table_may_have_a_title_and_no_flags(tmp_path):
    (tmp_path / "t.tab").write_text("Our data\n\nx\ty\nc\td\n\t\n" + "1.5\t0\n2.5\t1\n" * 5)
    data = read_table(tmp_path / "t.tab")
    assert (data.X["x"].tolist(), data.y.tolist()) == ([1.5, 2.5] * 5, ["0", "1"] * 5)


def test_matlab_matrices_may_be_sparse_or_turned_and_labels_one_hot(tmp_path):
    matrix, labels = np.arange(24.0).reshape(8, 3) ** 2, np.arange(8) % 2
    savemat(tmp_path / "t.mat", {"fea": sparse.csc_array(matrix.T), "gnd": np.eye(2)[labels]})
    data = read_table(tmp_path / "t.mat")
    assert (data.X.to_numpy().tolist(), data.y.tolist()) == (matrix.tolist(), (labels + 1).tolist())


@pytest.mark.parametrize("compressed", [False, True])
def test_no_damaged_byte_of_a_matlab_file_ends_the_process(tmp_path, compressed):
    labels = np.array(["a", "b"], object)
    savemat(tmp_path / "t.mat", {"X": sparse.eye(2), "Y": labels, "info": {"by": "me"}}, do_compression=compressed)
    whole, refusals = (tmp_path / "t.mat").read_bytes(), 0
    assert open_table(tmp_path / "t.mat").names == ("X1", "X2", "Y")
    for index in range(120, len(whole)):
        for byte in (b"\x0e", b"\xff"):
            (tmp_path / "t.mat").write_bytes(whole[:index] + byte + whole[index + 1 :])
            try:
                open_table(tmp_path / "t.mat")
            except InputError:
                refusals += 1
    assert refusals > 100


def test_a_sparse_matrix_that_declares_no_values_is_checked_too(tmp_path):
    savemat(tmp_path / "t.mat", {"X": sparse.csc_array(np.eye(2))})
    starts, damaged = np.array([0, 1, 2], np.int32).tobytes(), np.array([0, 2**30, 0], np.int32).tobytes()
    (tmp_path / "t.mat").write_bytes((tmp_path / "t.mat").read_bytes().replace(starts, damaged))
    with pytest.raises(InputError, match="damaged"):
        open_table(tmp_path / "t.mat")


def test_every_digit_of_a_number_in_a_text_file_is_read(tmp_path):
    frame = FRAME.assign(height=FRAME["height"] / 7)
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv").X["height"].tolist() == frame["height"].tolist()


def test_a_packed_file_of_any_format_opens(tmp_path):
    text = io.BytesIO()
    dump_svmlight_file(np.arange(1.0, 17).reshape(8, 2), [1, 2] * 4, text)
    (tmp_path / "t.bz2").write_bytes(bz2.compress(text.getvalue()))
    assert read_table(tmp_path / "t.bz2").features == ("feature_0", "feature_1")
