"""Uses the window as a person would."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from subsetlab_gui.app.window import MainWindow

PATIENCE = 120_000
RUN_TABS = ["Summary", "Search", "Features", "Rules", "Validation"]


class Driver:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.window.resize(1280, 690)
        self.window.show()
        self.wait(lambda: self.window.workspace is not None)
        workspace = self.window.workspace
        self.session, self.data = workspace.session, workspace.dataset_panel
        self.algorithm, self.results = workspace.algorithm_panel, workspace.results_panel

    @property
    def error(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else None

    @property
    def tab_titles(self):
        tabs = self.results.tabs
        return [tabs.tabText(index) for index in range(tabs.count()) if tabs.isTabVisible(index)]

    def wait(self, condition):
        self.qtbot.waitUntil(condition, timeout=PATIENCE)

    def settle(self):
        self.wait(lambda: self.window.workers.idle)

    def click(self, button):
        assert button.isVisible()
        assert button.isEnabled()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def click_at(self, widget, point=None):
        """Through the window, so that the click goes to whatever is at that point, and moves the focus."""
        position = widget.mapTo(self.window, widget.rect().center() if point is None else point)
        QTest.mouseClick(self._active_window(), Qt.MouseButton.LeftButton, pos=position)

    def click_tab(self, title):
        bar = self.results.tabs.tabBar()
        self.click_at(bar, bar.tabRect([bar.tabText(index) for index in range(bar.count())].index(title)).center())

    def press(self, keys):
        QTest.keySequence(self._active_window(), QKeySequence(keys))

    def _active_window(self):
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)
        return self.window.windowHandle()

    def open(self, path):
        self.window.open_file(path)
        self.settle()

    def start(self, **settings):
        self.algorithm.form.fill(self.algorithm.form.values() | settings)
        self.click(self.algorithm.run_button)
        return self.results.current

    def run(self, **settings):
        run = self.start(**settings)
        self.settle()
        return run

    def show(self, tab):
        self.results.tabs.setCurrentWidget(tab)
        tab.grab()
        return tab

    def export(self, text):
        next(action for action in self.results.export_menu.offers if action.text().startswith(text)).trigger()
        self.settle()

    def close(self):
        self.window.close_without_asking()
        self.window.deleteLater()
