"""Random clicks and shortcuts. After each, the tabs, the shown table and the shown run must agree.

The seed fixes the choices. What they meet also depends on how far the workers have got, so a failure lists its steps.
"""

import json
from collections import Counter
from dataclasses import dataclass
from random import Random

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from driver import RUN_TABS
from subsetlab.reporting.run.summary import headline, run_label
from subsetlab.reporting.run.validation import verdict
from subsetlab.runs.run import Run, State
from subsetlab_gui.state import experiment
from tables import planted

ASK = QMessageBox.question
ENDLESS = 20_000
PLANS = [("auto", {}), ("fisher", {}), ("ndi-forest", {"folds": 0}), ("memory-search", {"iterations": ENDLESS})]

# Only the functions from here to `check` know where the window keeps its state and its widgets.


@dataclass
class Held:
    table: object
    target: str | None
    project: object
    runs: list[Run]
    active: Run | None
    can_run: bool


def held(app):
    session, project = app.session, app.window.workspace.project.path
    return Held(
        session.data.table, session.data.target, project, list(session.runs.all), session.runs.active, session.can_run
    )


@dataclass
class Shown:
    table: str
    target: str
    tab: str
    subject: str
    #: Each listed run's label, newest first.
    labels: dict[Run, str]
    run: Run | None


def shown(app):
    tabs, runs = app.results.tabs, app.results.runs
    assert tabs.currentWidget().isVisible()
    items = [runs.item(index) for index in range(runs.count())]
    return Shown(
        app.data._name.text(),
        app.data.target.currentText(),
        tabs.tabText(tabs.currentIndex()),
        tabs.cornerWidget().text(),
        {item.run: item.text() for item in items},
        next((item.run for item in items if item.isSelected()), None),
    )


def check_page(app, tab, run):
    """The page in front is of this run, which has ended with a result."""
    results, answer = app.results, run.answer
    if tab == "Summary":
        assert results.summary.headline.text() == headline(run.dataset, answer)
        assert results.summary.columns.names == answer.ranked
    elif tab == "Search":
        assert results.search.slider.maximum() == max(len(run.history), 1)
        assert results.search.subset.text().endswith(", ".join(run.history.subset(results.search.slider.value() - 1)))
    elif tab == "Features":
        assert set(answer.selected) <= set(results.features.model.names) <= set(run.dataset.table.names)
    elif tab == "Rules" and answer.rules is not None and answer.rules.rules:
        assert f"{run.dataset.target} is" in results.rules.cards.toPlainText()
    elif tab == "Validation" and answer.held_out is not None:
        assert results.validation.verdict.text() == verdict(answer.held_out)


def controls(app):
    """Run, Pause and Stop, of the experiment while Compare is in front."""
    owner = app.results.compare_page if shown(app).tab == "Compare" else app.algorithm
    return owner.run_button, owner.pause_button, owner.stop_button


def experiment_is_running(app):
    page = app.results.compare_page
    return page is not None and page.controller.active is not None


def busy_beside_the_run(app):
    return len(app.window.workers._running) > (app.session.runs.active is not None)


def check(app):
    state, screen = held(app), shown(app)
    run = screen.run
    assert app.tab_titles == [*(RUN_TABS if run else ["Results"]), "Compare"]
    assert screen.tab in app.tab_titles
    assert (screen.table, screen.target) == (state.table.name, state.target)
    assert app.window.windowTitle().startswith(state.project.name if state.project else state.table.name)
    assert list(screen.labels) == state.runs[::-1]
    for each, label in screen.labels.items():
        assert (each.dataset.table.name in label) or each.dataset.table.name == state.table.name
        assert each is state.active or label.endswith(" · ".join(run_label(each)))
        assert each.state is not State.FAILED, app.error
    assert app.data.isVisible() == app.results.runs.isVisible() == (screen.tab != "Compare")
    assert app.algorithm.run_button.isEnabled() == state.can_run
    assert screen.subject == (f"{run.dataset.target} in {run.dataset.table.name}" if screen.tab in RUN_TABS else "")
    complete = run is not None and run is not state.active and run.result is not None
    assert app.results.export_button.isEnabled() == complete
    if complete:
        check_page(app, screen.tab, run)
    assert "Something went wrong" not in (app.error or "")


