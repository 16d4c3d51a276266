"""Column names."""

import re
from collections import Counter
from collections.abc import Sequence

from subsetlab.phrases import quoted_list

#: Names that mark a column as the target, the surest first.
TARGET_NAMES = (
    re.compile(r"target|class|class[ _]?label|label|класс|类别", re.IGNORECASE),
    re.compile(r"y|outcome|response|diagnosis|species|churn(ed)?|survived|attrition|fraud", re.IGNORECASE),
)


def unique_names(given: Sequence[str], notices: list[str]) -> tuple[str, ...]:
    """Number the unnamed and repeated columns, never taking a name that another column has."""
    taken, seen, names, renamed = set(given), set(), [], []
    if len(taken) == len(given) and "" not in taken:
        return tuple(given)
    suffixes: Counter[str] = Counter()
    for index, original in enumerate(given):
        name = original
        if not name or name in seen:
            name = stem = original or f"column_{index + 1}"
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
