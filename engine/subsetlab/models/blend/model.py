"""The blend, and its members alone, as models."""

from collections.abc import Callable
from typing import ClassVar

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions
from subsetlab.models.blend.fitted import KINDS
from subsetlab.models.blend.fitting import BlendFitter


class Blend(Model):
    name, targets = "Blend of models", ("classes", "number")
    kinds: ClassVar[tuple[str, ...]] = tuple(KINDS)
    quick: ClassVar[bool] = False

    def __init__(self, training: Prepared, options: ModelOptions) -> None:
        super().__init__(training, options)
        self._fitted = BlendFitter(training, options, self.kinds, self.quick).fit()

    def predict(self, data: Prepared) -> Doubles:
        return _weighted(self._fitted.outputs(data.values, self.options.runner), self.training)

    @classmethod
    def refitter(cls, training: Prepared, test: Prepared, options: ModelOptions) -> Callable[[Ints], Doubles]:
        """The rows are encoded once."""
        fitter = BlendFitter(training, options, cls.kinds, quick=True)
        return lambda columns: _weighted(fitter.fit(columns).outputs(test.values, options.runner), training)


def _weighted(outputs: Doubles, training: Prepared) -> Doubles:
    """Like the other models, a blend returns the probabilities under the training rows' weights."""
    if outputs.ndim == 1 or not training.target.balanced:
        return outputs
    weighted = outputs * training.target.stratum_weights
    return weighted / weighted.sum(axis=1, keepdims=True)


class BoostedTrees(Blend):
    name, kinds = "Boosted trees", ("boosting",)


class QuickBoostedTrees(BoostedTrees):
    quick = True


class AdditiveModel(Blend):
    name, kinds = "Additive model", ("linear",)
