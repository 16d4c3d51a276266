"""What a search maximises: the score less a cost per column, under the user's constraints."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, RandomState
from subsetlab.kernels.subsets import constrain, rate
from subsetlab.scoring.base import Scorer
from subsetlab.scoring.budget import Budget
from subsetlab.tasks import TaskRunner

# About a millisecond of work: long beside the cost of handing it to a thread, short beside the wait for Stop.
_TASK_COST = 50_000_000
_MAX_CACHED = 500_000
_MAX_COMPARED = 16


class Candidate(NamedTuple):
    mask: Bools
    score: float
    fitness: float
    size: int


class Rating(NamedTuple):
    """How one population did."""

    fitness: Doubles
    leader: int
    mean: float


class Objective:
    """Rates populations, caches the scores, and keeps the best one seen.

    Without a scorer, it takes only the subsets that a method rated itself.
    """

    def __init__(
        self,
        scorer: Scorer | None,
        required: Bools,
        limit: int,
        penalty: float,
        state: RandomState,
        runner: TaskRunner,
        remember: bool,
        budget: Budget,
    ) -> None:
        self.required, self.limit, self.width = required, limit, len(required)
        self.best = Candidate(required, 0.0, -np.inf, 0)
        self.budget = budget
        self._given_scorer, self.penalty, self._state, self._runner = scorer, penalty, state, runner
        self._cache: dict[bytes, float] | None = {} if remember else None
        self._key_type = np.dtype((np.void, -(-self.width // 8)))

    @property
    def _scorer(self) -> Scorer:
        assert self._given_scorer is not None, "a method with a model of its own has no scorer"
        return self._given_scorer

    def __call__(self, masks: Bools) -> Rating:
        """Rate a [subset, column] population. Subsets that break a constraint are first repaired, in place.

        Those that exceed the budget get a fitness of -inf.
        """
        count = self.budget.allow(len(masks))
        if count == len(masks):
            return self._rate(masks)[0]
        rating = self._rate(masks[:count])[0] if count else Rating(np.zeros(0), 0, self.best.fitness)
        return rating._replace(fitness=np.append(rating.fitness, np.full(len(masks) - count, -np.inf)))

    def _rate(self, masks: Bools) -> tuple[Rating, Doubles]:
        """Also returns the scores."""
        sizes, keys = self.repair(masks)
        scores = self.scores(masks) if self._cache is None else self._cached_scores(masks, keys, self._cache)
        fitness = np.empty(len(masks))
        leader, mean = rate(scores, sizes, self.penalty, fitness)
        self.budget.spent += len(masks)
        top = fitness[leader]
        if top >= self.best.fitness and (top > self.best.fitness or sizes[leader] < self.best.size):
            self.best = Candidate(masks[leader].copy(), float(scores[leader]), float(top), int(sizes[leader]))
        return Rating(fitness, leader, mean), scores

    def offer(self, mask: Bools, score: float, fitness: float) -> Candidate:
        """Spend an evaluation on a subset that the method rated itself. The smallest of the fittest is the best."""
        offered = Candidate(mask.copy(), float(score), float(fitness), int(mask.sum()))
        assert mask[self.required].all() and 0 < offered.size <= self.limit, "the subset breaks a constraint"
        self.budget.spent += 1
        self.best = max(self.best, offered, key=lambda each: (each.fitness, -each.size))
        return offered

    def is_quick(self, count: int) -> bool:
        """Whether rating this many subsets takes about as little time as the Python around it."""
        return count * self._scorer.cost < _TASK_COST // 10

    def with_scorer(self, scorer: Scorer) -> "Objective":
        """The same constraints on another scorer, with no cost per column."""
        remember = self._cache is not None
        return Objective(scorer, self.required, self.limit, 0.0, self._state, self._runner, remember, self.budget)

    def rate_one(self, mask: Bools) -> Candidate:
        """Spends an evaluation without asking the budget, so that a method can use one that it held back."""
        masks = mask[None].copy()
        rating, scores = self._rate(masks)
        return Candidate(masks[0], float(scores[0]), float(rating.fitness[0]), int(masks.sum()))

    def paired_z_scores(self, mask: Bools, others: Bools) -> Doubles:
        """By how many standard errors a subset's predicted probabilities beat each other one's, paired by row."""
        own = self._scorer.score_terms(mask[None])
        self.budget.spent += 1 + len(others)

        def compare(batch: Bools) -> Doubles:
            gains = own - self._scorer.score_terms(batch)
            return gains.sum(axis=1) / np.maximum(np.sqrt((gains**2).sum(axis=1)), 1e-300)

        return in_batches(self._runner, compare, others, max(self._scorer.cost, _TASK_COST // _MAX_COMPARED))

    def repair(self, masks: Bools) -> tuple[np.ndarray, list[bytes]]:
        """Make each subset obey the constraints. Returns the sizes, and a key that identifies each subset."""
        sizes, keys = np.empty(len(masks), np.int64), np.empty((len(masks), self._key_type.itemsize), np.uint8)
        constrain(masks, self.required, self.limit, self._state, sizes, keys)
        return sizes, np.frombuffer(keys, self._key_type).tolist()

    def _cached_scores(self, masks: Bools, keys: list[bytes], cache: dict[bytes, float]) -> Doubles:
        if len(cache) > _MAX_CACHED:
            cache.clear()
        fresh = {key: index for index, key in enumerate(keys) if key not in cache}
        if fresh:
            all_fresh = len(fresh) == len(keys)
            scores = self.scores(masks if all_fresh else masks.take(list(fresh.values()), axis=0))
            cache.update(zip(fresh, scores.tolist(), strict=True))
            if all_fresh:
                return scores
        return np.fromiter(map(cache.__getitem__, keys), float, len(keys))

    def scores(self, masks: Bools) -> Doubles:
        """The scorer's values, whether or not the subsets obey the constraints."""
        return in_batches(self._runner, self._scorer, masks, self._scorer.cost)


def single_flips(columns: Ints, width: int) -> Bools:
    """A mask for each of the columns. An exclusive-or with it adds that column to a subset, or drops it."""
    return columns[:, None] == np.arange(width)


def in_batches(runner: TaskRunner, task: Callable[[Bools], Doubles], masks: Bools, cost: int) -> Doubles:
    """Apply a task to subsets that each take `cost` operations."""
    batches = -(-len(masks) // max(1, _TASK_COST // cost))
    return task(masks) if batches <= 1 else np.concatenate(runner.map(task, np.array_split(masks, batches)))
