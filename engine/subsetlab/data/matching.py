"""Reading a new table in the terms of an earlier one.

A file is typed on its own, so the same column can come out differently: codes may look like numbers, and a few
numbers beside a word may look like categories.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import numpy as np

from subsetlab.data.table import UNTICKED, Table
from subsetlab.errors import InputError
from subsetlab.io import cells
from subsetlab.phrases import counted, quoted_list, suggestion
from subsetlab.roles import Kind

_BOOLEANS = {"false": "0", "true": "1"}


def match_columns(table: Table, wanted: Mapping[str, Sequence[str] | None]) -> Table:
    """Exactly the wanted columns, found by name: as numbers (None), or coded by the given categories.

    What cannot be read so becomes a blank, and a notice says so.
    """
    indices = find_columns(table, list(wanted))
    kinds = {
        table.names[index]: _kind(table, index, each) for index, each in zip(indices, wanted.values(), strict=True)
    }
    table = table.retyped({name: kind for name, kind in kinds.items() if kind})
    values, notices = np.empty((len(wanted), table.row_count)), list(table.notices)
    for out, index, (name, categories) in zip(values, indices, wanted.items(), strict=True):
        if categories is None and index not in table.categories:
            out[:] = table.values[index]
            continue
        codes, spellings = table.as_categories(index, slice(None))
        read = _as_codes(spellings, categories or ())
        blank = categories.index(UNTICKED) if categories and UNTICKED in categories else math.nan
        out[:] = np.array([*(blank if value is None else value for value in read), blank])[codes]

        if lost := [code for code, value in enumerate(read) if value is not None and math.isnan(value)]:
            examples = quoted_list([spellings[code] for code in lost], 3)
            if categories is None and len(lost) > 1:
                raise InputError(f"In {table.name}, '{name}' should hold numbers, but holds {examples}.")
            kind = "no number" if categories is None else "an unknown category"
            count = counted(int(np.isin(codes, lost).sum()), "row")
            notices.append(f"'{name}' has {kind} in {count}, read as blank: {examples}.")
    empty = [name for name, column in zip(wanted, values, strict=True) if np.isnan(column).all()]
    if empty and table.row_count > 1:
        notices.append(f"No row has a usable value in {quoted_list(empty)}.")
    nominal = {index: tuple(each) for index, each in enumerate(wanted.values()) if each is not None}
    return Table(table.name, tuple(wanted), values, nominal, tuple(notices), table.source)


def find_columns(table: Table, names: Sequence[str]) -> list[int]:
    """Case, spaces and underscores are ignored where the match is still unique."""
    known, exact = {name: index for index, name in enumerate(table.names)}, set(names)
    unmatched = [name for name in table.names if name not in exact]
    sought, alike = Counter(map(_name_key, exact - known.keys())), defaultdict(list)
    for name in unmatched if sought else ():
        alike[_name_key(name)].append(name)
    substitutes = {key: own[0] for key, own in alike.items() if len(own) == sought[key] == 1}
    found = {name: name if name in known else substitutes.get(_name_key(name)) for name in names}
    missing = [name for name, match in found.items() if match is None]
    if missing:
        advice = suggestion(missing[0], unmatched) if len(missing) == 1 and unmatched else ""
        noun = "column" if len(missing) == 1 else "columns"
        hint = f" {advice}" if advice.endswith("?") else ""
        raise InputError(f"{table.name} lacks the {noun} {quoted_list(missing, 20)}.{hint}")
    return [known[match] for match in found.values() if match is not None]


def _name_key(name: str) -> str:
    return cells.tidy(name).casefold().replace("_", "").replace(" ", "")


def _kind(table: Table, index: int, categories: Sequence[str] | None) -> Kind | None:
    """The type in which a column must be read again from its text, if its own will not do."""
    if categories is not None:
        return Kind.EXACT if index in table.originals else None
    numeric = any(character.isdigit() for cell in table.categories.get(index, ()) for character in cell)
    return Kind.NUMBER if numeric else None


def _as_codes(spellings: Sequence[str], categories: Sequence[str]) -> list[float | None]:
    """None for a blank, and NaN for an unknown category. Case and leading zeros are ignored if that is unambiguous."""
    exact = {category: code for code, category in enumerate(categories)}
    if all(cell in exact for cell in spellings):
        return [exact[cell] for cell in spellings]
    keys = [_cell_key(category) for category in categories]
    uses = Counter(keys)
    loose = {key: code for code, key in enumerate(keys) if uses[key] == 1}
    return [
        exact.get(cell, loose.get(_cell_key(cell), None if cells.is_blank(cell) else math.nan)) for cell in spellings
    ]


def _cell_key(cell: str) -> str | float:
    cell = _BOOLEANS.get(cell.lower(), cell)
    number = cells.parse_number(cell, cells.decimal_mark([cell]) or ".")
    if number is not None and abs(number) < cells.LONGEST_WHOLE:
        return number
    return normalize("NFKC", cell).casefold().rstrip(".。")
