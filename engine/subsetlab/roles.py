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


def assign_roles(
    *,
    keep: Iterable[str] = (),
    exclude: Iterable[str] = (),
    include: Iterable[str] = (),
    group: str | None = None,
    order: str | None = None,
) -> dict[str, Role]:
    named = {Role.KEEP: keep, Role.IGNORE: exclude, Role.INPUT: include, Role.GROUP: group, Role.ORDER: order}
    return _assign(named, "roles")


def assign_kinds(*, numbers: Iterable[str], categories: Iterable[str], exact: Iterable[str]) -> dict[str, Kind]:
    return _assign({Kind.NUMBER: numbers, Kind.CATEGORY: categories, Kind.EXACT: exact}, "types")


def _assign(named: Mapping[Choice, Iterable[str] | None], noun: str) -> dict[str, Choice]:
    chosen: dict[str, Choice] = {}
    for choice, names in named.items():
        for name in [names] if isinstance(names, str) else () if names is None else names:
            if chosen.setdefault(name, choice) is not choice:
                raise InputError(f"'{name}' is given two {noun}: {chosen[name].value} and {choice.value}.")
    return chosen
