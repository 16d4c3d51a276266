"""Uses the window as a person would."""

from PySide6.QtCore import Qt

from subsetlab_gui.window import MainWindow

PATIENCE = 120_000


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

    def wait(self, condition):
        self.qtbot.waitUntil(condition, timeout=PATIENCE)

    def settle(self):
        self.wait(lambda: self.window.workers.idle)

    def click(self, button):
        assert button.isVisible()
        assert button.isEnabled()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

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
