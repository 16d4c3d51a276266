"""Cells on a Dask cluster. Workers need SubsetLab's engine, and neither Qt nor the data files."""

import logging
import pkgutil
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pickle import dumps, loads
from typing import Any

from subsetlab.data.dataset import Dataset
from subsetlab.errors import InputError
from subsetlab.experiments.cell import Job, Outcome, run_cell, warm_up_once
from subsetlab.experiments.executors import Executor
from subsetlab.tasks import TaskRunner
from subsetlab.version import __version__

CONNECT_SECONDS = 5
_SECONDS_BETWEEN_CHECKS = 1.0
#: Objects travel as pickles and NumPy draws the random numbers, so these must agree in their first two numbers.
_SHARED_PACKAGES = ("python", "distributed", "numpy")


def _run_on_worker(dataset: Dataset, job: Job, version: str) -> Outcome:
    if version != __version__:  # a worker may join after the check at the start
        raise InputError(f"A worker has SubsetLab {__version__}, and this computer has {version}.")
    warm_up_once(job)
    return run_cell(dataset, job, TaskRunner())


class _Cluster(Executor):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._cells = client.get_executor(pure=False)
        self._sent: dict[Dataset, Any] = {}
        self.capacity, self._checked = 0, -_SECONDS_BETWEEN_CHECKS

    def prepare(self, job: Job) -> None:
        """Workers come and go, so each warms itself up."""

    def submit(self, dataset: Dataset, job: Job) -> Future[Outcome]:
        if dataset not in self._sent:
            # As a task, the data stays with the scheduler. Scattered, it would be lost with the worker that held it.
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # Dask's advice against large tasks
                key = f"dataset-{uuid.uuid4().hex}"
                self._sent[dataset] = self._client.submit(loads, dumps(dataset), key=key)
        return self._cells.submit(_run_on_worker, self._sent[dataset], job, __version__)

    def check(self) -> str | None:
        lost = InputError(f"The scheduler at {self._address} was lost. Finished cells are kept; run again to go on.")
        if self._client.status != "running":
            raise lost
        if time.monotonic() - self._checked >= _SECONDS_BETWEEN_CHECKS:
            try:
                # Two cells for each thread hide the network's delay.
                self.capacity, self._checked = 2 * sum(self._client.nthreads().values()), time.monotonic()
            except OSError as error:
                raise lost from error
        return None if self.capacity else f"Waiting for a worker to join {self._address}"


@contextmanager
def dask_cluster(address: str) -> Iterator[Executor]:
    try:
        import distributed  # slow to import, and optional
    except ImportError as error:
        raise InputError("Running on a cluster needs Dask. Install SubsetLab with its 'cluster' extra.") from error
    try:
        with warnings.catch_warnings(action="ignore", category=distributed.versions.VersionMismatchWarning):
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Check that 'dask scheduler' is running there, and that the "
            "address looks like tcp://HOST:8786."
        ) from error
    with _quiet("distributed.client"), _quiet("tornado.application"), client:
        _check_versions(client)
        yield _Cluster(client, address)


@contextmanager
def _quiet(logger_name: str) -> Iterator[None]:
    """Dask logs pages of tracebacks about a lost connection, which is reported in a sentence."""
    logger = logging.getLogger(logger_name)
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before


def _check_versions(client: Any) -> None:
    """Asked with the standard library alone, which a machine without SubsetLab can still answer."""
    question = pkgutil.resolve_name, "subsetlab.version:__version__"
    try:
        products = {"The scheduler": client.run_on_scheduler(*question)}
    except ImportError:
        products = {"The scheduler": None}
    products |= {f"The worker {name}": answer for name, answer in client.run(*question, on_error="return").items()}
    for machine, version in products.items():
        if version != __version__:
            has = f"SubsetLab {version}" if isinstance(version, str) else "no SubsetLab"
            raise InputError(f"{machine} has {has}, and this computer has {__version__}. Install the same on both.")

    found = client.get_versions()
    machines = {"The scheduler": found["scheduler"]} | {f"The worker {k}": v for k, v in found["workers"].items()}
    for machine, report in machines.items():
        for package in _SHARED_PACKAGES:
            theirs, ours = (str(each["packages"][package]) for each in (report, found["client"]))
            if theirs.split(".")[:2] != ours.split(".")[:2]:
                raise InputError(
                    f"{machine} has {package} {theirs}, and this computer has {ours}. Install the same on both."
                )
