"""The method, preset and settings that the next run will use."""

from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from subsetlab.errors import InputError
from subsetlab.methods import METHODS
from subsetlab.methods.base import Method
from subsetlab.parameters import Settings
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.targets.base import NoTarget, SupervisedTarget, Target
from subsetlab.targets.metrics import METRICS, choose_metric


class PlanState(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        #: None until a table is open.
        self._target: Target | None = None
        #: The plan to go back to once there is a target again.
        self._displaced: Plan | None = None
        self.restore(make_plan())

    @property
    def usual(self) -> Settings:
        """The settings that the method and preset start from, on this target."""
        return self._suited(make_plan(self.method.id, self.preset).settings)

    def build(self) -> Plan:
        """Raises `InputError` if a setting is not valid."""
        return make_plan(self.method.id, self.preset, self.settings)

    def restore(self, plan: Plan) -> None:
        self.method: Method = plan.method
        self.preset: str | None = plan.preset if plan.preset in plan.method.presets else None
        self.edit(self._suited(plan.settings))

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
        return not isinstance(self._target, NoTarget) or NoTarget.kind in method.targets

    def allows_metric(self, setting: str) -> bool:
        target = self._target
        return setting == "auto" or not isinstance(target, SupervisedTarget) or METRICS[setting].suits(target)

    def follow_target(self, target: Target) -> None:
        self._target = target
        if not self.allows(self.method):
            self._displaced = self.last_valid
            self.choose_method(next(filter(self.allows, METHODS.values())).id)
        elif isinstance(target, SupervisedTarget) and self._displaced is not None:
            self.restore(self._displaced)
            self._displaced = None
        self.edit(self._suited(self.settings))

    def _suited(self, settings: Settings) -> Settings:
        """A metric for another kind of target gives way to the one that the method and preset would use."""
        if self._target is None or self.allows_metric(settings["metric"]):
            return settings
        usual = make_plan(self.method.id, self.preset).settings["metric"]
        return {**settings, "metric": usual if self.allows_metric(usual) else choose_metric(usual, self._target).id}
