"""Cutting a wide table down to its most promising columns before a search."""

from subsetlab.parameters import Choice, Number

_WIDE = 100
_USUALLY_KEPT = 50

PARAMETERS = (
    Number(
        "screen", "Screen down to", None,
        f"Search only this many of the best-ranked columns; 0 searches all. Automatic keeps {_USUALLY_KEPT} when "
        f"there are more than {_WIDE}.",
        0, 1_000_000, unset="auto", step=10,
    ),
    Choice(
        "ranker", "Screen by", "forest",
        "How screening ranks columns. The Fisher score looks at one column at a time; a forest also sees columns "
        "that matter together.",
        {"forest": "Forest importance", "fisher": "Fisher score"}, advanced=True,
    ),
)  # fmt: skip


def screen_size(setting: int | None, width: int) -> int:
    """How many of `width` columns the search gets."""
    if setting is None:
        return _USUALLY_KEPT if width > _WIDE else width
    return min(setting or width, width)
