"""A fitted blend, as plain data."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax

from subsetlab.arrays import Bytes, Doubles, Singles
from subsetlab.models.blend import constants
from subsetlab.models.blend.additive import Additive
from subsetlab.models.blend.encoding import Feature, bins_of
from subsetlab.models.blend.losses import POISSON, mean_of
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.tasks import TaskRunner

Transform = Literal["none", "exp", "logit"]
#: The kinds of member, with their names in a sentence.
KINDS = {"boosting": "boosted trees", "linear": "additive model", "forest": "random forest"}
_BLOCK_ROWS = 50_000


def transformed(scores: Doubles, transform: Transform) -> Doubles:
    if transform == "logit":
        shares = scores.clip(0, 1)
        return np.log((shares + constants.VOTE_SMOOTHING) / (1 - shares + constants.VOTE_SMOOTHING))
    return mean_of(POISSON, scores) if transform == "exp" else scores


@dataclass(frozen=True, eq=False)
class Member:
    kind: str
    model: TreeSum | Additive
    transform: Transform
    #: [model's output, blend's output]: what each transformed output adds to each logit, or to the number.
    loadings: Doubles
    #: Its share of the blend.
    weight: float

    def part(self, values: Singles, bins: Bytes, runner: TaskRunner) -> Doubles:
        scores = self.model.scores(bins, runner) if isinstance(self.model, TreeSum) else self.model.scores(values)
        return self.loadings.T @ transformed(scores, self.transform)


@dataclass(frozen=True, eq=False)
class FittedBlend:
    #: What the trees split on.
    features: tuple[Feature, ...]
    members: tuple[Member, ...]
    #: One for each class, or one for a number.
    intercepts: Doubles
    #: The range of a predicted number. None for classes.
    limits: tuple[float, float] | None

    @property
    def columns(self) -> set[int]:
        """Those that some member reads: on a wide table, few."""
        effects = (each.model.effects for each in self.members if isinstance(each.model, Additive))
        return {each.column for each in self.features} | {each.column for own in effects for each in own}

    @property
    def weights(self) -> dict[str, float]:
        """Each kind's share of the blend, the largest first."""
        totals = {kind: sum(each.weight for each in self.members if each.kind == kind) for kind in KINDS}
        return {kind: totals[kind] for kind in sorted(totals, key=lambda kind: -totals[kind]) if totals[kind]}

    def outputs(self, values: Singles, runner: TaskRunner) -> Doubles:
        """From [column, row] prepared values: calibrated [row, class] probabilities, or each row's number."""

        def add_parts(block: slice) -> Doubles:
            own = values[:, block]
            bins, start = bins_of(self.features, own), np.repeat(self.intercepts[:, None], own.shape[1], axis=1)
            return sum((self._capped(each, each.part(own, bins, runner.serial())) for each in self.members), start)

        blocks = runner.map_blocks(add_parts, values.shape[1], _BLOCK_ROWS)
        sums = np.hstack([np.empty((len(self.intercepts), 0)), *blocks])
        return softmax(sums, axis=0).T if self.limits is None else sums[0].clip(*self.limits)

    def _capped(self, member: Member, part: Doubles) -> Doubles:
        """Factors multiply, so on a row with a rare mix of values one member could outweigh all the others."""
        return part.clip(max=member.weight * self.limits[1]) if self.limits and member.transform == "exp" else part
