"""Forward-chaining validation: each block of later rows is predicted from the rows before it."""

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.errors import InputError
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.splitters.base import Splitter, make_fold, without_copies
from subsetlab.parameters import Settings
from subsetlab.roles import Role


class LaterRows(Splitter):
    rows_from = "later rows"

    def outer_folds(self, dataset: Dataset, settings: Settings) -> list[Fold]:
        """The blocks cover the later half of the rows. Rows of one moment stay together."""
        assert dataset.resolution.times is not None
        times, groups, ordered = dataset.resolution.times, dataset.sample.groups, np.sort(dataset.resolution.times)
        starts = ordered[np.linspace(len(times) // 2, len(times), settings["folds"], endpoint=False).astype(int)]
        starts = np.unique(np.maximum(starts, ordered[ordered > ordered[0]][0]))
        splits, values, grouped = [], dataset.sample.target.values, Role.GROUP in dataset.roles.values()
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
            block, earlier = (start <= times) & (times < end), times < start
            if groups is not None:
                other_groups = earlier & ~np.isin(groups, groups[block])
                # An ID that runs through the whole period, as in a panel of customers, is one that later rows have too.
                if grouped or other_groups.sum() >= earlier.sum() / 2:
                    earlier = other_groups
            if len(np.unique(values[without_copies(dataset, block, earlier)])) > 1:
                splits.append((block, earlier))
        problem = f"Later rows cannot be tested: by '{dataset.order}'"
        if not splits:
            apart = f", with another '{dataset.group}'," if grouped else ""
            apart += " and are not copies of them" * (dataset.resolution.records is not None)
            two = "two classes" if dataset.classes else "two different values"
            raise InputError(
                f"{problem}, the rows that come before them{apart} do not hold {two} of '{dataset.target}'."
            )
        if len(np.unique(values[np.any([block for block, _ in splits], axis=0)])) < 2:
            raise InputError(f"{problem}, they all have the same '{dataset.target}'.")
        return [make_fold(dataset, settings, number, *split) for number, split in enumerate(splits)]
