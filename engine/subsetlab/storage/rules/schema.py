"""What rules.json holds. It names no class of the engine, so those can change freely. Other keys are ignored.

A change that an old reader would misread needs a new version.
"""

import math
from typing import Any, NotRequired

from subsetlab.schemas import converter, read_by, record, valid


def _number(low: float = -math.inf, high: float = math.inf) -> Any:
    number = read_by(lambda stored: float(converter.structure(stored, float)))
    return valid(number, lambda value: math.isfinite(value) and low <= value <= high)


def _list(item: Any, least: int = 0) -> Any:
    return valid(list[item], lambda items: len(items) >= least)


def _names(least: int = 0) -> Any:
    return valid(_list(_TEXT, least), lambda names: len(set(names)) == len(names))


def _by_type(**members: Any) -> Any:
    """A tagged union: the record's `type` names its member."""
    tag = record(type=valid(str, members.__contains__))
    return read_by(lambda item: converter.structure(item, members[converter.structure(item, tag)["type"]]))


def _rule(**more: Any) -> Any:
    return record(**{"class": _TEXT}, covers=_SHARE, right=_SHARE | None, **more)


def _with_path(step: dict[str, Any]) -> dict[str, Any]:
    """`ladder` is the model path, which only a project stores."""
    return step | {"learned_count": NotRequired[_INDEX], "ladder": NotRequired[_list(record(**step))]}


# JSON can spell half a character, which no file could hold.
_TEXT = valid(str, lambda text: text.encode(errors="ignore").decode() == text)
_INDEX = valid(int, lambda index: index >= 0)
_NUMBER, _POSITIVE, _SHARE = _number(), _number(math.ulp(0)), _number(0, 1)

# fmt: off
_COMMON = {"target": _TEXT, "missing": NotRequired[_list(_TEXT)]}
_HEADER = {**_COMMON, "classes": _names(least=1)}
_CLUSTER_COLUMN = _by_type(
    number=record(name=_TEXT, low=_NUMBER, high=_NUMBER, mean=_NUMBER, deviation=_POSITIVE, two_valued=bool),
    category=record(name=_TEXT),
)
_TERM = _by_type(
    number=record(column=_TEXT, centre=_NUMBER, width=_POSITIVE, weight=_POSITIVE),
    category=record(column=_TEXT, memberships=dict[_TEXT, _POSITIVE]),  # type: ignore[valid-type]
)
_CLUSTERS = record(**_HEADER, columns=_list(_CLUSTER_COLUMN, least=1), rules=_list(_rule(terms=_list(_TERM)), least=1))

_CUT = record(at=_NUMBER, reach=_POSITIVE)
_VARIABLE = _by_type(
    number=record(name=_TEXT, terms=_names(), cuts=_list(_CUT), whole=bool, two_valued=bool),
    category=record(name=_TEXT, categories=_names()),
)
_CONDITION = _by_type(
    terms=record(column=_TEXT, first=_INDEX, last=_INDEX, if_blank=_SHARE),
    categories=record(column=_TEXT, categories=_names(least=1), if_blank=_SHARE),
    blank=record(column=_TEXT),
)
_STEP = {
    "bases": _list(_NUMBER), "corrections": _list(_NUMBER), "shares": _list(_NUMBER),
    "trust": NotRequired[_number(math.ulp(0), 3)], "columns": _list(_VARIABLE),
    "rules": _list(_rule(strength=_number(0), conditions=_list(_CONDITION, least=1))), "otherwise": _rule(),
}
_LINGUISTIC = record(**_HEADER, **_with_path(_STEP))

_EFFECT = {"effect": _NUMBER, "covers": _SHARE, "mean": _NUMBER | None}
_NUMBER_STEP = {
    "lowest": _NUMBER, "highest": _NUMBER, "mean": _NUMBER, "columns": _list(_VARIABLE), "base": record(**_EFFECT),
    "rules": _list(record(**_EFFECT, conditions=_list(_CONDITION, least=1))),
}
_SUGENO = record(**_COMMON, **_with_path(_NUMBER_STEP))
# fmt: on

#: By kind: its schema, and the version that brought it. A file takes its kind's, so that older programs read it.
SCHEMAS = {"fuzzy-clusters": _CLUSTERS, "linguistic": _LINGUISTIC, "takagi-sugeno": _SUGENO}
VERSIONS = {"fuzzy-clusters": 1, "linguistic": 2, "takagi-sugeno": 3}
