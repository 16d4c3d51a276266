"""The strengths of linguistic rules: a multinomial log loss with a ridge, in which no strength is negative."""

from typing import NamedTuple

import numba
import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.compiler import kernel

RIDGE = 1.0
_ZERO, _ONE = np.float32(0), np.float32(1)
_SERIES = tuple(np.float32(1 / factorial) for factorial in (2, 6, 24, 120))

# Sums over rows vectorise only if they may be reordered.
_summing = numba.njit(error_model="numpy", fastmath={"reassoc", "contract"}, no_cpython_wrapper=True)


class Model(NamedTuple):
    """A class scores its base plus strength × firing for each of its rules. The rule arrays have room to spare."""

    #: [rule, condition, (column, mask)]
    rules: Ints
    owners: Ints
    strengths: Doubles
    #: About how much the loss would rise without each rule.
    worths: Doubles
    #: [rule, row]
    firing: Singles
    bases: Doubles
    #: [class, row]: the softmax of the scores, and 1 where the class is the row's own.
    chances: Singles
    truths: Singles
    #: One for each row.
    weights: Singles


@_summing
def _newton_step(
    odds: Singles, totals: Singles, truths: Singles, weights: Singles, firing: Singles, strength: float
) -> tuple[float, float, float]:
    """Improve one strength together with its class's base. Returns both steps and the curvature."""
    slope = cross = curve = base_slope = _ZERO
    base_curve = np.float32(0.01)
    for row in range(len(odds)):
        chance = odds[row] / totals[row]
        error, spread = weights[row] * (truths[row] - chance), weights[row] * abs(chance * (_ONE - chance))
        slope += error * firing[row]
        cross += spread * firing[row]
        curve += spread * firing[row] * firing[row]
        base_slope += error
        base_curve += spread
    curvature = max(float(curve - cross * cross / base_curve), 0.0) + RIDGE
    centred_slope = float(slope - cross * base_slope / base_curve) - RIDGE * strength
    step = max(min(centred_slope / curvature, 2.0), -2.0, -strength)
    base_step = max(min(float((base_slope - cross * step) / base_curve), 1.5), -1.5)

    scale, shift = np.float32(step / 8), np.float32(base_step / 8)
    for row in range(len(odds)):  # exp does not vectorise; this is the eighth power of a short series
        x = scale * firing[row] + shift
        x = _ONE + x * (_ONE + x * (_SERIES[0] + x * (_SERIES[1] + x * (_SERIES[2] + x * _SERIES[3]))))
        x *= x
        x *= x
        odds[row], totals[row] = odds[row] * x * x, max(totals[row] + odds[row] * (x * x - _ONE), odds[row] * x * x)
    return step, base_step, curvature


@kernel
def refit(model: Model, count: int, only_class: int, sweeps: int) -> None:
    """Sweeps of coordinate descent over the first `count` rules: those of one class, or of all (-1)."""
    chances, truths, weights = model.chances, model.truths, model.weights
    classes, rows = chances.shape
    totals, silent = np.empty(rows, np.float32), np.zeros(rows, np.float32)
    for sweep in range(sweeps + 1):
        if sweep in (0, sweeps) or only_class < 0:
            for row in range(rows):
                totals[row] = 0
            for label in range(classes):
                for row in range(rows):
                    totals[row] += chances[label, row]
            for row in range(rows):
                totals[row] = _ONE / totals[row]
            for label in range(classes):
                for row in range(rows):
                    chances[label, row] = max(chances[label, row] * totals[row], np.float32(1e-20))
            for row in range(rows):
                totals[row] = 1
        # Newest rule first, and then each base by itself, as a rule that never fires.
        for rule in range(count - 1, -1 - classes, -1):
            label = model.owners[rule] if rule >= 0 else -1 - rule
            if sweep < sweeps and only_class in (-1, label):
                firing, strength = (model.firing[rule], model.strengths[rule]) if rule >= 0 else (silent, 0.0)
                step, base_step, curvature = _newton_step(
                    chances[label], totals, truths[label], weights, firing, strength
                )
                model.bases[label] += base_step
                if rule >= 0:
                    model.strengths[rule] += step
                    model.worths[rule] = curvature * model.strengths[rule] ** 2 / 2
