"""LIBSVM text: a label, then `index:value` for each value that is not 0."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from subsetlab.errors import InputError
from subsetlab.io.grid import Grid, check_size
from subsetlab.io.origin import Origin
from subsetlab.io.readers.source import Source

_LINE = re.compile(r"\s*[+-]?[\d.]+(?:e[+-]?\d+)?(?:\s+qid:\d+)?((?:\s+\d+:[^\s:,;]+)*+)\s*(?:#.*)?", re.DOTALL)


def is_libsvm(first_lines: list[str]) -> bool:
    matches = [_LINE.fullmatch(line) for line in first_lines if not line.startswith("#")][:3]
    return all(matches) and any(match and match[1] for match in matches)


class _Lines(io.BytesIO):
    """Yields one line at a time, so that the window's thread gets the GIL and an error has a line number."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source, self.number = source, 0

    def __iter__(self) -> Iterator[bytes]:
        lines = islice(self._source.open(reporting=True), self._source.request.max_rows)
        for self.number, line in enumerate(lines, 1):
            yield line.encode()


def read_libsvm(source: Source) -> Grid:
    from sklearn.datasets import load_svmlight_file  # slow to import

    lines = _Lines(source)
    try:
        matrix, labels = load_svmlight_file(lines, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"line {lines.number} is not a label followed by rising index:value pairs.") from error
    first = 0 if (matrix.indices == 0).any() else 1
    rows, end = matrix.shape
    check_size(rows, end)
    values = np.zeros((end - first + 1, rows))
    values[matrix.indices - first, np.repeat(np.arange(rows), np.diff(matrix.indptr))] = matrix.data
    values[-1] = labels
    names = [*(f"feature_{index}" for index in range(first, end)), "class"]
    return Grid(names, values, origin=Origin("LIBSVM", target=len(names) - 1))
