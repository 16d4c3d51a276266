"""Fitting a blend: its members on inner folds, and then their weights."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.base import ModelOptions
from subsetlab.models.blend import constants
from subsetlab.models.blend.fitted import FittedBlend, Member
from subsetlab.models.blend.losses import LOGISTIC, link, row_losses
from subsetlab.models.blend.members import Candidate, MemberFits, in_fold_order
from subsetlab.models.blend.responses import Response, responses_of
from subsetlab.models.blend.stacking import prior_correction, stack
from subsetlab.models.blend.tree_sum import TreeSum

# The rows times classes on which the members are weighed.
_STACKED_CELLS = 150_000


class BlendFitter:
    """Rows are unweighted, so that the probabilities are those of the training rows."""

    def __init__(self, training: Prepared, options: ModelOptions, kinds: tuple[str, ...], quick: bool = False) -> None:
        """`quick` is for a model that is fitted dozens of times: it gets fewer and coarser boosters."""
        data, folds = in_fold_order(training, options.generator)
        self._kinds, self._quick, self._width = kinds, quick, len(data.levels)
        self._responses, self._seed = responses_of(data.target), options.generator.integers(2**63)
        rows = _sample_rows(data.labels) if len(kinds) > 1 else constants.ROWS_ALONE
        self._fits = MemberFits(data, folds, self._responses.encoded_for, rows, options.runner)
        self._bins_for_blanks = self._fits.encoded.bins_for_blanks()
        if data.predicts_number and self._predicts(wild := data.quantity.wild):
            self._responses = responses_of(data.quantity.with_limits_of(wild))

    def fit(self, columns: Ints | None = None) -> FittedBlend:
        """On these columns, or all. Either way it reads values of all. Every fit has one seed."""
        responses = self._responses
        if not (candidates := list(self._candidates(np.arange(self._width) if columns is None else columns))):
            return FittedBlend((), (), responses.origins, responses.limits)
        rows = min(_STACKED_CELLS // len(responses.scale), *(each.left_out.shape[1] for each in candidates))
        weights, intercepts = stack(np.array([each.part(rows) for each in candidates]), responses.stacked_on[:rows])
        if responses.limits is None:
            intercepts += prior_correction(responses.stacked_on.astype(np.int64), rows)
        members = [
            replace(member, loadings=weight * member.loadings @ responses.scale, weight=float(weight / weights.sum()))
            for (member, _), weight in zip(candidates, weights, strict=True)
            if weight > 0
        ]
        used = sorted({index for each in members if isinstance(each.model, TreeSum) for index in each.model.features})
        return FittedBlend(
            tuple(self._fits.encoded.features[index] for index in used),
            tuple(self._for_storing(each, np.array(used, np.int64)) for each in members),
            responses.origins + intercepts @ responses.scale,
            responses.limits,
        )

    def _predicts(self, wild: Bools) -> bool:
        """Whether the columns tell which rows have far values. If so, those are no slips, and must be learned."""
        if wild.sum() < constants.FEWEST_FAR_ROWS:
            return False
        response = Response(LOGISTIC, wild[None].astype(float), np.ones((1, 1)))
        generator = np.random.default_rng(self._seed)
        scores = self._fits.boosting(response, np.arange(self._width), generator, quick=True).left_out[0]
        tested, guesses = response.values[0, : len(scores)], np.full(len(scores), link(LOGISTIC, float(wild.mean())))
        loss, guessing_loss = (row_losses(LOGISTIC, each, tested).sum() for each in (scores, guesses))
        return bool(tested.any() and loss < (1 - constants.FAR_EXPLAINED) * guessing_loss)

    def _candidates(self, columns: Ints) -> Iterator[Candidate]:
        main, kinds, fits, generator = self._responses.main, self._kinds, self._fits, np.random.default_rng(self._seed)
        for response in filter(None, (main, self._responses.grades)):
            if "boosting" in kinds:
                yield fits.boosting(response, columns, generator, self._quick)
            # On a wide table it screens columns on all its rows, so it would look better than it is beside the others.
            if "linear" in kinds and (len(kinds) == 1 or len(columns) <= constants.MAX_ADDITIVE_COLUMNS):
                yield from fits.linear(response, columns, self._quick)
        if main and "forest" in kinds:
            yield fits.forest(main, columns, generator, alone=len(kinds) == 1)

    def _for_storing(self, member: Member, features: Ints) -> Member:
        if not isinstance(member.model, TreeSum):
            return member
        return replace(member, model=member.model.with_blanks_in(self._bins_for_blanks).for_storing(features))


def _sample_rows(labels: Ints) -> int:
    """More where one class, or one value of a number, has nearly all the rows."""
    uncommon = max(len(labels) - int(np.bincount(labels).max()), 1)
    return min(max(constants.UNCOMMON_ROWS * len(labels) // uncommon, constants.SAMPLE_ROWS), constants.ROWS_ALONE)
