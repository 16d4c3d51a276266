"""Declaring a stored format, checking a record against it with cattrs, and naming the first fault."""

import reprlib
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, TypedDict, get_args, get_origin

from cattrs import (
    AttributeValidationNote,
    BaseValidationError,
    Converter,
    ForbiddenExtraKeysError,
    IterableValidationNote,
    override,
)
from cattrs.cols import list_structure_factory
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, typeddicts

from subsetlab.errors import InputError
from subsetlab.phrases import suggestion

Record = dict[str, Any]
_EXPECTED = {
    str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false", dict: "a table",
    list: "a list",
}  # fmt: skip


class SchemaError(InputError):
    """A key is missing or unknown, or its value is wrong."""


def _exactly(value: Any, kind: type) -> Any:
    """cattrs would convert instead, and so read "no" as true, or a text as a list of letters."""
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise InputError(f"must be {_EXPECTED[kind]}, not {reprlib.repr(value)}")
    return value


def _list_hook(kind: Any) -> Callable[[Any, Any], list[Any]]:
    """A list of plain values is checked without a call for each item."""
    by_item, plain = list_structure_factory(kind, converter), set(get_args(kind))
    return lambda items, _: items if set(map(type, _exactly(items, list))) <= plain else by_item(items, kind)


def _made_with(origin: Any) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) is origin


converter = Converter()
for _kind in (str, int, float, bool):
    converter.register_structure_hook(_kind, _exactly)
converter.register_structure_hook_func(lambda kind: kind is dict, _exactly)
converter.register_structure_hook_factory(_made_with(list), _list_hook)
converter.register_structure_hook_factory(_made_with(Annotated), lambda kind: get_args(kind)[1])


def read_by(read: Callable[[Any], Any]) -> Any:
    """A type whose stored values this function checks and converts."""
    return Annotated[Any, lambda value, _: read(value)]


def valid(kind: Any, test: Callable[[Any], bool]) -> Any:
    hook = converter.get_structure_hook(kind)

    def read(stored: Any) -> Any:
        if not test(value := hook(stored, kind)):
            raise ValueError(stored)
        return value

    return read_by(read)


def record(**keys: Any) -> Any:
    return TypedDict("Record", keys)  # type: ignore[operator]


def table(**keys: Any) -> Any:
    """A record that users write. Each key may be left out, and no other is allowed."""
    schema = TypedDict("Table", keys, total=False)  # type: ignore[misc]
    hook = typeddicts.make_dict_structure_fn(schema, converter, _cattrs_forbid_extra_keys=True)
    return read_by(lambda value: hook(value, schema))


def pin_keys(cls: type, **keys: str) -> None:
    """Store each field of a dataclass under the key that is given for it, so that renaming one changes no file."""
    assert keys.keys() == {field.name for field in fields(cls)}, cls
    renames: Record = {name: override(rename=key) for name, key in keys.items()}
    converter.register_structure_hook(cls, make_dict_structure_fn(cls, converter, True, **renames))
    converter.register_unstructure_hook(cls, make_dict_unstructure_fn(cls, converter, **renames))


def structure(stored: Record, schema: Any, subject: str = "It", advice: str = "") -> Record:
    """Raises `SchemaError` about the first bad key. The subject and the advice are for one that is unknown."""
    try:
        return converter.structure(stored, schema)
    except BaseValidationError as group:
        error: Exception = group
        path = ""
        while isinstance(error, BaseValidationError):
            error = error.exceptions[0]
            for note in getattr(error, "__notes__", ()):
                if isinstance(note, AttributeValidationNote):
                    path += f".{note.name}"
                elif isinstance(note, IterableValidationNote):
                    path += f"[{note.index!r}]"
        if isinstance(error, ForbiddenExtraKeysError):
            key = min(error.extra_fields)
            message = f"{subject} has no key '{key}'. {suggestion(key, error.cl.__annotations__)} {advice}".strip()
        else:
            problem = "is missing" if isinstance(error, KeyError) else "has a value that cannot be right"
            message = f"'{path[1:]}' {error if isinstance(error, InputError) else problem}."
        raise SchemaError(message) from group
