"""A condition in words, and the way that rules spell names and numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_KEYWORD = re.compile(r"\b(?:IF|AND|THEN|OTHERWISE)\b")


@dataclass(frozen=True)
class Phrase:
    """Reads as "<column> is <value> (<detail>)"."""

    column: str
    value: str
    detail: str = ""
    #: All the categories of a condition that has too many to name.
    members: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = f"{quoted(self.column)} is {self.value}"
        return f"{words} ({self.detail})" if self.detail else words


def quoted(name: str) -> str:
    """In quotes only if it could pass for a part of the rule itself."""
    return f"“{name}”" if _KEYWORD.search(name) else name


def either(names: list[str]) -> str:
    return " or ".join(f"“{name}”" if " or " in name else quoted(name) for name in names)


def exactly(number: float) -> str:
    return f"{number + 0.0:{',' if abs(number) >= 10_000 else ''}.15g}"


def signed(number: float) -> str:
    """With a true minus sign."""
    return f"−{exactly(-number)}" if number < 0 else exactly(number)


def starting_points_text(points: Mapping[str, float], most: int | None = None) -> str:
    """The classes that have any points, highest first."""
    leading = sorted(filter(points.get, points), key=lambda label: -points[label])
    listed = [f"{points[label]:g} for {label}" for label in leading[:most]] + ["…"] * bool(most and len(leading) > most)
    return f"starting points: {', '.join(listed)}" if listed else "every class starts with 0 points"


def whole_percent(share: float) -> str:
    """Whole percents, except where rounding would claim none or all."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
