"""The blend, and each of its members alone, as models."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions
from subsetlab.models.blend import constants
from subsetlab.models.blend.fitted import KINDS, FittedBlend, Member
from subsetlab.models.blend.members import Candidate, MemberFits, in_fold_order
from subsetlab.models.blend.responses import class_responses, number_response
from subsetlab.models.blend.stacking import stack
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.targets.classes import Classes
from subsetlab.targets.quantity import Quantity

# The logit of a class that no training row has.
_ABSENT = -30.0
# The rows times classes on which the members are weighed.
_STACKED_CELLS = 150_000


def fit_blend(training: Prepared, options: ModelOptions, kinds: tuple[str, ...], quick: bool = False) -> FittedBlend:
    """Rows are unweighted, so that the probabilities are those of the training rows."""
    data, folds = in_fold_order(training, options.generator)
    target, origin, unit = data.target, 0.0, 1.0
    if isinstance(target, Quantity):
        low, high = float(target.winsorised.min()), float(target.winsorised.max())
        if low == high:
            return FittedBlend((), (), np.array([low]), (low, high))
        response, origin, unit = number_response(target)
        responses, present, encoded_for = [response], np.zeros(1, np.int64), target.standardised[None]
        # A prediction may go a little beyond what was seen, but a price or a count never below zero.
        limits = max(low - (high - low) / 10, 0 if low >= 0 else -np.inf), high + (high - low) / 10
        stacked_on, intercepts = response.values[0], np.zeros(1)
    else:
        assert isinstance(target, Classes)
        present, stacked_on = np.unique(target.values, return_inverse=True)
        intercepts, limits = np.full(data.class_count, _ABSENT), None
        if len(present) == 1:
            return FittedBlend((), (), np.where(np.arange(len(intercepts)) == present, 0, intercepts), None)
        responses = class_responses(target, present)
        encoded_for = responses[0].values

    fits = MemberFits(data, folds, encoded_for, options, constants.SAMPLE_ROWS * (1 if len(kinds) > 1 else 10), quick)
    candidates: list[Candidate] = [each for kind in kinds for each in getattr(fits, kind)(responses[0])]
    candidates += [
        each for kind in kinds if kind != "forest" for grades in responses[1:] for each in getattr(fits, kind)(grades)
    ]
    rows = min(_STACKED_CELLS // len(present), *(each.left_out.shape[1] for each in candidates))
    weights, fitted = stack(np.array([each.part(rows) for each in candidates]), stacked_on[:rows])
    intercepts[present] = origin + unit * fitted
    spread = unit * np.eye(len(intercepts))[present]
    members = [
        replace(each.member, loadings=weight * each.member.loadings @ spread, weight=float(weight / weights.sum()))
        for each, weight in zip(candidates, weights, strict=True)
        if weight > 0
    ]
    used = np.unique([index for each in members if isinstance(each.model, TreeSum) for index in each.model.features])
    features = tuple(fits.encoded.features[index] for index in used.tolist())
    return FittedBlend(features, tuple(_for_storing(each, used) for each in members), intercepts, limits)


def _for_storing(member: Member, features: Ints) -> Member:
    return replace(member, model=member.model.for_storing(features)) if isinstance(member.model, TreeSum) else member


class Blend(Model):
    name, targets = "Blend of models", ("classes", "number")
    kinds: ClassVar[tuple[str, ...]] = tuple(KINDS)
    #: For a model that is fitted dozens of times: fewer and coarser boosters.
    quick: ClassVar[bool] = False

    def __init__(self, training: Prepared, options: ModelOptions) -> None:
        super().__init__(training, options)
        self._fitted = fit_blend(training, options, self.kinds, self.quick)

    def predict(self, data: Prepared) -> Doubles:
        """Like the other models, it returns the probabilities under the training rows' weights."""
        outputs = self._fitted.outputs(data.values, self.options.runner)
        if not (isinstance(target := self.training.target, Classes) and target.balanced):
            return outputs
        weighted = outputs * target.stratum_weights
        return weighted / weighted.sum(axis=1, keepdims=True)


class BoostedTrees(Blend):
    name, kinds = "Boosted trees", ("boosting",)

    @classmethod
    def refitter(cls, training: Prepared, test: Prepared, options: ModelOptions) -> Callable[[Ints], Doubles]:
        return QuickBoostedTrees.refitter(training, test, options)


class QuickBoostedTrees(Blend):
    name, kinds, quick = "Boosted trees", ("boosting",), True


class AdditiveModel(Blend):
    name, kinds = "Additive model", ("linear",)
