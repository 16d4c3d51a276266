"""What a column of text means: numbers as people type them, or categories."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

#: Blank in any column.
_ALWAYS_BLANK = {
    "", "?", "nan", "null", "<null>", "<na>", "\\n",
    "#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!",
}  # fmt: skip
#: Blank among numbers. Among words, "NA" may be Namibia.
_BLANK_AMONG_NUMBERS = _ALWAYS_BLANK | {"na", "n/a", "n.a.", "-", "--", "–", "—", ".", "..."}

#: Digits that are not a quantity: they have leading zeros, or are more than a float can hold.
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
LONGEST_WHOLE = 1e15
_DRESSING = re.compile(r"[%$€£¥₽₹]|\b(?:USD|EUR|GBP|CHF)\b|(?<=\d)[\s'’](?=\d{3}(?!\d))")
_FEW_NUMBERS = 10
_UNIT = re.compile(r"\d ?([^\d\s.,)][^\d\s]{0,7})$")
_PLAIN = str.maketrans("−–－．，０１２３４５６７８９", "---.,0123456789")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?|[+-]?inf(?:inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in (".,", ",.")
}
#: A spreadsheet runs a cell that starts like this. Exports put an apostrophe first, and reading takes it off.
FORMULA_START = re.compile(r"'*(?:[=@\t\r]|[+-](?=.*[^\d.+-]))", re.DOTALL)


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANK_AMONG_NUMBERS


def parse_number(cell: str, decimal: str) -> float | None:
    """The number in a cell such as `1,234.5`, `28,7`, `45%`, `$3` or `(12)`."""
    bare = _DRESSING.sub("", cell.translate(_PLAIN)).strip()
    if bare.startswith("(") and bare.endswith(")"):
        bare = "-" + bare[1:-1].strip()
    elif bare.endswith("-"):
        bare = "-" + bare[:-1]
    if not _NUMBER[decimal].fullmatch(bare):
        return None
    return float(bare.replace("." if decimal == "," else ",", "").replace(",", "."))


def is_number(cell: str) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells prove. `1,234` proves nothing; `1,23` and `1.234,5` prove the comma."""
    proofs: Counter[str] = Counter()
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if parse_number(cell, mark) is not None]
            if len(marks) == 1:
                proofs[marks[0]] += 1
    return proofs.most_common(1)[0][0] if proofs else None


def tidy(cell: str) -> str:
    text = " ".join(normalize("NFC", cell).split())
    return text[1:] if text.startswith("'") and FORMULA_START.match(text) else text


def read_numbers(cells: Sequence[str], counts: Sequence[int], decimal: str) -> tuple[list[float], list[int]] | None:
    """The value of each distinct cell, and the places of stray words, which become blanks. None for categories."""
    filled = [place for place, cell in enumerate(cells) if not is_blank(cell)]
    if len(filled) > _FEW_NUMBERS:
        cells = _without_unit(cells, [cells[place] for place in filled[:200]])
    first = [cells[place] for place in filled[:200]]
    if sum(map(is_number, first)) <= len(first) / 2 or any(map(CODE.fullmatch, first)):
        return None
    decimal = decimal_mark(first) or decimal
    numbers, strays = [math.nan] * len(cells), []
    for place in filled:
        cell = cells[place].lstrip("<>≤≥") if len(filled) > _FEW_NUMBERS else cells[place]  # a detection limit
        number = parse_number(cell, decimal)
        if number is None:  # rows pasted in from a table with the other mark
            number = parse_number(cell, "." if decimal == "," else ",")
        if number is None:
            strays.append(place)
        else:
            numbers[place] = number
    # A word among a few numbers ("1", "2", "3 or more") is a category; among many, it is a slip or a marker.
    rare = len(strays) <= 3 or sum(counts[place] for place in strays) <= 0.1 * sum(counts[place] for place in filled)
    return (numbers, strays) if not strays or (rare and len(filled) - len(strays) > _FEW_NUMBERS) else None


def _without_unit(cells: Sequence[str], first: Sequence[str]) -> Sequence[str]:
    """`1.2 kg` is 1.2, if nearly all of the column is in kg."""
    units = Counter(match[1] for cell in first if (match := _UNIT.search(cell)))
    unit = next((unit for unit, count in units.items() if count > 0.9 * len(first)), None)
    return cells if unit is None else [cell.removesuffix(unit).rstrip() for cell in cells]


def read_categories(cells: Sequence[str], counts: Sequence[int]) -> list[str | None]:
    """The category of each distinct cell: None for a blank, and the usual spelling for a slip of letter case."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in zip(cells, counts, strict=True):
        spellings[cell.lower()][cell] += count
    return [None if cell.lower() in _ALWAYS_BLANK else _usual_spelling(cell, spellings[cell.lower()]) for cell in cells]


def _usual_spelling(cell: str, spellings: Counter[str]) -> str:
    if len(spellings) == 1:
        return cell
    usual, usual_count = spellings.most_common(1)[0]
    if len(cell) < 3 and cell.lower() != "no":  # in short codes, such as the genotypes AA and Aa, case is meaning
        return usual if spellings[cell] <= usual_count / 50 else cell
    plain = (cell.lower(), cell.upper(), cell.title(), cell.capitalize())
    return usual if (cell in plain and usual in plain) or spellings[cell] <= usual_count / 10 else cell
