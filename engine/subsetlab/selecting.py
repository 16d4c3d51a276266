"""A whole run from Python, as `subsetlab select` makes it."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.splitters.separate_file import open_test_file
from subsetlab.methods import DEFAULT_METHOD
from subsetlab.reporting.run.records import result_record
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run


def select(
    data: Dataset,
    method: str = DEFAULT_METHOD,
    *,
    preset: str | None = None,
    params: Mapping[str, Any] | None = None,
    test: str | PathLike[str] | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Choose columns, score them on held-out rows and learn rules. Returns what `select --json` prints.

    `data` comes from `read_table` or `Dataset`. `params` are the settings, and `test` is a file whose rows give the
    held-out score. The result does not depend on `threads`, which is every core by default.
    """
    run = Run(data, make_plan(method, preset, params), threads, open_test_file(test, data.table) if test else None)
    run.execute()
    return result_record(run)
