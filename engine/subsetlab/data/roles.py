"""What the user says a column is, and what it is for."""

from collections.abc import Iterable
from enum import Enum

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


def assign_roles(
    *,
    keep: Iterable[str] = (),
    exclude: Iterable[str] = (),
    include: Iterable[str] = (),
    group: str | None = None,
    order: str | None = None,
) -> dict[str, Role]:
    named = {Role.KEEP: keep, Role.IGNORE: exclude, Role.INPUT: include, Role.GROUP: group, Role.ORDER: order}
    roles: dict[str, Role] = {}
    for role, names in named.items():
        for name in [names] if isinstance(names, str) else () if names is None else names:
            if roles.setdefault(name, role) is not role:
                raise InputError(f"'{name}' is given two roles: {roles[name].value} and {role.value}.")
    return roles
