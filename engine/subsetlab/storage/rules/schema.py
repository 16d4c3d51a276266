"""What rules.json holds. It names no class of the engine, so those can change freely. Other keys are ignored.

A change that an old reader would misread needs a new version.
"""

import math
from collections.abc import Callable
from typing import Annotated, Any, NotRequired, TypedDict, get_args

from cattrs import BaseValidationError, Converter, transform_error

Record = dict[str, Any]
_CONVERTER = Converter()
# An `Annotated` type carries the function that structures it.
_CONVERTER.register_structure_hook_factory(lambda kind: hasattr(kind, "__metadata__"), lambda kind: get_args(kind)[1])
_structure = _CONVERTER.structure


def _record(**fields: Any) -> Any:
    return TypedDict("Record", fields)  # type: ignore[operator]


def _valid(test: Callable[[Any], bool], kind: Any = Any) -> Any:
    """A `kind` that passes the test as it is stored. cattrs alone would make a number of "1", or a list of a text."""
    hook = _CONVERTER.get_structure_hook(kind)

    def structure(value: Any, _: Any) -> Any:
        if not test(value):
            raise ValueError(value)
        return hook(value, kind)

    return Annotated[Any, structure]


def _number(low: float = -math.inf, high: float = math.inf) -> Any:
    return _valid(lambda value: type(value) in (int, float) and math.isfinite(value) and low <= value <= high, float)


def _list(item: Any, least: int = 0) -> Any:
    return _valid(lambda items: isinstance(items, list) and len(items) >= least, list[item])


def _names(least: int = 0) -> Any:
    return _valid(lambda names: len(set(names)) == len(names), _list(_TEXT, least))


def _by_type(**members: Any) -> Any:
    """A tagged union: the record's `type` names its member."""
    tag = _record(type=_valid(members.__contains__))
    return Annotated[Any, lambda item, _: _structure(item, members[_structure(item, tag)["type"]])]


def _rule(**more: Any) -> Any:
    return _record(**{"class": _TEXT}, covers=_SHARE, right=_SHARE | None, **more)


# JSON can spell half a character, which no file could hold.
_TEXT = _valid(lambda text: isinstance(text, str) and text.encode(errors="ignore").decode() == text)
_FLAG = _valid(lambda flag: isinstance(flag, bool))
_INDEX = _valid(lambda index: type(index) is int and index >= 0)
_NUMBER, _POSITIVE, _SHARE = _number(), _number(math.ulp(0)), _number(0, 1)

# fmt: off
_HEADER = {"target": _TEXT, "classes": _names(least=1), "missing": NotRequired[_list(_TEXT)]}
_CLUSTER_COLUMN = _by_type(
    number=_record(name=_TEXT, low=_NUMBER, high=_NUMBER, mean=_NUMBER, deviation=_POSITIVE, two_valued=_FLAG),
    category=_record(name=_TEXT),
)
_TERM = _by_type(
    number=_record(column=_TEXT, centre=_NUMBER, width=_POSITIVE, weight=_POSITIVE),
    category=_record(column=_TEXT, memberships=dict[_TEXT, _POSITIVE]),  # type: ignore[valid-type]
)
_CLUSTERS = _record(**_HEADER, columns=_list(_CLUSTER_COLUMN, least=1), rules=_list(_rule(terms=_list(_TERM)), least=1))

_CUT = _record(at=_NUMBER, reach=_POSITIVE)
_VARIABLE = _by_type(
    number=_record(name=_TEXT, terms=_names(), cuts=_list(_CUT), whole=_FLAG, two_valued=_FLAG),
    category=_record(name=_TEXT, categories=_names()),
)
_CONDITION = _by_type(
    terms=_record(column=_TEXT, first=_INDEX, last=_INDEX, if_blank=_SHARE),
    categories=_record(column=_TEXT, categories=_names(least=1), if_blank=_SHARE),
    blank=_record(column=_TEXT),
)
_STEP = {
    "bases": _list(_NUMBER), "corrections": _list(_NUMBER), "shares": _list(_NUMBER),
    "trust": NotRequired[_number(math.ulp(0), 3)], "columns": _list(_VARIABLE),
    "rules": _list(_rule(strength=_number(0), conditions=_list(_CONDITION, least=1))), "otherwise": _rule(),
}
#: `ladder` is the model path, which only a project stores.
_PATH = {"learned_count": NotRequired[_INDEX], "ladder": NotRequired[_list(_record(**_STEP))]}
_LINGUISTIC = _record(**_HEADER, **_STEP, **_PATH)
# fmt: on

#: By kind: its schema, and the version that brought it. A file takes its kind's, so that older programs read it.
_SCHEMAS = {"fuzzy-clusters": _CLUSTERS, "linguistic": _LINGUISTIC}
VERSIONS = {"fuzzy-clusters": 1, "linguistic": 2}


def validated(record: Record) -> Record:
    """Raises a ValueError that names the first part at fault."""
    try:
        return _structure(record, _SCHEMAS[record["kind"]])
    except BaseValidationError as error:
        problem, _, path = transform_error(error, format_exception=_problem)[0].partition(" @ $.")
        raise ValueError(f"'{path}' {problem}") from error


def _problem(error: BaseException, _: type | None) -> str:
    return "is missing" if isinstance(error, KeyError) else "has a value that cannot be right"
