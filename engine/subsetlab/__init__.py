"""Find the few columns that matter, with an honest score and fuzzy rules you can read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from subsetlab.errors import InputError
from subsetlab.version import __version__

if TYPE_CHECKING:
    from subsetlab.data.dataset import Dataset
    from subsetlab.data.opening import read_table
    from subsetlab.estimators.classifier import FuzzyRuleClassifier
    from subsetlab.estimators.regressor import FuzzyRuleRegressor
    from subsetlab.estimators.selector import FeatureSelector
    from subsetlab.selecting import select

__all__ = [
    "Dataset",
    "FeatureSelector",
    "FuzzyRuleClassifier",
    "FuzzyRuleRegressor",
    "InputError",
    "__version__",
    "read_table",
    "select",
]

# Imported on first use: pandas, numba and scikit-learn take seconds, and the window opens before them.
_HOMES = {
    "Dataset": "subsetlab.data.dataset",
    "FeatureSelector": "subsetlab.estimators.selector",
    "FuzzyRuleClassifier": "subsetlab.estimators.classifier",
    "FuzzyRuleRegressor": "subsetlab.estimators.regressor",
    "read_table": "subsetlab.data.opening",
    "select": "subsetlab.selecting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'subsetlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
