"""From the files and folders that an experiment lists to named data sets."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from subsetlab.data.dataset import Dataset
from subsetlab.data.opening import open_table, read_table, reading_keywords
from subsetlab.data.table import number_in_order
from subsetlab.data.target.column import UNDECIDED
from subsetlab.errors import InputError
from subsetlab.experiments.design import DatasetSpec
from subsetlab.io.origin import SUFFIXES, ReadOptions
from subsetlab.io.readers.source import unpacked_path
from subsetlab.roles import Role
from subsetlab.tasks import CancellationToken


def short_name(path: Path) -> str:
    return unpacked_path(path).stem


def tables_in(folder: Path) -> list[Path]:
    """Hidden files and Excel's lock files are left out."""
    try:
        found = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.is_file()]
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    found = [path for path in found if not path.name.startswith((".", "~$"))]
    if not found:
        raise InputError(f"The folder {folder} holds no tables.")
    return sorted(found, key=lambda path: path.name.casefold())


def read_source(source: DatasetSpec) -> Dataset:
    try:
        dataset = read_table(source.path, source.target, **source.reading)
    except InputError as error:
        raise InputError(str(error) if source.path.name in str(error) else f"{source.path.name}: {error}") from error
    if not dataset.target:
        raise InputError(f"{source.path.name}: a comparison needs a target.")
    return dataset


def column_names(source: DatasetSpec) -> tuple[str, ...]:
    given = {key: value for key, value in source.reading.items() if hasattr(ReadOptions(), key)}
    return open_table(source.path, ReadOptions(**given)).names


def with_target(source: DatasetSpec, target: str) -> DatasetSpec:
    """What was chosen about another target, such as its cuts, is dropped."""
    if target == source.target:
        return source
    reading = {key: value for key, value in source.reading.items() if key not in UNDECIDED}
    return replace(source, target=target, reading=reading)


def source_of(dataset: Dataset) -> DatasetSpec:
    """The source that reads a data set's file as it was read, with the same roles."""
    if (path := dataset.table.source) is None:
        raise InputError("An experiment reads its data sets from files. Save this table as a file, and add that.")
    keywords = reading_keywords(dataset).items()
    reading = {key: list(value) if isinstance(value, tuple) else value for key, value in keywords}  # as TOML gives them
    source = DatasetSpec(path, dataset.target, None, reading)
    if identify(read_source(source)) != identify(dataset):
        raise InputError(f"{path.name} has changed since it was opened. Open it again, and then add it.")
    return source


def read_sources(
    sources: Iterable[DatasetSpec], token: CancellationToken
) -> tuple[list[DatasetSpec], list[Dataset], list[str]]:
    """One named source and one data set for each table, and notices. Only a folder may hold unreadable files."""
    files: list[DatasetSpec] = []
    datasets: list[Dataset] = []
    notices: list[str] = []
    for source in sources:
        is_folder = source.path.is_dir()
        listed = [replace(source, path=path, name=None) for path in tables_in(source.path)] if is_folder else [source]
        for file in listed:
            token.checkpoint()
            try:
                dataset = read_source(file)
            except InputError as error:
                if not is_folder:
                    raise
                notices.append(f"Left out: {error}")
                continue
            files.append(replace(file, target=dataset.target))
            datasets.append(dataset)
    if not datasets:
        raise InputError(f"No data set can be used. {' '.join(notices[:3])}")
    names = distinct([file.name or short_name(file.path) for file in files])
    notices += [f"{name}: {notice}" for name, each in zip(names, datasets, strict=True) for notice in each.notices]
    return [replace(file, name=name) for file, name in zip(files, names, strict=True)], datasets, notices


def identify(dataset: Dataset) -> str:
    """Equal for data sets on which every run gives the same result."""
    sample, labels = dataset.sample, dataset.resolution.labels
    if dataset.classes and not dataset.resolution.cuts:  # stored results number grade words in alphabetical order
        labels = number_in_order(dataset.table.values[dataset.table.find(dataset.target), sample.rows])[1]
    grouped = Role.GROUP in dataset.roles.values()
    digest = hashlib.sha256(repr((dataset.table.checksum, dataset.target, grouped)).encode())
    for part in (sample.columns, dataset.required, sample.rows, labels, sample.groups, dataset.resolution.times):
        digest.update(b"|" if part is None else part.tobytes() + b"|")
    return digest.hexdigest()


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken: dict[str, None] = {}
    for name in names:
        numbered = (name if number == 1 else f"{name} {number}" for number in range(1, len(names) + 2))
        taken[next(each for each in numbered if each not in taken)] = None
    return list(taken)
