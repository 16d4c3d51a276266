"""The options that say how to read a table, and what its columns are for."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from subsetlab.data.dataset import NO_TARGET, Dataset, Options
from subsetlab.data.readers import open_table
from subsetlab.data.roles import assign_roles
from subsetlab.data.table import Table


def add_file_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV or TSV file, gzipped or not")


def open_file(options: Namespace, path: Path) -> Table:
    """A table, read as the options of `add_file_arguments` say."""
    return open_table(path)


def add_dataset_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser)
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--target", metavar="COL", help="the column to predict (default: guessed)")
    target.add_argument(
        "--no-target", dest="target", action="store_const", const=NO_TARGET,
        help="predict nothing: find columns that represent the whole table",
    )  # fmt: skip
    for flag, meaning in {
        "--keep": "a column that every subset holds",
        "--exclude": "a column that no subset holds",
        "--include": "offer a column that would be set aside",
    }.items():
        parser.add_argument(flag, action="append", default=[], metavar="COL", help=f"{meaning}; may be repeated")
    parser.add_argument("--group", metavar="COL", help="rows with the same value are held out together")
    parser.add_argument("--order", metavar="COL", help="a date or number that says which rows came later")
    parser.add_argument("--split-repeats", action="store_true", help="let identical rows fall into different folds")
    dates = parser.add_mutually_exclusive_group()
    dates.add_argument("--day-first", action="store_const", const=True, help="01/02/2024 is the first of February")
    dates.add_argument(
        "--month-first", dest="day_first", action="store_const", const=False, help="01/02/2024 is January the second"
    )
    bins = parser.add_mutually_exclusive_group()
    bins.add_argument("--bins", type=int, default=0, metavar="N", help="cut a numeric target into N even classes")
    bins.add_argument(
        "--cut", dest="cuts", type=float, action="append", default=[], metavar="X",
        help="cut a numeric target at this value; may be repeated",
    )  # fmt: skip


def read_dataset(options: Namespace) -> Dataset:
    roles = assign_roles(**{name: getattr(options, name) for name in ("keep", "exclude", "include", "group", "order")})
    chosen = Options(options.bins, tuple(options.cuts), options.split_repeats, options.day_first)
    return Dataset(open_file(options, options.file), options.target, roles, chosen)
