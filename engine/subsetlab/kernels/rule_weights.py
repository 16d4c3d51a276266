"""The strengths of linguistic rules: non-negative ridge multinomial logistic regression, by coordinate descent."""

from typing import NamedTuple

import numba
import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.compiler import kernel
from subsetlab.kernels.rule_constants import RIDGE

_ZERO, _ONE = np.float32(0), np.float32(1)
_SERIES = tuple(np.float32(1 / factorial) for factorial in (2, 6, 24, 120))

# Sums over rows vectorise only if they may be reordered.
_fastmath_helper = numba.njit(error_model="numpy", fastmath={"reassoc", "contract"}, no_cpython_wrapper=True)


class AdditiveModel(NamedTuple):
    """A class scores its intercept plus strength × firing for each of its rules. The rule arrays are preallocated."""

    #: [rule, condition, (column, mask)]
    rules: Ints
    #: Each rule's class.
    consequents: Ints
    strengths: Doubles
    #: The second-order estimate of how much the loss would rise without each rule.
    saliencies: Doubles
    #: [rule, row]
    firing: Singles
    intercepts: Doubles
    #: [class, row]: the softmax of the scores, and 1 where the class is the row's own.
    probabilities: Singles
    one_hot: Singles
    #: One for each row.
    weights: Singles


@_fastmath_helper
def _newton_step(
    exps: Singles, totals: Singles, one_hot: Singles, weights: Singles, firing: Singles, strength: float
) -> tuple[float, float, float]:
    """A clipped Newton step on one strength and its class's intercept. Returns both steps and the net curvature."""
    gradient = intercept_hessian = curvature = residual_sum = _ZERO
    hessian_sum = np.float32(0.01)
    for row in range(len(exps)):
        probability = exps[row] / totals[row]
        residual = weights[row] * (one_hot[row] - probability)
        hessian = weights[row] * abs(probability * (_ONE - probability))
        gradient += residual * firing[row]
        intercept_hessian += hessian * firing[row]
        curvature += hessian * firing[row] * firing[row]
        residual_sum += residual
        hessian_sum += hessian
    net_curvature = max(float(curvature - intercept_hessian * intercept_hessian / hessian_sum), 0.0) + RIDGE
    net_gradient = float(gradient - intercept_hessian * residual_sum / hessian_sum) - RIDGE * strength
    step = max(min(net_gradient / net_curvature, 2.0), -2.0, -strength)
    intercept_step = max(min(float((residual_sum - intercept_hessian * step) / hessian_sum), 1.5), -1.5)

    scale, shift = np.float32(step / 8), np.float32(intercept_step / 8)
    for row in range(len(exps)):  # exp does not vectorise; this is the eighth power of its Taylor series
        x = scale * firing[row] + shift
        x = _ONE + x * (_ONE + x * (_SERIES[0] + x * (_SERIES[1] + x * (_SERIES[2] + x * _SERIES[3]))))
        x *= x
        x *= x
        exps[row], totals[row] = exps[row] * x * x, max(totals[row] + exps[row] * (x * x - _ONE), exps[row] * x * x)
    return step, intercept_step, net_curvature


@kernel
def refit(model: AdditiveModel, count: int, only_class: int, sweeps: int) -> None:
    """Sweeps of coordinate descent over the first `count` rules: those of one class, or of all (-1)."""
    probabilities, one_hot, weights = model.probabilities, model.one_hot, model.weights
    classes, rows = probabilities.shape
    totals, zeros = np.empty(rows, np.float32), np.zeros(rows, np.float32)
    for sweep in range(sweeps + 1):
        if sweep in (0, sweeps) or only_class < 0:
            for row in range(rows):
                totals[row] = 0
            for label in range(classes):
                for row in range(rows):
                    totals[row] += probabilities[label, row]
            for row in range(rows):
                totals[row] = _ONE / totals[row]
            for label in range(classes):
                for row in range(rows):
                    probabilities[label, row] = max(probabilities[label, row] * totals[row], np.float32(1e-20))
            for row in range(rows):
                totals[row] = 1
        # Newest rule first, and then each intercept by itself, as a rule that never fires.
        for rule in range(count - 1, -1 - classes, -1):
            label = model.consequents[rule] if rule >= 0 else -1 - rule
            if sweep < sweeps and only_class in (-1, label):
                firing, strength = (model.firing[rule], model.strengths[rule]) if rule >= 0 else (zeros, 0.0)
                step, intercept_step, net_curvature = _newton_step(
                    probabilities[label], totals, one_hot[label], weights, firing, strength
                )
                model.intercepts[label] += intercept_step
                if rule >= 0:
                    model.strengths[rule] += step
                    model.saliencies[rule] = net_curvature * model.strengths[rule] ** 2 / 2
