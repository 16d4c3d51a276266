"""A quick way through very wide tables, where what pandas spends on each column outweighs the parsing."""

import io
from collections.abc import Collection
from itertools import islice

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles
from subsetlab.io.cells import BLANK_SPELLINGS
from subsetlab.io.grid import Grid
from subsetlab.io.parallel import parallel_map
from subsetlab.io.readers.layout import Layout
from subsetlab.io.readers.source import Source

_CELLS_A_BATCH = 400_000


def read_wide(source: Source, layout: Layout, texts: Collection[int]) -> Grid | None:
    """Full lines of numbers, with text at their ends only, parsed as one long column. None for any other table."""
    count, separator = len(layout.names), layout.separator
    numeric = [index for index in range(count) if index not in texts]
    if not numeric or numeric[-1] - numeric[0] >= len(numeric) or separator in (" ", layout.decimal):
        return None
    before, after = numeric[0], count - 1 - numeric[-1]

    def parse(lines: list[str]) -> tuple[Doubles, list[list[str]]]:
        middles, ends = [], []
        for line in lines:
            *leading, rest = line.split(separator, before)
            middle, *trailing = rest.rsplit(separator, after)
            words = [word[1:-1] if word[:1] == word[-1:] == '"' else word for word in (*leading, *trailing)]
            if line.count(separator) != count - 1 or '"' in middle or any('"' in word for word in words):
                raise ValueError("not a full line of plain cells")
            middles.append(middle)
            ends.append(words)
        return parse_numbers(middles, layout).reshape(len(lines), len(numeric)).T, ends

    lines = (line.rstrip("\r\n") for line in source.open(layout.body_line, reporting=True))
    filled = islice(filter(None, lines), source.request.max_rows)
    batches = iter(lambda: list(islice(filled, max(1, _CELLS_A_BATCH // count))), [])
    try:
        parsed = parallel_map(parse, batches, len(source.content))
    except ValueError:
        return None
    ends = np.array([words for _, batch in parsed for words in batch], object)
    grid = Grid(list(layout.names), np.empty((count, len(ends))))
    np.concatenate([numbers for numbers, _ in parsed], axis=1, out=grid.values[before : count - after])
    for index, words in zip(sorted(texts), ends.T, strict=True):
        grid.set_text(index, np.where(words == "", np.array(None), words))
    return grid


def parse_numbers(lines: list[str], layout: Layout) -> Doubles:
    """Every cell of these lines. Raises ValueError if one is neither a number nor a blank."""
    text = "\n".join(["numbers", *lines, ""]).replace(layout.separator, "\n")
    return pd.read_csv(
        io.BytesIO(text.encode()), sep=layout.separator, decimal=layout.decimal, dtype=float, low_memory=False,
        na_values=BLANK_SPELLINGS, keep_default_na=False, skip_blank_lines=False, skipinitialspace=" " in text,
    )["numbers"].to_numpy()  # fmt: skip
