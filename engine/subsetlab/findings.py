"""What the check before a run has to say, and the changes that undo or mend each thing."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from subsetlab.errors import InputError
from subsetlab.phrases import quoted_list
from subsetlab.roles import Kind, Role

_MAX_LISTED_SINGLY = 3


@dataclass(frozen=True)
class Change:
    """An edit to a `Recipe`."""

    #: The words on its button.
    label: str = ""
    target: str | None = None
    #: None takes a column's role away.
    roles: Mapping[str, Role | None] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    #: Fields of `Options`.
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    text: str
    changes: tuple[Change, ...] = ()
    #: If the user overlooks it, the score may be optimistic.
    urgent: bool = False


class FixableInputError(InputError):
    """An unusable choice that any one of `changes` mends."""

    def __init__(self, message: str, *changes: Change) -> None:
        super().__init__(message)
        self.changes = changes


def set_aside_findings(set_aside: Mapping[str, str], roles: Mapping[str, Role]) -> list[Finding]:
    """One for each column that was set aside unasked, or one for many that share a reason."""
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for name, reason in set_aside.items():
        if name not in roles:
            by_reason[reason.partition(" of '")[0]].append(name)
    findings = []
    for shared, names in by_reason.items():
        for part in [names] if len(names) > _MAX_LISTED_SINGLY else [[name] for name in names]:
            reason, label = (set_aside[part[0]], "Use it") if len(part) == 1 else (shared, "Use them")
            undo = Change(label, roles=dict.fromkeys(part, Role.INPUT))
            findings.append(Finding(f"Set aside {quoted_list(part, 2)} ({reason}).", (undo,)))
    return findings
