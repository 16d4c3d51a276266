"""From a file to a typed table or a data set."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.data.options import Options
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.io.cells import parse_number, tidy
from subsetlab.io.origin import ReadOptions
from subsetlab.io.readers.formats import read_grid
from subsetlab.io.readers.source import Progress, Request, Source
from subsetlab.roles import KIND_KEYWORDS, ROLE_KEYWORDS, SINGLE_ROLES, Kind, Role, assign_kinds, assign_roles

_KEYWORD_OF = {choice: keyword for keyword, choice in (ROLE_KEYWORDS | KIND_KEYWORDS).items()}


@dataclass(frozen=True)
class Pasted:
    """Text from the clipboard, in place of a file."""

    text: str
    name: str = "Pasted table"


def open_table(
    path: str | PathLike[str] | Pasted,
    options: ReadOptions | None = None,
    *,
    progress: Progress = lambda share: None,
    max_rows: int | None = None,
    keep_cells: bool = False,
) -> Table:
    """The file's columns with their types, before any is made the target. `source.Request` explains the keywords."""
    given = path if isinstance(path, Pasted) else Path(path)
    request = Request(options or ReadOptions(), progress, max_rows, keep_cells)
    try:
        source = _source(given, request)
        table = _read(source, given.name)
        return replace(table, source=source.path and source.path.resolve())
    except OSError as error:
        raise InputError(f"Cannot read {given}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise InputError(f"{given.name}: the table does not fit in this computer's memory.") from error
    except InputError as error:
        raise InputError(f"{given.name}: {error}") from error


def first_lines(given: Path | Pasted, options: ReadOptions) -> list[str]:
    """The start of a text file, to show beside what is made of it. Nothing for any other file."""
    source = _source(given, Request(options))
    try:
        source.check_text()
    except InputError:
        return []
    text = io.TextIOWrapper(io.BytesIO(source.content), source.encoding, errors="replace")
    return [line[:300].rstrip() for line in islice(text, 50)]


def _source(given: Path | Pasted, request: Request) -> Source:
    return Source.of_text(given.text, request) if isinstance(given, Pasted) else Source.of_file(given, request)


def _read(source: Source, name: str) -> Table:
    grid, missing = read_grid(source), tuple(map(tidy, source.options.missing))
    grid.origin = replace(grid.origin, options=replace(grid.origin.options, missing=missing), asked=source.options)
    table = Table.from_grid(grid, name, lambda: source.request.progress(1))
    for marker in missing:  # -999 also stands for -999.0
        if (number := parse_number(marker, grid.origin.options.decimal or ".")) is not None:
            marked = table.values == number
            marked[list(table.categories)] = False
            table.values[marked] = np.nan
    return table


def read_table(
    path: str | PathLike[str],
    target: str | None = None,
    *,
    keep: Iterable[str] = (),
    exclude: Iterable[str] = (),
    include: Iterable[str] = (),
    group: str | None = None,
    order: str | None = None,
    task: str | None = None,
    bins: int = 0,
    cuts: Iterable[float] = (),
    class_names: Iterable[str] = (),
    split_repeats: bool = False,
    day_first: bool | None = None,
    numbers: Iterable[str] = (),
    categories: Iterable[str] = (),
    exact: Iterable[str] = (),
    sheet: str | int | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Iterable[str | float] = (),
    features_in_rows: bool | None = None,
) -> Dataset:
    """Read a text table, a workbook, or an ARFF, KEEL, Orange, MATLAB, LIBSVM or GenePattern file.

    Whatever is not given is guessed, the target too.

    Parameters
    ----------
    keep, exclude, include : columns that are in every subset, in none, or offered although they would be set aside.
    group : rows that share its value share a fold.
    order : a date or number that says which rows came later. `day_first` settles dates such as 01/02/2024.
    task : "number" or "classes": what a target that holds numbers is.
    bins, cuts : cut a numeric target into this many classes of about equal size, or at these values.
    class_names : the names of those classes, from the lowest up. Alone, they ask for as many bins.
    split_repeats : let rows with identical inputs fall into different folds.
    numbers, categories, exact : columns to read as numbers, as categories, or as categories exactly as spelled.
    sheet : a name, or a number from 1.
    header_row : counted from 1; 0 says that there is none.
    separator, decimal, encoding : of a text file.
    missing : cells that mean a blank, beside the usual ones.
    features_in_rows : each row of the file is a column of the table.
    """
    markers = tuple(map(str, [missing] if isinstance(missing, str | int | float) else missing))
    sheet = None if sheet is None else str(sheet)
    reading = ReadOptions(sheet, header_row, separator, decimal, encoding, markers, features_in_rows)
    table = open_table(path, reading).retyped(assign_kinds(numbers=numbers, categories=categories, exact=exact))
    roles = assign_roles(keep=keep, exclude=exclude, include=include, group=group, order=order)
    names = (class_names,) if isinstance(class_names, str) else tuple(map(str, class_names))
    return Dataset(table, target, roles, Options(bins, tuple(cuts), split_repeats, day_first, task, names))


def reading_keywords(dataset: Dataset) -> dict[str, Any]:
    """The keywords with which `read_table` gives this data set again, apart from the target."""
    keywords = {
        key: value
        for given in (dataset.table.origin.asked, dataset.options)
        for key, value in vars(given).items()
        if value != getattr(type(given)(), key)
    }
    choices: list[tuple[str, Role | Kind]] = [*dataset.table.kinds.items(), *dataset.roles.items()]
    for name, choice in choices:
        if choice in SINGLE_ROLES:
            keywords[_KEYWORD_OF[choice]] = name
        else:
            keywords.setdefault(_KEYWORD_OF[choice], []).append(name)
    return keywords
