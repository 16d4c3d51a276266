"""Small slips in a file, and in where output goes, that must cost the user nothing."""

import numpy as np
import pandas as pd
import pytest

from subsetlab import FuzzyRuleClassifier, InputError
from subsetlab.cli import main
from subsetlab.data.opening import Pasted, open_table
from tables import planted


def read(*lines):
    return open_table(Pasted("\n".join(lines) + "\n"))


def test_stray_quotes_do_not_swallow_rows_but_a_cell_may_have_two_lines():
    rows = [f"{number},tv{number % 3},{'ab'[number % 2]}" for number in range(40)]
    assert read("size,item,y", *rows, '7,"two\nlines, here",a').row_count == 41
    rows[3], rows[25] = '3,"tv0,b', '25,"tv1,b'
    with pytest.raises(InputError, match=r"line 5 .* line 27"):
        read("size,item,y", *rows)


@pytest.mark.parametrize("first", ["<0.5", "ND", "1.2 kg"])
def test_an_odd_first_value_is_no_header(first):
    rows = [f"S{n},{['north', 'south'][n % 2]},{n}.5,{['pass', 'fail'][n % 2]}" for n in range(1, 30)]
    table = read("sample,site,lead,result", f"S0,north,{first},pass", *rows)
    assert (table.names, table.row_count) == (("sample", "site", "lead", "result"), 30)


def test_an_accounting_zero_and_a_twelve_hour_clock_are_numbers():
    table = read("cost,time", *(f"$ {hour or '-'},{hour or 12}:30 PM" for hour in range(12)))
    assert table.values[:, :2].tolist() == [[0, 1], [45_000, 48_600]]


def test_true_and_false_match_one_and_zero():
    flags = pd.DataFrame({"flag": np.arange(60) % 2 == 0})
    assert FuzzyRuleClassifier().fit(flags, flags["flag"]).score(flags.astype(float), flags["flag"]) == 1


def test_the_reduced_table_keeps_the_id_and_the_original_values(tmp_path):
    frame = planted().assign(
        id=[f"{row:05}" for row in range(400)], weight=lambda frame: frame["weight"].map("{}%".format)
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert main(["select", str(tmp_path / "t.csv"), "--folds", "0", "--out", str(tmp_path / "out")]) == 0
    reduced = pd.read_csv(tmp_path / "out" / "reduced.csv", dtype=str)
    assert list(reduced) == ["id", "height", "colour", "weight", "class"]
    assert reduced[["id", "weight"]].values.tolist() == frame[["id", "weight"]].values.tolist()


def test_output_replaces_only_earlier_output(csv_file, tmp_path, capsys):
    select = ["select", str(csv_file), "--folds", "0", "--out", str(tmp_path)]
    predict = ["predict", str(tmp_path / "rules.json"), str(csv_file), "--out", str(tmp_path / "mine.csv")]
    for command, name in ((select, "rules.txt"), (predict, "mine.csv")):
        (tmp_path / name).write_text("my notes")
        assert (main(command), (tmp_path / name).read_text()) == (2, "my notes")
        assert "--overwrite" in capsys.readouterr().err
        assert [main([*command, "--overwrite"]), main(command)] == [0, 0]
        edited = (tmp_path / name).read_text() + "my notes"
        (tmp_path / name).write_text(edited)
        assert (main(command), (tmp_path / name).read_text()) == (2, edited)
        assert main([*command, "--overwrite"]) == 0
    assert main([*select[:2], *select[4:], "--test", str(tmp_path / "reduced.csv")]) == 2
    assert "overwrite the table" in capsys.readouterr().err
