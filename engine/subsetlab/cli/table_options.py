"""The options that say how to read a table, and what its columns are for."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from pathlib import Path

from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.opening import open_table
from subsetlab.data.options import Options
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.data.target.task import TASKS
from subsetlab.io.origin import SEPARATORS, ReadOptions
from subsetlab.roles import ROLE_KEYWORDS, assign_kinds, assign_roles


def add_file_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE",
        help="a text table, a workbook, or an ARFF, KEEL, Orange, MATLAB, LIBSVM or GenePattern file",
    )  # fmt: skip
    group = parser.add_argument_group("reading the file", "Whatever is not given is guessed.")
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, by name or by number from 1")
    group.add_argument("--header-row", type=int, metavar="N", help="the row of column names, from 1; 0 for none")
    group.add_argument("--separator", metavar="CHAR", help=f"one character, or {', '.join(SEPARATORS)}")
    group.add_argument("--decimal", metavar="CHAR", help="the decimal mark: . or ,")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    _add_switch(
        group, "features_in_rows",
        ("--features-in-rows", "each row of the file is a column of the table"),
        ("--features-in-columns", "never turn the table"),
    )  # fmt: skip
    _add_lists(group, "TEXT", {"--missing": "a cell that means a blank"})
    kinds = {
        "--number": "read this column as numbers",
        "--category": "read this column as categories",
        "--exact": "read this column as categories, exactly as spelled: Yes and yes stay two",
    }
    _add_lists(group, "COL", kinds)


def open_file(options: Namespace, keep_cells: bool = False) -> Table:
    """A table, read as the options of `add_file_arguments` say."""
    reading = ReadOptions(
        sheet=options.sheet,
        header_row=options.header_row,
        separator="\t" if options.separator == "\\t" else options.separator,
        decimal=options.decimal,
        encoding=options.encoding,
        missing=tuple(options.missing),
        features_in_rows=options.features_in_rows,
    )
    kinds = assign_kinds(numbers=options.number, categories=options.category, exact=options.exact)
    return open_table(options.file, reading, keep_cells=keep_cells).retyped(kinds)


def add_dataset_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser)
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--target", metavar="COL", help="the column to predict (default: guessed)")
    target.add_argument(
        "--no-target", dest="target", action="store_const", const=NO_TARGET,
        help="predict nothing: find columns that represent the whole table",
    )  # fmt: skip
    roles = {
        "--keep": "a column that every subset holds",
        "--exclude": "a column that no subset holds",
        "--include": "offer a column that would be set aside",
    }
    _add_lists(parser, "COL", roles)
    parser.add_argument("--group", metavar="COL", help="rows with the same value are held out together")
    parser.add_argument("--order", metavar="COL", help="a date or number that says which rows came later")
    parser.add_argument("--split-repeats", action="store_true", help="let identical rows fall into different folds")
    _add_switch(
        parser, "day_first",
        ("--day-first", "in the order column, 01/02/2024 is the first of February"),
        ("--month-first", "in the order column, 01/02/2024 is January the second"),
    )  # fmt: skip
    parser.add_argument("--task", choices=TASKS, help="what a target that holds numbers is (default: guessed)")
    bins = parser.add_mutually_exclusive_group()
    bins.add_argument("--bins", type=int, default=0, metavar="N", help="cut a numeric target into N even classes")
    bins.add_argument(
        "--cut", dest="cuts", type=float, action="append", default=[], metavar="X",
        help="cut a numeric target at this value; may be repeated",
    )  # fmt: skip
    _add_lists(parser, "NAME", {"--class-name": "a name for each class that is cut, from the lowest up"})


def read_recipe(options: Namespace) -> Recipe:
    roles = assign_roles(**{name: getattr(options, name) for name in ROLE_KEYWORDS})
    chosen = Options(
        options.bins,
        tuple(options.cuts),
        options.split_repeats,
        options.day_first,
        options.task,
        tuple(options.class_name),
    )
    return Recipe(open_file(options), options.target, roles, chosen)


def _add_lists(parser: _ActionsContainer, metavar: str, meanings: dict[str, str]) -> None:
    for flag, meaning in meanings.items():
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{meaning}; may be repeated")


def _add_switch(parser: _ActionsContainer, dest: str, on: tuple[str, str], off: tuple[str, str]) -> None:
    """Two flags, each with its help, that make a value true or false. Without either it is None."""
    either = parser.add_mutually_exclusive_group()
    for (flag, meaning), value in ((on, True), (off, False)):
        either.add_argument(flag, dest=dest, action="store_const", const=value, help=meaning)
