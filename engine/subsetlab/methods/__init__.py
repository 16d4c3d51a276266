"""The registry. A new method is one file, one line here, and its tests."""

from subsetlab.errors import InputError
from subsetlab.methods import exhaustive, memory_search, particle_swarm
from subsetlab.methods.base import Method
from subsetlab.phrases import suggestion

METHODS = {
    method.id: method
    for method in (
        memory_search.METHOD,
        particle_swarm.METHOD,
        exhaustive.METHOD,
    )
}
DEFAULT_METHOD = memory_search.METHOD.id


def find_method(method_id: str) -> Method:
    if method_id not in METHODS:
        raise InputError(f"There is no method '{method_id}'. {suggestion(str(method_id), METHODS)}")
    return METHODS[method_id]
