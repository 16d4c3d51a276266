"""Small pieces of English shared by messages, rules and summaries."""

import textwrap
from collections.abc import Iterable, Sequence
from difflib import get_close_matches


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted_list(names: Sequence[str], most: int = 6) -> str:
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def tally(counts: Iterable[tuple[str, int]], separator: str = ", ") -> str:
    """Each name with its count, which is in brackets since a name may be a number too."""
    return separator.join(f"{name} ({count:,})" for name, count in counts)


def suggestion(given: str, known: Iterable[str]) -> str:
    """What to try in place of a name that was not found."""
    names = list(known)
    by_folded = {name.casefold(): name for name in names}
    close = get_close_matches(given.casefold(), by_folded, n=1, cutoff=0.7)
    return f"Did you mean '{by_folded[close[0]]}'?" if close else f"Choose from {quoted_list(names, 20)}."


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100)


def percent(share: float) -> str:
    return f"{round(100 * share, 1) + 0.0:.1f}%".replace("-", "−")


def amount(value: float) -> str:
    """A number in a target's units: whole from 100 up, and else to three digits."""
    text = f"{value:,.0f}" if 99.95 <= abs(value) < 1e15 else f"{value + 0.0:.3g}"
    return text.replace("-", "−", int(value < 0))


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.2g} s"
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
