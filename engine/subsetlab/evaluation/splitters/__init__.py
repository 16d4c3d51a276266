"""Which rows are held out together."""

from subsetlab.data.dataset import Dataset
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.evaluation.splitters.base import Splitter
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.evaluation.splitters.later_rows import LaterRows
from subsetlab.evaluation.splitters.separate_file import SeparateFile


def choose_splitter(dataset: Dataset, test: Table | None = None) -> Splitter:
    if test is None:
        return KFold() if dataset.order is None else LaterRows()
    if not dataset.target:
        raise InputError("A test file needs a target to test on.")
    if dataset.order is not None:
        raise InputError(f"Test on later rows by '{dataset.order}', or on {test.name}, but not on both.")
    return SeparateFile(test)
