"""CSV exports."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from subsetlab.data.checks.unusable import ID
from subsetlab.data.table import Table
from subsetlab.io.cells import FORMULA_START, is_number
from subsetlab.runs.run import Run

_ROWS_A_BLOCK = 5000


def as_text(cell: str) -> str:
    """Text that a spreadsheet will show, not run."""
    return f"'{cell}" if FORMULA_START.match(cell) else cell


def csv_bytes(text: str) -> bytes:
    """Without a byte order mark, Excel takes UTF-8 for the local code page. Plain ASCII needs none."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def subset_csv(run: Run) -> str:
    table, result = run.dataset.table, run.answer
    stability, losses = result.stability or {}, result.evidence.losses if result.evidence else {}
    rows = [
        (
            as_text(name),
            table.find(name) + 1,
            table.kind(table.find(name)),
            stability.get(name),
            losses.get(name),
            as_text("; ".join(other.column for other in result.stand_ins.get(name, ()))),
        )
        for name in result.selected
    ]
    return csv_text(("column", "position", "type", "share_of_folds", "loss_if_dropped", "stand_ins"), rows)


def reduced_csv(run: Run) -> str:
    """The IDs, the chosen columns and the target, for every row of the table, labelled or not."""
    dataset, table = run.dataset, run.dataset.table
    ids = [
        name
        for name, reason in dataset.set_aside.items()
        if reason.startswith(ID) or name in (dataset.group, dataset.order)
    ]
    names = [*ids, *run.answer.selected, *filter(None, [dataset.target])]
    return csv_text([as_text(name) for name in names], spelled_rows(table, [table.find(name) for name in names]))


def spelled_rows(table: Table, indices: list[int]) -> Iterator[tuple[str, ...]]:
    """Cells as the file had them, where reading changed more than the spelling of a plain number."""
    spellings = {index: [*map(as_text, table.categories[index]), ""] for index in indices if index in table.categories}
    originals = {index: table.originals[index].text for index in indices if index in table.originals}
    spellings |= {
        index: [*(cell if is_number(cell) else as_text(cell) for cell in text.cells), ""]
        for index, text in originals.items()
    }
    for start in range(0, table.row_count, _ROWS_A_BLOCK):
        columns, block = [], slice(start, start + _ROWS_A_BLOCK)
        for index in indices:
            if index in spellings:
                codes = originals[index].codes[block] if index in originals else table.codes(index, block)
                columns.append([spellings[index][code] for code in codes.tolist()])
            else:
                values = table.values[index, block].tolist()
                columns.append([repr(value).removesuffix(".0") if value == value else "" for value in values])
        yield from zip(*columns, strict=True)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return out.getvalue()
