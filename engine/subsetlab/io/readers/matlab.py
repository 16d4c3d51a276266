"""MATLAB files that hold a matrix X and its labels Y."""

import io
import warnings
from typing import Any

import numpy as np

from subsetlab.errors import InputError
from subsetlab.io.grid import Grid, check_size
from subsetlab.io.origin import Origin, ReadOptions
from subsetlab.io.readers.matlab_elements import validated_arrays
from subsetlab.io.readers.source import Source
from subsetlab.phrases import quoted_list

_MATRIX_NAMES = ("x", "fea", "data", "features")
_LABEL_NAMES = ("y", "gnd", "label", "labels", "class", "target")


def read_matlab(source: Source) -> Grid:
    variables = _load(source)
    by_folded = {name.lower(): name for name in variables}
    x, y = (
        next((by_folded[name] for name in names if name in by_folded), None) for names in (_MATRIX_NAMES, _LABEL_NAMES)
    )
    if x is None:
        raise InputError(
            f"it should hold a matrix X and labels Y, but its arrays are {quoted_list(list(variables)) or 'none'}."
        )
    matrix = variables[x]
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"'{x}' is not a two-dimensional matrix of real numbers.")
    labels = None if y is None else _read_labels(y, _dense(variables[y]))

    transposed = source.options.features_in_rows
    if transposed is None:
        transposed = labels is not None and matrix.shape[0] != len(labels) == matrix.shape[1]
    matrix = matrix.T if transposed else matrix
    if labels is not None and len(labels) != matrix.shape[0]:
        raise InputError(f"'{x}' has {matrix.shape[0]:,} rows, but '{y}' has {len(labels):,} labels.")
    values = np.array(_dense(matrix).T, float, order="C")
    grid = Grid([f"{x}{index + 1}" for index in range(len(values))], values)
    if y is not None and labels is not None:
        if labels.dtype.kind == "U":
            grid.add_labels(y, labels.tolist())
        else:
            grid.names, grid.values = [*grid.names, y], np.vstack([values, labels])
    target = None if y is None else len(values)
    grid.origin = Origin("MATLAB", ReadOptions(features_in_rows=transposed), target=target, lacks_target=y is None)
    return grid


def _load(source: Source) -> dict[str, Any]:
    from scipy.io import loadmat  # slow to import
    from scipy.sparse import csc_array

    try:
        with warnings.catch_warnings(action="ignore"):
            # Otherwise SciPy 1.15 converts each sparse matrix, by its indices, before they can be checked.
            variables = loadmat(io.BytesIO(validated_arrays(source.content)), spmatrix=False)
        for variable in variables.values():
            if isinstance(variable, csc_array):  # version 4 files give coordinates, which SciPy checks as it reads
                variable.check_format(full_check=True)
                if (np.diff(variable.indptr) < 0).any():  # that check omits this one if the matrix declares no values
                    raise ValueError("the columns of a sparse matrix are out of order")
        return {name: value for name, value in variables.items() if name[:2] != "__"}
    except InputError:
        raise
    except NotImplementedError as error:
        raise InputError("MATLAB 7.3 files cannot be opened. Save it again with save(..., '-v7').") from error
    except Exception as error:  # damage surfaces as nearly any kind of error
        raise InputError(f"this is not a MATLAB file, or it is damaged or cut off ({error}).") from error


def _dense(variable: Any) -> np.ndarray:
    if variable.ndim == 2:
        check_size(*variable.shape)
    return variable.toarray() if hasattr(variable, "toarray") else variable


def _read_labels(name: str, labels: np.ndarray) -> np.ndarray:
    """A number or a text for each row: from a vector, a cell array, or a matrix with one mark in each row."""
    if labels.dtype == object:
        labels = np.array(["".join(map(str, np.ravel(cell))) for cell in labels.ravel()])
    if labels.dtype.kind in "biufU" and labels.size == max(labels.shape, default=0):
        return labels.ravel()
    if labels.dtype.kind in "biuf" and labels.ndim == 2 and ((labels > 0).sum(axis=1) == 1).all():
        return labels.argmax(axis=1) + 1
    raise InputError(
        f"'{name}' should hold one label for each row, but its size is {' × '.join(map(str, labels.shape))}."
    )
