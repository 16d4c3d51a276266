"""The effects of a fixed set of rules, by ridge least squares."""

import math
from functools import cached_property
from typing import Self

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.rule_constants import EFFECT_RIDGE, MIN_NEW_SHARE, MIN_UNEXPLAINED


class Regression:
    """Of a target with mean 0 and variance 1 on the rules' firings. Never changed once made."""

    def __init__(self, target: Singles, rules: Ints, centred: Singles, means: Doubles, lifts: Doubles) -> None:
        self.target, self.rules = target, rules
        #: [rule, row]: each rule's firing less its mean, and that mean.
        self.centred, self.means = centred, means
        #: For each rule, the mean of the target on the rows that it covers.
        self.lifts = lifts
        self.gram = (centred @ centred.T).astype(float) + EFFECT_RIDGE * np.eye(len(rules))
        self.moments = (centred @ target).astype(float)
        # Rounding can leave the matrix of nearly equal rules short of positive definite.
        scales, directions = np.linalg.eigh(self.gram)
        self._whitening = directions / np.sqrt(np.maximum(scales, EFFECT_RIDGE))
        self.effects = self._solve(self.moments)
        self.residuals = target - self.effects.astype(np.float32) @ centred
        #: The share of the variance that is left.
        self.unexplained = float(self.residuals @ self.residuals) / len(target) + MIN_UNEXPLAINED
        #: The negative log likelihood under normal errors, less that of the mean alone.
        self.loss = len(target) / 2 * math.log(self.unexplained)

    def _solve(self, moments: Doubles) -> Doubles:
        return self._whitening @ (self._whitening.T @ moments)

    @property
    def contrary(self) -> int:
        """How many rules raise rows that are below the mean, or lower rows that are above it."""
        return int(np.count_nonzero(self.effects * self.lifts <= 0))

    @property
    def scaled_residuals(self) -> Singles:
        """In units of their deviation, in which half a squared error is a log likelihood."""
        return (self.residuals / math.sqrt(self.unexplained)).astype(np.float32, copy=False)

    @cached_property
    def basis(self) -> Singles:
        """[row, direction]: the firings, made orthonormal."""
        return np.ascontiguousarray(self.centred.T @ self._whitening.astype(np.float32))

    def take(self, rows: Ints) -> Self:
        """The same rules, fitted to some of the rows."""
        centred, target = self.centred.take(rows, axis=1), self.target[rows]
        shifts = centred.mean(axis=1)
        return type(self)(
            target - target.mean(), self.rules, centred - shifts[:, None], self.means + shifts, self.lifts
        )

    def without(self, index: int) -> Self:
        kept = np.arange(len(self.rules)) != index
        return type(self)(self.target, self.rules[kept], self.centred[kept], self.means[kept], self.lifts[kept])

    def with_rules(self, rules: Ints, firing: Singles, lifts: Doubles) -> Self:
        means = firing.mean(axis=1)
        all_rules, centred = np.vstack([self.rules, rules]), np.vstack([self.centred, firing - means[:, None]])
        return type(self)(self.target, all_rules, centred, np.append(self.means, means), np.append(self.lifts, lifts))

    def with_firing(self, indices: list[int], firing: Singles, lifts: Doubles) -> Self:
        """After a change to the terms of some rules."""
        centred, means, all_lifts = self.centred.copy(), self.means.copy(), self.lifts.copy()
        means[indices], all_lifts[indices] = firing.mean(axis=1), lifts
        centred[indices] = firing - firing.mean(axis=1, keepdims=True)
        return type(self)(self.target, self.rules, centred, means, all_lifts)

    def additions(self, firing: Singles, lifts: Doubles) -> tuple[Doubles, Ints]:
        """For each of some rules, if it alone were added: the fall in the loss, and the number of contrary rules."""
        centred = firing - firing.mean(axis=1, keepdims=True)
        overlaps = (self.centred @ centred.T).astype(float)
        shifts, slopes = self._solve(overlaps), centred @ self.residuals
        norms, size = np.vecdot(centred, centred), len(self.target)
        curvatures = np.maximum(norms - (overlaps * shifts).sum(axis=0), 0) + EFFECT_RIDGE
        # A rule that repeats the others would gain only by sharing their ridge penalty.
        is_new = curvatures - EFFECT_RIDGE * (1 + (shifts**2).sum(axis=0)) > MIN_NEW_SHARE * norms
        effects = np.where(is_new, slopes / curvatures, 0)
        left = np.maximum(self.unexplained - effects * slopes / size, MIN_UNEXPLAINED)
        others = (self.effects[:, None] - shifts * effects) * self.lifts[:, None] <= 0
        return size / 2 * np.log(self.unexplained / left), others.sum(axis=0) + (effects * lifts <= 0)

    def noise_ratio(self, firing: Singles) -> float:
        """The sandwich estimate of the variance of a new rule's effect, over the usual one.

        It is large where the rule's gain rests on a few rows, as on a long tail.
        """
        centred = firing - firing.mean()
        weights = (centred - self._solve(self.centred @ centred).astype(np.float32) @ self.centred) ** 2
        return float(weights @ self.residuals**2 / (weights.sum() * self.unexplained + 1e-30))
