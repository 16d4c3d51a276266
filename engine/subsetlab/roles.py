"""What the user says a column is, and what it is for."""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import TypeVar

from subsetlab.errors import InputError


class Role(Enum):
    INPUT = "input"
    KEEP = "must keep"
    IGNORE = "ignore"
    GROUP = "group"
    ORDER = "order"


#: At most one column has each of these.
SINGLE_ROLES = (Role.GROUP, Role.ORDER)


class Kind(Enum):
    NUMBER = "number"
    CATEGORY = "category"
    #: Categories in which `Yes` and `yes` stay two.
    EXACT = "category, exactly as spelled"


Choice = TypeVar("Choice", Role, Kind)

#: The keyword of `read_table` that gives columns each role, and each type.
ROLE_KEYWORDS = {
    "keep": Role.KEEP,
    "exclude": Role.IGNORE,
    "include": Role.INPUT,
    "group": Role.GROUP,
    "order": Role.ORDER,
}
KIND_KEYWORDS = {"numbers": Kind.NUMBER, "categories": Kind.CATEGORY, "exact": Kind.EXACT}


def assign_roles(**named: Iterable[str] | None) -> dict[str, Role]:
    return _assign({ROLE_KEYWORDS[keyword]: names for keyword, names in named.items()}, "roles")


def assign_kinds(**named: Iterable[str]) -> dict[str, Kind]:
    return _assign({KIND_KEYWORDS[keyword]: names for keyword, names in named.items()}, "types")


def _assign(named: Mapping[Choice, Iterable[str] | None], noun: str) -> dict[str, Choice]:
    chosen: dict[str, Choice] = {}
    for choice, names in named.items():
        for name in [names] if isinstance(names, str) else () if names is None else names:
            if chosen.setdefault(name, choice) is not choice:
                raise InputError(f"'{name}' is given two {noun}: {chosen[name].value} and {choice.value}.")
    return chosen
