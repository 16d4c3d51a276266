"""The window's thread beside its workers: garbage collection and stacks."""

import ctypes
import gc
import sys
import weakref
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import pytest

from driver import Driver
from subsetlab.runs.run import State
from subsetlab_gui.app.collector import Collector
from subsetlab_gui.state.workers import STACK_BYTES


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def busy_collector(qapp):
    collector = qapp.findChild(Collector)
    usual = collector.interval()
    collector.setInterval(1)
    yield
    collector.setInterval(usual)


def on_a_worker(app, task):
    """What the task returned or raised."""
    outcomes = []
    app.window.workers.start(task, outcomes.append, outcomes.append)
    app.wait(lambda: bool(outcomes))
    return outcomes[0]


def collected():
    return sum(generation["collections"] for generation in gc.get_stats())


def test_collecting_leaves_alone_a_tuple_that_a_worker_is_building(app, busy_collector):
    def build_tuples():
        enough, recent = collected() + 200, deque(maxlen=200)  # a longer walk gives the threads time to swap
        while collected() < enough:
            recent.append(tuple(Cycle() for _ in range(100)))

    app.settle()
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        assert on_a_worker(app, build_tuples) is None
    finally:
        sys.setswitchinterval(usual)


def test_cycles_made_after_the_warm_up_are_freed_however_long_they_lived(app, qtbot, busy_collector):
    def collect_until(condition):
        def look():
            for _ in range(2 * gc.get_threshold()[0]):
                Cycle()
            return condition()

        qtbot.waitUntil(look, timeout=60_000)

    app.settle()
    cycles = [Cycle() for _ in range(50_000)]
    watched, enough = weakref.ref(cycles[0]), collected() + 3
    collect_until(lambda: collected() >= enough)
    second = Driver(qtbot)
    second.settle()
    second.close()
    cycles.clear()
    collect_until(lambda: watched() is None)


def test_what_the_warm_up_leaves_is_frozen(app):
    app.settle()
    assert gc.get_freeze_count() > 100_000


@pytest.mark.parametrize(("frozen", "generations"), [(False, {1}), (True, {1, 2})])
def test_old_objects_are_walked_only_once_the_compilers_are_frozen(qapp, monkeypatch, frozen, generations):
    collector, walked = qapp.findChild(Collector), set()
    monkeypatch.setattr(Collector, "_frozen", frozen)
    monkeypatch.setattr(gc, "get_count", lambda: (10**6, 0, 0))
    monkeypatch.setattr(gc, "collect", walked.add)
    for _ in range(200):
        collector.timeout.emit()
    assert walked == generations


def test_default_runs_in_a_row_all_succeed(app, busy_collector, pytestconfig):
    app.click(app.window.welcome.example_buttons["loans"])
    app.wait(app.algorithm.run_button.isEnabled)
    for number in range(1, pytestconfig.getoption("runs_in_a_row") + 1):
        run = app.start()
        app.wait(app.algorithm.run_button.isEnabled)
        assert (run.state, app.error) == (State.FINISHED, None), f"run {number}"
        assert run.answer.held_out == app.session.runs.all[0].answer.held_out


def stack_bytes():
    libc, attributes, size = ctypes.CDLL(None), ctypes.create_string_buffer(256), ctypes.c_size_t()
    libc.pthread_self.restype = ctypes.c_void_p
    libc.pthread_getattr_np(ctypes.c_void_p(libc.pthread_self()), attributes)
    libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
    libc.pthread_attr_destroy(attributes)
    return size.value


@pytest.mark.skipif(sys.platform != "linux", reason="asks Linux's C library for the size of a stack")
def test_workers_and_pools_have_a_stack_on_which_numba_can_compile(app):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(stack_bytes).result() >= STACK_BYTES
    assert on_a_worker(app, stack_bytes) >= STACK_BYTES
