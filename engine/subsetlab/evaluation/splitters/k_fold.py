"""Stratified k-fold cross-validation, with groups kept whole."""

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.splitters.base import Splitter, make_fold
from subsetlab.parameters import Settings
from subsetlab.streams import Stream, stream
from subsetlab.targets.folds import assign_folds


class KFold(Splitter):
    rows_from = "folds"

    def outer_folds(self, dataset: Dataset, settings: Settings) -> list[Fold]:
        sample = dataset.sample
        folds = assign_folds(sample.target.strata, sample.groups, settings["folds"], stream(settings, Stream.FOLDS))
        return [make_fold(dataset, settings, each, folds == each, folds != each) for each in np.unique(folds).tolist()]
