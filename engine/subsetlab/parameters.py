"""Settings, declared once. The form, `--set`, validation, run records and the reference page all read these."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NoReturn

from subsetlab.errors import InputError

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Parameter:
    """A free-text setting, and the base of the other kinds."""

    key: str
    label: str
    default: Any
    help: str
    advanced: bool = field(default=False, kw_only=True)
    #: Another setting's key and the value at which this one matters.
    only_with: tuple[str, Any] | None = field(default=None, kw_only=True)
    #: Accepted, but without effect on the method at hand.
    unused: bool = field(default=False, kw_only=True)

    @property
    def allowed(self) -> str:
        return "text"

    def parse(self, value: object) -> Any:
        """The checked value, from a Python object or from text as typed on the command line."""
        return value.strip() if isinstance(value, str) else self._refuse(value)

    def spell(self, value: Any) -> str:
        """The text that `parse` turns back into `value`."""
        return str(value)

    def applies(self, settings: Settings) -> bool:
        return not self.unused and (self.only_with is None or settings[self.only_with[0]] == self.only_with[1])

    def _refuse(self, value: object) -> NoReturn:
        raise InputError(f"The setting '{self.key}' must be {self.allowed}, not {value!r}.")


@dataclass(frozen=True)
class Number(Parameter):
    low: float
    high: float
    whole: bool = True
    #: The word that stands for `None`, where the number may be left open.
    unset: str | None = None
    step: float = 1

    @property
    def allowed(self) -> str:
        span = f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"
        return f"{span}, or {self.unset}" if self.unset else span

    def parse(self, value: object) -> int | float | None:
        if self.unset and (value is None or str(value).strip().lower() == self.unset):
            return None
        if isinstance(value, bool) or not isinstance(value, str | Real):
            self._refuse(value)
        try:
            number = float(value)
        except (ValueError, OverflowError):
            number = math.nan
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            self._refuse(value)
        return int(number) if self.whole else number

    def spell(self, value: Any) -> str:
        return str(self.unset if value is None else value)


@dataclass(frozen=True)
class Choice(Parameter):
    #: Value to the words that the form shows.
    options: Mapping[str, str]

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(self.options)

    def parse(self, value: object) -> str:
        option = str(value).strip().lower()
        return option if option in self.options else self._refuse(value)


@dataclass(frozen=True)
class Switch(Parameter):
    @property
    def allowed(self) -> str:
        return "true or false"

    def parse(self, value: object) -> bool:
        word = str(value).strip().lower()
        if word in ("true", "on", "yes", "1"):
            return True
        return False if word in ("false", "off", "no", "0") else self._refuse(value)

    def spell(self, value: Any) -> str:
        return "true" if value else "false"