class Monkey:
    """An action returns False if the window does not offer it now."""

    def __init__(self, app, folder, seed, monkeypatch):
        self.app, self.folder, self.random = app, folder, Random(seed)
        self.steps, self.tables, self.projects = [], [], []
        for number, name in enumerate(("ash", "birch", "cedar")):
            self.tables.append(folder / f"{name}.csv")
            planted(120, 2 + number, number).add_prefix(f"{name}_").to_csv(self.tables[-1], index=False)
        (folder / "empty.csv").touch()
        #: What the next file dialog answers. None cancels it.
        self._path = None
        self._answers, self._asked = Random(seed), False
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (self._take_path(), ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (self._take_path(), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: self._take_path())
        monkeypatch.setattr(QMessageBox, "question", ASK)
        self._watch = QTimer(app.window, interval=10)
        self._watch.timeout.connect(self._answer)
        self._watch.start()
        self.weights = {
            self.open_table: 4, self.open_table_and_go_on: 1, self.open_bad_file: 1, self.open_project: 2,
            self.run: 8, self.run_again: 1, self.pause: 1, self.stop: 2, self.finish: 6, self.idle: 2,
            self.click_tab: 8, self.press_tab_number: 3, self.click_in_page: 6, self.move_focus: 3,
            self.click_run: 4, self.remove_run: 2, self.save: 2, self.export_report: 1, self.export_everything: 1,
        }  # fmt: skip

    def step(self):
        while True:
            (action,) = self.random.choices(list(self.weights), list(self.weights.values()))
            self._asked, self._path = False, None
            self.steps.append(action.__name__)
            if action() is not False:
                break
            self.steps.pop()
        QApplication.processEvents()
        self.app.wait(lambda: not self._answer())

    def open_table(self):
        path = self.random.choice(self.tables)
        self._through_dialog("Ctrl+O", path)
        if not self._asked:
            state, screen = held(self.app), shown(self.app)
            assert screen.table == path.name
            assert screen.run in (None, *state.runs[-1:])
            assert screen.tab != "Compare"

    def open_table_and_go_on(self):
        """The table may arrive in the middle of any of these keys."""
        for keys in ("Ctrl+O", *self.random.sample(["Ctrl+O", "Ctrl+2", "Ctrl+4", "Ctrl+Shift+R", "Ctrl+.", "Tab"], 3)):
            self._path = self.random.choice(self.tables)
            self.app.press(keys)
            check(self.app)
        self._settle()

    def open_bad_file(self):
        self._settle()
        before = shown(self.app)
        self._through_dialog("Ctrl+O", self.folder / "empty.csv")
        if not self._asked:
            assert self.app.error == "empty.csv: the file is empty."
            assert (shown(self.app).table, shown(self.app).run) == (before.table, before.run)

    def open_project(self):
        if not self.projects:
            return False
        path = self.random.choice(self.projects)
        self._through_dialog("Ctrl+O", path)
        if not self._asked:
            state = held(self.app)
            assert state.project == path
            assert shown(self.app).run is (state.runs[-1] if state.runs else None)
        return True

    def run(self):
        start, _, stop = controls(self.app)
        if not start.isEnabled():
            return False
        if shown(self.app).tab == "Compare":
            self._use(start, "Ctrl+R")
            # A button's shortcut acts a moment later, and a click in the page may have unticked everything.
            self.app.wait(lambda: experiment_is_running(self.app) or "Tick at least" in (self.app.error or ""))
            self._use(stop, "Ctrl+.")
            self.app.wait(lambda: not experiment_is_running(self.app))
            return True
        method, settings = self.random.choice(PLANS)
        self.app.algorithm.method.choose(method)
        self.app.algorithm.form.fill(self.app.algorithm.form.values() | settings)
        self._use(start, "Ctrl+R")
        state, run = held(self.app), shown(self.app).run
        assert run is state.runs[-1]
        assert (run.plan.method.id, run.dataset.table) == (method, state.table)
        return True

    def run_again(self):
        screen = shown(self.app)
        if screen.tab not in RUN_TABS or held(self.app).active is not None:
            return False
        self.app.press("Ctrl+Shift+R")
        again = shown(self.app).run
        assert again is not screen.run
        assert (again.dataset, again.plan) == (screen.run.dataset, screen.run.plan)
        return True

    def pause(self):
        return self._use(controls(self.app)[1], "Ctrl+P")

    def stop(self):
        if not self._use(controls(self.app)[2], "Ctrl+."):
            return False
        self.app.wait(lambda: held(self.app).active is None)
        return True

    def finish(self):
        run = held(self.app).active
        if run is None or run.token.paused or run.plan.settings.get("iterations") == ENDLESS:
            return self.stop()
        self.app.wait(lambda: held(self.app).active is None)
        return True

    def idle(self):
        self.app.qtbot.wait(self.random.randrange(1, 100))

    def click_tab(self):
        title = self.random.choice(self.app.tab_titles)
        self.app.click_tab(title)
        assert shown(self.app).tab == title

    def press_tab_number(self):
        before, index = shown(self.app), self.random.randrange(len(RUN_TABS))
        self.app.press(f"Ctrl+{index + 1}")
        assert shown(self.app).tab == (RUN_TABS[index] if before.run else before.tab)

    def click_in_page(self):
        before, page = shown(self.app), self.app.results.tabs.currentWidget()
        # Compare's own Run is at the foot of its page, and would start a long experiment.
        height = page.height() - (60 if before.tab == "Compare" else 0)
        self.app.click_at(page, QPoint(self.random.randrange(page.width()), self.random.randrange(height)))
        if before.tab != "Compare":
            self._settle()  # the click may have picked a subset

    def move_focus(self):
        self._settle()
        before = shown(self.app)
        for _ in range(self.random.randrange(1, 12)):
            self.app.press(self.random.choice(["Tab", "Shift+Tab", "Shift+Tab"]))
        assert (shown(self.app).run, shown(self.app).tab) == (before.run, before.tab)

    def click_run(self):
        runs = self.app.results.runs
        if not runs.isVisible() or runs.count() == 0:
            return False
        self._settle()
        index = self.random.randrange(runs.count())
        runs.scrollToItem(runs.item(index))
        self.app.click_at(runs.viewport(), (runs.visualItemRect(runs.item(index)) & runs.viewport().rect()).center())
        screen = shown(self.app)
        assert screen.run is list(screen.labels)[index]
        return True

    def remove_run(self):
        if not self.click_run():
            return False
        run, active = shown(self.app).run, held(self.app).active
        self.app.press("Del")
        assert run is active or run not in held(self.app).runs
        assert held(self.app).active is not run or run in held(self.app).runs
        return True

    def save(self):
        self._settle()
        keys = self.random.choice(["Ctrl+S", "Ctrl+Shift+S"])
        new = self.folder / f"project {len(self.steps)}.subsetlab"
        path = (keys == "Ctrl+S" and held(self.app).project) or new
        self._through_dialog(keys, new)
        if not self._asked:
            assert (held(self.app).project, path.is_file(), self.app.error) == (path, True, None)
            self.projects.append(path)

    def export_report(self):
        if self._exportable() is None:
            return False
        path = self.folder / f"report {len(self.steps)}.pdf"
        self._through_dialog("Ctrl+E", path)
        assert path.read_bytes().startswith(b"%PDF")
        return True

    def export_everything(self):
        if (run := self._exportable()) is None:
            return False
        folder = self.folder / f"export {len(self.steps)}"
        folder.mkdir()
        self._through_dialog("Ctrl+Shift+E", folder)
        assert json.loads((folder / "run.json").read_text())["selected"] == list(run.answer.selected)
        return True

    def _exportable(self):
        self._settle()
        button = self.app.results.export_button
        return shown(self.app).run if button.isVisible() and button.isEnabled() else None

    def _use(self, button, keys):
        if not button.isEnabled():
            return False
        self.app.click_at(button) if self.random.random() < 0.5 else self.app.press(keys)
        return True

    def _through_dialog(self, keys, path):
        self._path = path
        self.app.press(keys)
        self._settle()

    def _settle(self):
        self.app.wait(lambda: not self._answer() and not busy_beside_the_run(self.app))

    def _take_path(self):
        path, self._path = self._path, None
        return str(path or "")

    def _answer(self):
        """Answers a question at random, or closes a menu or a dialog. False if none was open."""
        front = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if isinstance(front, QMessageBox):
            button, self._asked = self._answers.choice(front.buttons()), True
            self.steps.append(f"({button.text()})")
            self.app.click(button)
        elif front is not None:
            front.close()
        return front is not None


def test_the_tabs_the_table_and_the_run_agree_after_every_action(app, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setattr(experiment, "store_folder", lambda: tmp_path / "store")
    monkey = Monkey(app, tmp_path, pytestconfig.getoption("monkey_seed"), monkeypatch)
    app.open(monkey.tables[0])
    try:
        for _ in range(pytestconfig.getoption("monkey_steps")):
            with app.qtbot.captureExceptions() as uncaught:
                monkey.step()
            if uncaught:
                raise uncaught[0][1]
            check(app)
    except BaseException as error:
        error.add_note(f"After {len(monkey.steps)} steps. The last were: {', '.join(monkey.steps[-40:])}")
        raise
    print(Counter(monkey.steps))
