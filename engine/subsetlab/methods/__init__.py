"""The registry. A new method is one file, one line in its folder's list, and its tests."""

from subsetlab.errors import InputError
from subsetlab.methods import auto, filters, papers, searches
from subsetlab.methods.base import Method
from subsetlab.phrases import suggestion

METHODS = {method.id: method for method in (auto.METHOD, *papers.METHODS, *searches.METHODS, *filters.METHODS)}
DEFAULT_METHOD = auto.METHOD.id


def find_method(method_id: str) -> Method:
    if method_id not in METHODS:
        raise InputError(f"There is no method '{method_id}'. {suggestion(str(method_id), METHODS)}")
    return METHODS[method_id]
