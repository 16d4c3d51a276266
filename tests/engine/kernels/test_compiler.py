"""The kernel cache and the vector type, which lean on numba's internals."""

import os
import pkgutil
import subprocess
import sys
from importlib import import_module

from numba.core.dispatcher import Dispatcher

from subsetlab import Dataset, kernels
from subsetlab.runs.warm_up import covering_plans, warm_up
from tables import awkward, finished, priced

USE_A_KERNEL = """
import numpy as np
from subsetlab.kernels.subsets import rate
print(rate(np.array([0.1, 0.7]), np.array([1, 1]), 0.0, np.empty(2))[0], sum(rate.stats.cache_hits.values()))
"""
SEARCH = """
from tables import awkward, finished
from subsetlab.kernels.vectors import LANES
for scorer in ("fuzzy", "knn"):
    print(finished(awkward(), scorer=scorer, folds=0, prune=False).answer.history.scores.tolist())
print(LANES)
"""


def in_new_process(code, folder=None, **environment):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **environment}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=folder, text=True).splitlines()


def test_the_cache_is_shared_between_folders_and_mends_itself(tmp_path):
    cache = {"SUBSETLAB_CACHE": str(tmp_path / "cache")}
    assert in_new_process(USE_A_KERNEL, **cache) == ["1 0"]
    assert in_new_process(USE_A_KERNEL, tmp_path, **cache) == ["1 1"]
    for pattern in ("*.nbi", "*.nbc"):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:40])
        assert in_new_process(USE_A_KERNEL, **cache) == ["1 0"]
        assert in_new_process(USE_A_KERNEL, **cache) == ["1 1"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert in_new_process(USE_A_KERNEL, SUBSETLAB_CACHE=str(tmp_path / "file" / "cache")) == ["1 0"]


def test_a_cpu_without_wide_vectors_finds_the_same(tmp_path):
    *scores, lanes = in_new_process(SEARCH, NUMBA_CPU_NAME="generic", SUBSETLAB_CACHE=str(tmp_path))
    assert lanes == "8"
    assert scores == in_new_process(SEARCH)[:2]


def test_warming_up_leaves_nothing_to_compile():
    modules = [import_module(f"{kernels.__name__}.{each.name}") for each in pkgutil.iter_modules(kernels.__path__)]
    found = {each for module in modules for each in vars(module).values() if isinstance(each, Dispatcher)}
    entries = [each for each in found if each.targetoptions.get("nogil")]
    for plan in covering_plans():
        warm_up(plan)
    for scorer in ("fuzzy", "knn", "linear"):
        finished(Dataset(priced(60), "price"), scorer=scorer, screen=3, clusters=2, search_rows=50, folds=0)
        finished(awkward(), scorer=scorer, screen=3, clusters=2, start="sobol", avoid_repeats=True, search_rows=50)
    assert entries
    assert [(each.__name__, len(each.signatures)) for each in entries if len(each.signatures) != 1] == []
