"""Column names."""

from collections import Counter
from collections.abc import Sequence

from subsetlab.phrases import quoted_list


def unique_names(given: Sequence[str], notices: list[str]) -> tuple[str, ...]:
    """Number the unnamed and repeated columns, never taking a name that another column has."""
    taken, seen, names, renamed = set(given), set(), [], []
    if len(taken) == len(given) and "" not in taken:
        return tuple(given)
    suffixes: Counter[str] = Counter()
    for place, original in enumerate(given):
        name = original
        if not name or name in seen:
            name = stem = original or f"column_{place + 1}"
            while name in taken:
                suffixes[stem] += 1
                name = f"{stem}_{suffixes[stem] + 1}"
            taken.add(name)
            if original:
                renamed.append(name)
        seen.add(name)
        names.append(name)
    if renamed:
        notices.append(f"Repeated column names were numbered: {quoted_list(renamed)}.")
    return tuple(names)
