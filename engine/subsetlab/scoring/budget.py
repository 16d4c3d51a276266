"""A search's limits on evaluations and time, shared out among its stages."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import TypeVar

from subsetlab.tasks import CancellationToken

Item = TypeVar("Item")

_UNLIMITED = 2**53


class Budget:
    """A method ends each stage when that stage's part is spent, and goes on to the next, so it always reaches the last.

    Until a method begins a stage of its own, one evaluation is held back for its answer.
    """

    def __init__(self, evaluations: int | None, seconds: float | None, token: CancellationToken) -> None:
        self.spent = 0
        #: Whether a method left out work that could have changed its answer.
        self.cut_short = False
        self._evaluations, self._clock = evaluations or _UNLIMITED, token.clock
        self._deadline = self._clock() + seconds if seconds else inf
        self.begin_stage(held_back=1)

    def begin_stage(self, share: float = 1.0, held_back: int = 0) -> None:
        """The stage gets `share` of what remains, but leaves at least `held_back` evaluations to later stages."""
        remaining, self._stage_start = self._evaluations - self.spent, self._clock()
        self._stage_end = self.spent + min(max(int(share * remaining), 1), max(remaining - held_back, 0))
        self._stage_seconds = share * (self._deadline - self._stage_start)

    @property
    def left(self) -> int:
        """The evaluations that this stage may still spend."""
        return max(self._stage_end - self.spent, 0)

    @property
    def has_room(self) -> bool:
        return self.left > 0 and self._time_share() < 1

    def allow(self, wanted: int) -> int:
        """How many of `wanted` evaluations the stage can pay for."""
        if wanted <= self._stage_end - self.spent:
            return wanted
        self.cut_short |= wanted > self.left
        return self.left

    def out_of_time(self) -> bool:
        """To be asked only with work still to do, since a yes marks the search as cut short."""
        late = self._time_share() >= 1
        self.cut_short |= late
        return late

    def exhausted(self) -> bool:
        """As `out_of_time`, for work that needs evaluations too."""
        return self.allow(1) == 0 or self.out_of_time()

    def in_time(self, items: Iterable[Item]) -> Iterator[Item]:
        """The first item, and the others for as long as the stage has time."""
        for index, item in enumerate(items):
            if index and self.out_of_time():
                return
            yield item

    def evenly(self, options: Sequence[Item], extra: int = 0) -> list[Item]:
        """As many options as the stage can evaluate beside `extra` other subsets, spread over their range."""
        count = self.allow(len(options) + extra) - extra
        return [options[(2 * index + 1) * len(options) // (2 * count)] for index in range(count)]

    def paced(self, options: Sequence[Item]) -> Iterator[Item]:
        """The first option and the last, and as many of those between as keep up with the stage's time."""
        index = 0
        while index < len(options):
            yield options[index]
            due = int(min(self._time_share() * len(options), len(options) - 1))
            self.cut_short |= due > index + 1
            index = max(index + 1, due)

    def schedule(self, iterations: int, cost: int) -> Iterator[float]:
        """For each iteration of `cost` evaluations that fits, the share of the stage that is done when it ends.

        There is at least one. A search that cools down by this share therefore cools down within its budget.
        """
        count = max(-(-self.allow(iterations * cost) // cost), 1)
        shares = (iteration / count for iteration in range(1, count + 1))
        if self._stage_seconds == inf:  # a quick search takes microseconds an iteration, so the checks would show
            return shares
        return (min(max(share, self._time_share()), 1.0) for share in self.in_time(shares))

    def _time_share(self) -> float:
        if self._stage_seconds == inf:
            return 0.0
        return (self._clock() - self._stage_start) / self._stage_seconds if self._stage_seconds > 0 else inf
