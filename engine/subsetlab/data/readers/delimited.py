"""CSV, TSV and similar text, gzipped or not."""

import gzip
import io
import re
import zlib
from pathlib import Path

import chardet
import numpy as np
import pandas as pd

from subsetlab.data.readers.layout import Layout, find_layout, records
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.phrases import counted

# What spreadsheets write. chardet, unlike charset-normalizer, never takes valid UTF-8 for one of the others.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "gb18030"]
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt|итого|всего|合计|总计):?\s*", re.IGNORECASE)
_SAMPLED_BYTES = 16_000_000


def read_delimited(path: Path) -> Table:
    notices: list[str] = []
    text = _read_text(path, notices)
    layout = find_layout(text)
    frame = _parse(text, layout).copy()  # joins the columns into blocks, which makes a wide table quick to handle
    notices += layout.notices
    if frame.iloc[:, len(layout.names) - 1].isna().any():
        notices += _short_lines(text, layout)
    return Table.from_frame(_trim(frame, layout, notices), path.name, decimal=layout.decimal, notices=notices)


def _read_text(path: Path, notices: list[str]) -> str:
    content = path.read_bytes()
    if path.suffix.lower() == ".gz":
        try:
            content = gzip.decompress(content)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"the gzip file is damaged or cut off ({error}).") from error
    encoding = chardet.detect(content, max_bytes=_SAMPLED_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("this is not a text table. Save it as CSV (UTF-8) and open that.")
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"the text is damaged ({error}). Save it as CSV (UTF-8) and open that.") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line} holds a NUL character, so the file is damaged or is not a text table.")
    if not encoding.lower().startswith(("utf", "ascii")) and not text.isascii():
        notices.append(f"The text was read as {encoding}. If letters look wrong, save the file as CSV (UTF-8).")
    return text


class _Remainder(io.StringIO):
    """The text from an offset, handed out in pieces. Copying a large text in one go would freeze the window."""

    def __init__(self, text: str, offset: int) -> None:
        super().__init__()
        self._text, self._offset = text, offset

    def read(self, size: int | None = -1, /) -> str:
        start = self._offset
        self._offset = len(self._text) if size is None or size < 0 else start + size
        return self._text[start : self._offset]


def _parse(text: str, layout: Layout) -> pd.DataFrame:
    try:
        return pd.read_csv(
            _Remainder(text, layout.body_offset),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.decimal,
            header=None,
            names=range(layout.width),
            dtype=dict.fromkeys(layout.verbatim, str) or None,
            keep_default_na=False,  # "NA" and "None" can be categories; `cells` decides for each column
            na_values=[""],
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if ragged := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise layout.too_many_cells(layout.body_line + int(ragged[1]), int(ragged[2])) from error
        if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            line = layout.body_line + int(unclosed[1]) + 1
            raise InputError(f"a quote opened in line {line} is never closed. Is the file cut off?") from error
        raise InputError(f"the table cannot be read ({error}).") from error


def _short_lines(text: str, layout: Layout) -> list[str]:
    """pandas pads a short line without a word, although its values may stand under the wrong names."""
    short = [
        record.line
        for record in records(text, layout.separator)
        if record.line > layout.body_line and len(record.cells) < len(layout.names) and record.filled > 1
    ]
    if not short:
        return []
    return [
        f"{counted(len(short), 'line has', 'lines have')} fewer than {len(layout.names)} cells, first line {short[0]}. "
        "The missing cells are read as blanks at the end of the line."
    ]


def _trim(frame: pd.DataFrame, layout: Layout, notices: list[str]) -> pd.DataFrame:
    """Drop what surrounds the table: empty rows, empty unnamed columns, repeated headers, notes and totals."""
    filled = frame.notna().to_numpy()
    used = filled.sum(axis=0) > 0
    names = [*layout.names, *[""] * (layout.width - len(layout.names))]
    columns = [place for place, name in enumerate(names) if name or used[place]]
    cells_a_row = filled.sum(axis=1)
    wanted = cells_a_row > 0

    named = [place for place in columns if names[place]]
    if named and not any(pd.api.types.is_numeric_dtype(frame[place]) for place in named):
        repeated = (frame[named] == [names[place] for place in named]).all(axis=1).to_numpy()
        if repeated.any():
            wanted &= ~repeated
            notices.append(f"The header stands again in {counted(int(repeated.sum()), 'row')}, left out.")
    if len(columns) > 2:
        end = len(frame)
        while end and (cells_a_row[end - 1] == 0 or (cells_a_row[end - 1] == 1 and filled[end - 1, columns[0]])):
            end -= 1
        if wanted[end:].any():
            notices.append(f"Skipped {counted(int(wanted[end:].sum()), 'line')} of notes below the table.")
            wanted[end:] = False
    if wanted.sum() > 2 and _is_total(frame, last := int(np.flatnonzero(wanted)[-1])):
        notices.append("The last row is a total, and is left out.")
        wanted[last] = False
    return frame.iloc[wanted, columns].set_axis([names[place] for place in columns], axis=1)


def _is_total(frame: pd.DataFrame, row: int) -> bool:
    """A cell says so, and that word is not one of its column's categories."""
    return any(
        isinstance(cell, str) and _TOTAL.fullmatch(cell) and (frame.iloc[:, place] == cell).sum() == 1
        for place, cell in enumerate(frame.iloc[row])
    )
