"""The order of classes that are grades: numbers, ranges, letter grades or the words of a usual scale."""

import re
from collections.abc import Callable, Sequence

from subsetlab.io.cells import decimal_mark, parse_number

# Each runs from the lowest to the highest. A slash joins words for the same step.
_SCALES = (
    "none/no/zero, very low/lowest, low/lo, medium low/lower middle, medium/med/mid/middle/moderate/normal/average, "
    "medium high/upper middle, high/hi, very high/highest, critical/extreme/urgent",
    "terrible/awful/very bad/very poor/worst, bad/poor, below average, fair, average/ok/okay/neutral/satisfactory/"
    "acceptable/typical/medium, above average, good, better, very good/great, excellent, outstanding/best",
    "strongly disagree, disagree, somewhat disagree/slightly disagree, neutral/undecided/neither/"
    "neither agree nor disagree, somewhat agree/slightly agree, agree, strongly agree",
    "very dissatisfied/very unsatisfied, dissatisfied/unsatisfied, somewhat dissatisfied, neutral/"
    "neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
    "very negative, negative, neutral, positive, very positive",
    "never, rarely/seldom, occasionally, sometimes, often/frequently, usually/very often, always",
    "none/absent/normal, minimal, mild/minor/slight, moderate, major/serious, severe, very severe/critical",
    "tiny/very small/extra small/xs, small/s, medium/m, large/big/l, very large/extra large/xl, huge/xxl",
    "short, medium, long",
    "bronze, silver, gold, platinum",
    "i, ii, iii, iv, v, vi",
)
_STEPS = [
    {word: float(step) for step, words in enumerate(scale.split(", ")) for word in words.split("/")}
    for scale in _SCALES
]
_LETTER = re.compile(r"([A-G])([+\-−]?)")
_STEM = re.compile(r"^(?:grade|stage|level|tier) | (?:risk|priority|quality)$")
_NUMBERED = re.compile(
    r"(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>=?|≥|over|above|more than))?"
    r"[\s(\[]*[$€£¥]?\s*(?P<number>[-−]?\d+(?:[.,]\d+)*)"
    r"(?:\s*(?:[-\u2013]|to)\s*[$€£¥]?(?P<upper>\d+(?:[.,]\d+)*))?\+?\s*(?P<unit>[a-z]*)"
)
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_MINUTES = {"minute": 1.0, "hour": 60.0, "day": 1440.0, "week": 10_080.0, "month": 43_830.0, "year": 525_960.0}


def grade_order(classes: Sequence[str]) -> list[int] | None:
    """The indices of three or more classes along their scale, or None unless each has a step of its own on one."""
    if len(classes) < 3:
        return None
    words = [_STEM.sub("", name.casefold().replace("_", " ")) for name in classes]
    spaced = [" ".join(re.sub(r"(?<=[a-z])-", " ", word).split()) for word in words]
    readers: list[tuple[Callable[[str], object], Sequence[str]]] = [
        (_number_reader(words), words),
        (_letter_step, classes),
        *((steps.get, spaced) for steps in _STEPS),
    ]
    for read, labels in readers:
        steps: list = list(map(read, labels))
        if None not in steps and len(set(steps)) == len(steps):
            return sorted(range(len(steps)), key=steps.__getitem__)
    return None


def _number_reader(labels: Sequence[str]) -> Callable[[str], tuple[float, int] | None]:
    """'under 10' comes before '10-19', '10' before 'over 10', and '6 months' before '1 year'."""
    matches = [found for found in map(_NUMBERED.match, labels) if found]
    mark = decimal_mark(found["number"] for found in matches) or "."
    units = {found["unit"].removesuffix("s") for found in matches}
    sizes = _MULTIPLES | (_MINUTES if len(units & _MINUTES.keys()) > 1 else {})
    if units & _MULTIPLES.keys() == {"m"}:  # alone, it may be metres or months
        del sizes["m"]

    def read(label: str) -> tuple[float, int] | None:
        if not (found := _NUMBERED.match(label)) or (number := parse_number(found["number"], mark)) is None:
            return None
        upper = parse_number(found["upper"], mark) if found["upper"] else None
        if upper is None or number < upper:  # the unit of '50-100k' is for both ends, unlike that of '500-1k'
            number *= sizes.get(found["unit"].removesuffix("s"), 1)
        return number, bool(found["above"]) - bool(found["below"])

    return read


def _letter_step(label: str) -> tuple[str, int] | None:
    """A comes first, as it is listed."""
    found = _LETTER.fullmatch(label)
    return (found[1], {"+": -1, "": 0}.get(found[2], 1)) if found else None
