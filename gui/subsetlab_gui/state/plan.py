"""The method, preset and settings that the next run will use."""

from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from subsetlab.errors import InputError
from subsetlab.methods import METHODS
from subsetlab.methods.base import Method
from subsetlab.parameters import Settings
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.targets.base import NoTarget


class PlanState(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._has_target = True
        #: The plan to go back to once there is a target again.
        self._displaced: Plan | None = None
        self.restore(make_plan())

    def build(self) -> Plan:
        """Raises `InputError` if a setting is not valid."""
        return make_plan(self.method.id, self.preset, self.settings)

    def restore(self, plan: Plan) -> None:
        self.method: Method = plan.method
        self.preset: str | None = plan.preset if plan.preset in plan.method.presets else None
        self.edit(plan.settings)

    def edit(self, settings: Settings) -> None:
        """They are checked only by `build`, since the user may still be typing."""
        self.settings = settings
        with suppress(InputError):
            #: What a save stores: a setting that is being typed must neither prevent it nor cost the others.
            self.last_valid = self.build()
        self.changed.emit()

    def choose_method(self, method_id: str) -> None:
        if method_id != self.method.id:
            self.restore(make_plan(method_id))

    def choose_preset(self, preset: str | None) -> None:
        self.restore(make_plan(self.method.id, preset))

    def allows(self, method: Method) -> bool:
        return self._has_target or NoTarget.kind in method.targets

    def follow_target(self, has_target: bool) -> None:
        self._has_target = has_target
        if not self.allows(self.method):
            self._displaced = self.last_valid
            self.choose_method(next(filter(self.allows, METHODS.values())).id)
        elif has_target and self._displaced is not None:
            self.restore(self._displaced)
            self._displaced = None
        self.changed.emit()
