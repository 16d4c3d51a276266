"""The array types that cross module borders.

Kernels compile once for each combination of types, so callers keep to these, C-ordered and writable.
"""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]
RandomState = NDArray[np.uint64]
