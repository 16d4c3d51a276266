"""Experiments on a real Dask cluster, which these tests start on loopback."""

import socket
import sys
import threading
import time

import pytest

from experimenting import compared, untimed, write_experiment
from subsetlab import InputError
from subsetlab.experiments import cluster
from subsetlab.experiments.comparison import Comparison
from subsetlab.experiments.file import load_experiment
from tables import planted

distributed = pytest.importorskip("distributed", reason="needs the 'cluster' extra")
psutil = pytest.importorskip("psutil", reason="comes with the 'cluster' extra")

MANY = {"repeats": 10, "methods": ["memory-search", "random"]}


def start_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )  # fmt: skip


@pytest.fixture(scope="module")
def client():
    with start_cluster(2) as started, distributed.Client(started, set_as_default=False) as connected:
        yield connected


def on_cluster(address, folder, **keys):
    return Comparison(load_experiment(write_experiment(folder, **keys)), folder / "cluster", address)


def executing(comparison, errors):
    def execute():
        try:
            comparison.execute()
        except InputError as error:
            errors.append(str(error))

    thread = threading.Thread(target=execute)
    thread.start()
    return thread


def wait_for(condition, thread):
    while not condition():
        assert thread.is_alive()
        time.sleep(0.005)


@pytest.mark.lowest
def test_a_cluster_gives_what_threads_do_with_each_data_set_sent_once(client, tmp_path, monkeypatch):
    planted(60, noise=40).to_csv(tmp_path / "b.csv", index=False)
    keys = {"methods": ["memory-search", "fisher", "exhaustive", "all-columns"], "judges": ["forest", "knn"]}
    sent, dumps = [], cluster.dumps
    monkeypatch.setattr(cluster, "dumps", lambda dataset: sent.append(dataset) or dumps(dataset))
    results = on_cluster(client.scheduler.address, tmp_path, **keys).execute()
    local = compared(tmp_path, **keys).results
    assert untimed(results) == untimed(local)
    assert results.failures == local.failures != {}
    assert len(sent) == 2
    assert not any(client.run(lambda: "PySide6" in sys.modules).values())


def test_a_worker_killed_midway_changes_nothing(client, tmp_path):
    local = compared(tmp_path, **MANY).results
    comparison = on_cluster(client.scheduler.address, tmp_path, **MANY)
    nanny = next(iter(client.cluster.workers.values()))
    thread = executing(comparison, [])
    wait_for(lambda: comparison.progress >= 0.1, thread)
    for name in ("a.csv", "b.csv"):  # no worker can have been reading these
        (tmp_path / name).unlink()
    psutil.Process(nanny.pid).kill()
    assert comparison.progress < 1
    thread.join()
    assert comparison.results.failures == {}
    assert untimed(comparison.results) == untimed(local)


def test_another_version_on_the_cluster_is_refused(client, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0.1")
    with pytest.raises(InputError, match=r"has SubsetLab .*, and this computer has 0\.0\.1"):
        on_cluster(client.scheduler.address, tmp_path).execute()


def test_with_no_worker_it_waits_and_a_lost_scheduler_ends_it(tmp_path):
    errors = []
    with start_cluster(0) as empty:
        comparison = on_cluster(empty.scheduler_address, tmp_path)
        thread = executing(comparison, errors)
        wait_for(lambda: comparison.status.startswith("Waiting for a worker"), thread)
    thread.join()
    assert "was lost" in errors[0]
    assert comparison.results.failures == {}


def test_an_address_where_no_scheduler_listens(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        for typed in (f"tcp://{address}", f"http://{address}"):
            with pytest.raises(InputError, match="No Dask scheduler answers"):
                on_cluster(typed, tmp_path).execute()
