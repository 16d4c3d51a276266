"""GenePattern's expression tables (.gct), which have a gene in each row, and their class files (.cls)."""

from dataclasses import replace
from pathlib import Path

from subsetlab.errors import InputError
from subsetlab.io.grid import Grid
from subsetlab.io.origin import Origin, ReadOptions
from subsetlab.io.readers.delimited import read_transposed
from subsetlab.io.readers.layout import Layout, find_decimal, find_separator
from subsetlab.io.readers.source import Request, Source, unpacked_path
from subsetlab.phrases import counted


def read_gct(source: Source) -> Grid:
    separator, head = find_separator(source.with_options(ReadOptions()))
    sizes = [cell for cell in head[1].cells if cell] if len(head) > 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise InputError("its second line should give the numbers of genes and samples, above a header and the genes.")
    # Version 1.2 has one column of descriptions. Version 1.3 counts such columns, and the rows that describe samples.
    genes, samples, descriptions, traits = map(int, [*sizes, "1", "0"][:4])
    header, body = head[2], head[3:]
    decimal, _ = find_decimal(source, separator, body)
    layout = Layout(separator, decimal, header.cells, header.row, header.line, body)
    whole = replace(source, request=replace(source.request, max_rows=None, keep_cells=False))
    grid = read_transposed(whole, layout, range(1, 1 + descriptions), named=True)
    if grid.values.shape != (1 + traits + genes, samples):
        raise InputError(
            f"it declares {counted(genes, 'gene')} and {counted(samples, 'sample')}, but holds "
            f"{len(grid.values) - 1 - traits:,} and {grid.values.shape[1]:,}. Is the file cut off?"
        )

    labels = companion(source.path, ".cls") if source.path else None
    if labels is None:
        grid.notices.append("No .cls file of the same name stands beside it, so it has no class labels.")
    else:
        grid.add_labels("class", _read_cls(labels, samples))
    target = len(grid.names) - 1 if labels else None
    grid.origin = Origin(
        "GenePattern", ReadOptions(decimal=decimal), target=target, lacks_target=not labels, set_aside={0: "an ID"}
    )
    return grid


def companion(path: Path, suffix: str) -> Path | None:
    """The file beside this one that has its name and the other suffix."""
    stem = unpacked_path(path).stem
    alike = (other for other in sorted(path.parent.iterdir()) if unpacked_path(other).stem == stem)
    return next((other for other in alike if unpacked_path(other).suffix.lower() == suffix), None)


def _read_cls(path: Path, samples: int) -> list[str]:
    lines = [words for line in Source.of_file(path, Request()).open() if (words := line.replace("#", "# ").split())]
    if len(lines) < 3 or lines[1][0] != "#":
        raise InputError(f"{path.name} should have three lines: the counts, '#' and the class names, and the labels.")
    names, labels = lines[1][1:], [label for words in lines[2:] for label in words]
    if len(labels) != samples:
        raise InputError(f"it has {counted(samples, 'sample')}, but {path.name} has {counted(len(labels), 'label')}.")
    used = list(dict.fromkeys(labels))
    if set(used) <= set(names):
        return labels
    # Labels count the names from 0. Any other symbols stand for the names in order of first appearance.
    numbered = {str(index): name for index, name in enumerate(names)}
    if set(used) <= numbered.keys():
        return [numbered[label] for label in labels]
    if len(used) != len(names):
        raise InputError(f"{path.name} names {counted(len(names), 'class', 'classes')}, but uses {len(used)}.")
    return [names[used.index(label)] for label in labels]
