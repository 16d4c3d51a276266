"""What a column of text means: numbers as people type them, or categories."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from unicodedata import normalize

#: Blank in any column.
_ALWAYS_BLANK = {
    "", "?", "nan", "nat", "null", "<null>", "<na>", "\\n",
    "#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!", "#spill!", "#calc!",
    "#nv", "#wert!", "#zahl!", "#bezug!", "#valeur!", "#н/д", "#знач!", "#дел/0!",
}  # fmt: skip
#: Blank among numbers. Among words, "NA" may be Namibia.
_BLANK_AMONG_NUMBERS = _ALWAYS_BLANK | {"na", "n/a", "n.a.", "-", "--", "–", "—", ".", "..", "..."}
#: Those in their usual letter cases, for a parser that takes a list.
BLANK_SPELLINGS = sorted({"NaN", "NaT", "Null", *_BLANK_AMONG_NUMBERS, *map(str.upper, _BLANK_AMONG_NUMBERS)})

#: Digits that are not a quantity: they have leading zeros, or are more than a float can hold.
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
LONGEST_WHOLE = 1e15
_DECORATION = re.compile(r"[%$€£¥₽₹]|\b(?:USD|EUR|GBP|CHF)\b|(?<=\d)[\s'’](?=\d{3}(?!\d))")
_FEW_NUMBERS = 10
_ENOUGH_EVIDENCE = 150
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
# The usual cases, which are worth reading in one step.
_SIMPLE = {
    mark: re.compile(rf"[$€£]?(-?(?:\d+|[1-9]\d{{0,2}}(?:[{other}]\d{{3}})+)(?:[{mark}]\d+)?) ?[%€]?", re.ASCII)
    for mark, other in (".,", ",.")
}
_DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([AaPp])[Mm])?")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
#: A spreadsheet runs a cell that starts like this. Exports put an apostrophe first, and reading takes it off.
FORMULA_START = re.compile(r"'*(?:[=@\t\r]|[+-](?=.*[^\d.+-]))", re.DOTALL)


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANK_AMONG_NUMBERS


def parse_number(cell: str, decimal: str) -> float | None:
    """The number in a cell such as `1,234.5`, `28,7`, `45%`, `$3` or `(12)`."""
    simple = _SIMPLE[decimal].fullmatch(cell)
    bare = simple[1] if simple else _undecorated(cell)
    if not simple and not _NUMBER[decimal].fullmatch(bare):
        return None
    return float(bare.replace(",", "") if decimal == "." else bare.replace(".", "").replace(",", "."))


def _undecorated(cell: str) -> str:
    bare = _DECORATION.sub("", cell.translate(_PLAIN)).strip()
    if bare == "-" and bare != cell.translate(_PLAIN):  # the accounting format's zero: $ -
        return "0"
    if bare.startswith("(") and bare.endswith(")"):
        return "-" + bare[1:-1].strip()
    return "-" + bare[:-1] if bare.endswith("-") else bare


def is_number(cell: str) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells prove. `1,234` proves nothing; `1,23` and `1.234,5` prove the comma."""
    evidence: Counter[str] = Counter()
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if parse_number(cell, mark) is not None]
            if len(marks) == 1:
                evidence[marks[0]] += 1
                if evidence[marks[0]] == _ENOUGH_EVIDENCE:
                    break
    return evidence.most_common(1)[0][0] if evidence else None


def tidy(cell: str) -> str:
    text = " ".join(normalize("NFC", cell).split())
    return text[1:] if text.startswith("'") and FORMULA_START.match(text) else text


def read_numbers(
    cells: Sequence[str], counts: Sequence[int], decimal: str, forced: bool = False
) -> tuple[list[float], list[int]] | None:
    """The value of each distinct cell, and the indices of stray words, which become blanks.

    None if these are categories, unless `forced`.
    """
    first = list(islice((cell for cell in cells if not is_blank(cell)), 200))
    many = forced or len(first) > _FEW_NUMBERS
    unit = _shared_unit(first) if many else ""
    first = [cell.removesuffix(unit).rstrip() for cell in first]
    if not forced and (sum(map(is_number, first)) <= len(first) / 2 or any(map(CODE.fullmatch, first))):
        return None
    decimal = decimal_mark(first) or decimal
    numbers, strays, blanks = [math.nan] * len(cells), list[int](), list[int]()
    for index, cell in enumerate(cells):
        number = parse_number(cell.removesuffix(unit), decimal)
        if number is None:
            cell = cell.removesuffix(unit).lstrip("<>≤≥") if many else cell  # a detection limit
            number = parse_number(cell, decimal)
        if number is None:  # rows pasted in from a table with the other mark
            number = parse_number(cell, "." if decimal == "," else ",")
        if number is not None:
            numbers[index] = number
        else:
            (blanks if is_blank(cells[index]) else strays).append(index)
    # A word among a few numbers ("1", "2", "3 or more") is a category; among many, it is a typo or a marker.
    filled = sum(counts) - sum(counts[index] for index in blanks)
    rare = len(strays) <= 3 or sum(counts[index] for index in strays) <= 0.1 * filled
    numeric = forced or not strays or (rare and len(cells) - len(blanks) - len(strays) > _FEW_NUMBERS)
    return (numbers, strays) if numeric else None


def _shared_unit(cells: Sequence[str]) -> str:
    """`1.2 kg` is 1.2, if nearly all of the column is in kg."""
    units = Counter(match[1] for cell in cells if (match := _UNIT.search(cell)))
    return next((unit for unit, count in units.items() if count > 0.9 * len(cells)), "")


def read_durations(cells: Sequence[str]) -> list[float] | None:
    """Seconds for each distinct cell, if the column holds many times such as `1:05`, `0:01:05` or `2 days 03:00:00`."""
    if len(cells) <= _FEW_NUMBERS:
        return None
    seconds = []
    for cell in cells:
        if match := _DURATION.fullmatch(cell):
            days, hours, minutes, rest = (float(part or 0) for part in match.groups()[:4])
            hours = hours % 12 + 12 * (match[5] in "Pp") if match[5] else hours
            seconds.append(((days * 24 + hours) * 60 + minutes) * 60 + rest)
        elif is_blank(cell):
            seconds.append(math.nan)
        else:
            return None
    return seconds


def is_empty(cell: str) -> bool:
    """Blank even among words."""
    return cell.lower() in _ALWAYS_BLANK


def usual_spellings(cells: Sequence[str], counts: Sequence[int]) -> dict[str, str]:
    """The usual spelling of each cell that is a variant: in letter case, full-width letters or a closing full stop."""
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in zip(cells, counts, strict=True):
        forms[cell.translate(_NARROW).removesuffix(".").removesuffix("。")][cell] = count
    cases: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for form, spellings in forms.items():
        cases[form.lower()][form] = spellings.total()
    usual: dict[str, str] = {}
    for form, spellings in forms.items():
        meant = _usual_case(form, cases[form.lower()])
        usual |= dict.fromkeys(spellings, meant if meant in forms[meant] else forms[meant].most_common(1)[0][0])
    return {cell: meant for cell, meant in usual.items() if cell != meant}


def _usual_case(cell: str, spellings: Counter[str]) -> str:
    if len(spellings) == 1:
        return cell
    usual, usual_count = spellings.most_common(1)[0]
    if len(cell) < 3 and cell.lower() != "no":  # in short codes, such as the genotypes AA and Aa, case is meaning
        return usual if spellings[cell] <= usual_count / 50 else cell
    plain = (cell.lower(), cell.upper(), cell.title(), cell.capitalize())
    return usual if (cell in plain and usual in plain) or spellings[cell] <= usual_count / 10 else cell
