"""Reading and writing an experiment's stored formats with cattrs, and saying what is wrong with a bad file."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NewType, TypedDict, get_args, get_origin

from cattrs import AttributeValidationNote, BaseValidationError, Converter, ForbiddenExtraKeysError, override
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, typeddicts

from subsetlab.errors import InputError
from subsetlab.experiments.design import as_list
from subsetlab.phrases import suggestion

Record = dict[str, Any]
#: Text that may be written as a number, without quotes.
TextOrNumber = NewType("TextOrNumber", str)

_EXPECTED = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false", dict: "a table"}


class SchemaError(InputError):
    """A key is missing or unknown, or its value has the wrong type."""


def _exactly(value: Any, kind: type) -> Any:
    """cattrs would convert instead, and so read "no" as true."""
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise InputError(f"must be {_EXPECTED[kind]}, not {value!r}")
    return value


def _is_list(kind: Any) -> bool:
    return get_origin(kind) is list


def _list_hook(kind: Any) -> Callable[[Any, Any], list[Any]]:
    """A single value stands for a list of one. Long lists are checked without a call for each item."""
    [item] = get_args(kind)
    hook = converter.get_structure_hook(item)
    return lambda value, _: (
        value if type(value) is list and set(map(type, value)) <= {item} else [hook(x, item) for x in as_list(value)]
    )


converter = Converter()
for _kind in (str, int, float, bool):
    converter.register_structure_hook(_kind, _exactly)
converter.register_structure_hook_func(lambda kind: kind is dict, _exactly)
converter.register_structure_hook(
    TextOrNumber, lambda value, _: str(value) if type(value) in (int, float) else _exactly(value, str)
)
converter.register_structure_hook_factory(_is_list, _list_hook)


def table(**keys: Any) -> Any:
    """The schema of a table that users write. Each key may be left out, and no other is allowed."""
    schema = TypedDict("Table", keys, total=False)  # type: ignore[misc]
    hook = typeddicts.make_dict_structure_fn(schema, converter, _cattrs_forbid_extra_keys=True)
    converter.register_structure_hook_func(lambda kind: kind is schema, hook)
    return schema


def pin_keys(cls: type, **keys: str) -> None:
    """Store each field of a dataclass under the key that is given for it, so that renaming one changes no file."""
    assert keys.keys() == {field.name for field in fields(cls)}, cls
    renames: Record = {name: override(rename=key) for name, key in keys.items()}
    converter.register_structure_hook(cls, make_dict_structure_fn(cls, converter, True, **renames))
    converter.register_unstructure_hook(cls, make_dict_unstructure_fn(cls, converter, **renames))


def structure(record: Record, schema: Any, subject: str = "It", advice: str = "") -> Record:
    """Raises `SchemaError` about the first bad key. The subject and the advice are for one that is unknown."""
    try:
        return converter.structure(record, schema)
    except BaseValidationError as group:
        error: Exception = group
        key = ""
        while isinstance(error, BaseValidationError):
            error = error.exceptions[0]
            notes = getattr(error, "__notes__", ())
            key = next((note.name for note in notes if isinstance(note, AttributeValidationNote)), key)
        if isinstance(error, ForbiddenExtraKeysError):
            key = min(error.extra_fields)
            message = f"{subject} has no key '{key}'. {suggestion(key, error.cl.__annotations__)} {advice}".strip()
        elif isinstance(error, KeyError):
            message = f"{error} is missing."
        else:
            message = f"'{key}' {error if isinstance(error, InputError) else 'has the wrong form'}."
        raise SchemaError(message) from group
