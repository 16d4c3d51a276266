"""Telling a file's format, by its content where that can be done: names are often wrong or missing."""

from dataclasses import replace
from itertools import islice

from subsetlab.errors import InputError
from subsetlab.io.grid import Grid
from subsetlab.io.readers.arff_file import read_arff
from subsetlab.io.readers.delimited import read_delimited
from subsetlab.io.readers.genepattern import companion, read_gct
from subsetlab.io.readers.libsvm import is_libsvm, read_libsvm
from subsetlab.io.readers.matlab import read_matlab
from subsetlab.io.readers.orange import read_orange
from subsetlab.io.readers.source import Source
from subsetlab.io.readers.workbook import read_workbook

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Some of these would pass for text and be misread, so they are refused by name.
_OTHER_FORMATS = {".parquet", ".feather", ".json", ".jsonl", ".pdf", ".docx", ".sav", ".dta", ".sas7bdat", ".pkl"}


def read_grid(source: Source) -> Grid:
    if source.suffix == ".zip":
        raise InputError("this is a zip archive. Unpack it and open the table inside.")
    if source.suffix in _OTHER_FORMATS:
        raise InputError(f"{source.suffix} files cannot be opened. Save the table as CSV and open that.")
    if source.content.startswith(_WORKBOOK_STARTS):
        return read_workbook(source)
    if source.suffix == ".mat" or (source.content.startswith(b"MATLAB ") and b"MAT-file" in source.content[:30]):
        return read_matlab(source)
    if source.suffix == ".cls" and source.path:
        if not (table := companion(source.path, ".gct")):
            raise InputError("it holds only class labels, and no .gct file of the same name stands beside it.")
        return read_grid(Source.of_file(table, source.request))

    notices = source.check_text()
    try:
        grid = _read_text(source)
    except UnicodeError as error:
        problem = f"it is not all {source.encoding} text ({getattr(error, 'reason', error)})"
        raise InputError(f"{problem}. It is damaged, or has another encoding (--encoding).") from error
    grid.notices[:0] = notices
    if source.known_encoding is None:
        grid.origin = replace(grid.origin, options=replace(grid.origin.options, encoding=source.encoding))
    return grid


def _read_text(source: Source) -> Grid:
    stripped = (line.strip() for line in source.open())
    first_lines = list(islice((line for line in stripped if line and not line.startswith("%")), 6))
    first = first_lines[0][:20].lower() if first_lines else ""
    if first.startswith(("@relation", "@attribute")):
        return read_arff(source)
    if first.startswith(("<!doctype", "<html", "<?xml", "<table")):
        raise InputError("this is a web page or XML. Open it in a spreadsheet, and save it as xlsx or CSV.")
    if first.rstrip("\t,; ").strip('"') in ("#1.2", "#1.3"):
        return read_gct(source)
    if source.options.separator is None and source.options.header_row is None:
        if is_libsvm(first_lines):
            return read_libsvm(source)
        if grid := read_orange(source):
            return grid
    return read_delimited(source)
