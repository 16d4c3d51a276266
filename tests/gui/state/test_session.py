"""The project's state, with no window."""

import os
import pkgutil
import subprocess
import sys
from dataclasses import replace

import pytest

from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import State
from subsetlab_gui import state
from subsetlab_gui.state.data import assemble
from subsetlab_gui.state.session import Session
from subsetlab_gui.state.workers import Workers
from tables import planted


@pytest.fixture
def workers(qapp):
    workers = Workers(qapp)
    yield workers
    workers.close()


@pytest.fixture
def settle(qtbot, workers):
    return lambda: qtbot.waitUntil(lambda: workers.idle, timeout=120_000)


@pytest.fixture
def session(workers, settle, csv_file):
    session = Session(workers, workers)
    session.data.open(csv_file)
    settle()
    yield session
    session.close()


def finished_run(session, settle):
    session.plan.choose_method("fisher")
    session.plan.edit({**session.plan.settings, "evidence": False})
    session.run()
    settle()
    return session.runs.all[-1]


def test_the_state_imports_no_widgets():
    modules = ", ".join(each.name for each in pkgutil.iter_modules(state.__path__, f"{state.__name__}."))
    code = f"import sys, {modules}; print({{'PySide6.QtWidgets', 'PySide6.QtGui', 'pyqtgraph'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True) == "set()\n"


def test_every_change_to_the_project_is_announced(session, settle, csv_file):
    def content():
        project = session.as_project()
        return project.recipe, project.plan, project.test, [id(each.result) for each in project.runs]

    run, announced = finished_run(session, settle), []
    session.changed.connect(lambda: announced.append(content()))
    for change in (
        lambda: session.plan.choose_method("memory-search"),
        lambda: session.plan.choose_preset("published"),
        lambda: session.plan.edit({**session.plan.settings, "seed": 7}),
        lambda: session.data.set_role(["shop"], Role.KEEP),
        lambda: session.data.open_test(str(csv_file)),
        lambda: session.runs.edit_rules(run, run.rules.with_count(len(run.rules.model_path[0].rules))),
        lambda: session.runs.pick(run, ["height"]),
        lambda: session.runs.remove(run),
    ):
        before = content()
        change()
        settle()
        assert before != content() == announced[-1]


def test_a_restored_project_has_its_plan_test_file_and_runs(session, workers, settle, tmp_path):
    planted(90, seed=1).to_csv(tmp_path / "new.csv", index=False)
    session.data.open_test(str(tmp_path / "new.csv"))
    settle()
    run = finished_run(session, settle)
    project, later = session.as_project(), Session(workers, workers)
    later.restore(project, assemble(project.recipe))
    assert (later.as_project(), later.runs.all, later.can_run) == (project, [run], True)
    assert later.data.test is run.test is not None


def test_a_test_file_and_an_order_column_exclude_each_other(session, settle, csv_file):
    data = session.data
    data.set_role(["height"], Role.ORDER)
    data.open_test(str(csv_file))
    settle()
    assert (data.order_column, data.test.name) == (None, csv_file.name)
    data.set_role(["height"], Role.ORDER)
    assert (data.order_column, data.test) == ("height", None)


def test_another_table_drops_the_test_file(session, settle, csv_file):
    session.data.open_test(str(csv_file))
    settle()
    session.data.open(csv_file)
    settle()
    assert session.data.test is None


def test_an_invalid_setting_refuses_a_run_but_not_a_save(session):
    errors = []
    session.failed.connect(errors.append)
    session.plan.edit({**session.plan.settings, "folds": 1})
    session.run()
    assert (session.runs.all, session.as_project().plan) == ([], make_plan())
    assert "'folds' must be at least 2" in str(errors[0])


def test_a_method_that_needs_a_target_comes_back_with_the_target(session, settle):
    session.plan.choose_method("mrmr")
    methods = []
    for target in (NO_TARGET, "class"):
        session.data.set_target(target)
        settle()
        methods.append(session.plan.method.id)
    assert methods == ["ant-colony", "mrmr"]


def test_only_the_newest_pick_is_adopted(session, settle):
    run = finished_run(session, settle)
    session.runs.pick(run, ["height"])
    session.runs.pick(run, ["weight"])
    settle()
    assert run.answer.selected == ("weight",)


def test_one_run_at_a_time_is_paused_and_stopped(session, settle):
    session.plan.restore(make_plan("memory-search", None, {"iterations": 20_000}))
    session.run()
    session.run()
    (run,) = session.runs.all
    session.runs.toggle_pause()
    session.runs.remove(run)
    assert (run.token.paused, session.can_run, session.runs.all) == (True, False, [run])
    session.runs.stop()
    settle()
    assert (run.state, session.can_run) == (State.STOPPED, True)


def test_a_setting_that_is_not_valid_costs_a_save_no_other_setting(session):
    session.plan.edit({**session.plan.settings, "seed": 7})
    session.plan.edit({**session.plan.settings, "folds": 1})
    assert session.as_project().plan.settings.items() >= {"seed": 7, "folds": 5}.items()


def test_settings_come_back_with_the_target(session, settle):
    session.plan.edit({**session.plan.settings, "seed": 9})
    for target in (NO_TARGET, "class"):
        session.data.set_target(target)
        settle()
    assert (session.plan.method.id, session.plan.settings["seed"]) == ("auto", 9)


@pytest.mark.parametrize("later", ["folds", "order", "table"])
def test_a_test_file_that_is_being_read_yields_to_a_later_choice(session, settle, csv_file, later):
    session.data.open_test(str(csv_file))
    assert not session.can_run
    if later == "folds":
        session.data.set_test(None)
    elif later == "order":
        session.data.set_role(["noise_0"], Role.ORDER)
    else:
        session.data.open(csv_file)
    settle()
    assert (session.data.test, session.can_run) == (None, True)
    assert session.data.order_column == ("noise_0" if later == "order" else None)


def test_picks_for_two_runs_do_not_cancel_each_other(session, settle):
    runs = [finished_run(session, settle) for _ in range(2)]
    for run in runs:
        session.runs.pick(run, ["height"])
    settle()
    assert [run.answer.selected for run in runs] == [("height",)] * 2


def test_a_repeat_does_not_record_retired_settings(session, settle):
    run = finished_run(session, settle)
    run.plan = replace(run.plan, retired={"gone": 3})
    session.run_again(run)
    settle()
    assert (session.runs.all[-1].plan.retired, session.runs.all[-1].answer.selected) == ({}, run.answer.selected)
