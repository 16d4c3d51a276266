"""Every subset, in Gray-code order. The oracle against which the other searches are measured."""

import numpy as np

from subsetlab.errors import InputError
from subsetlab.methods.base import TRAINING_ACCURACY_PROTOCOL, Family, Method, Problem, Steps

MAX_COLUMNS = 20
_STEPS = 256


def search(problem: Problem) -> Steps:
    objective = problem.objective
    optional = np.flatnonzero(~objective.required)
    if len(optional) > MAX_COLUMNS:
        raise InputError(
            f"Exhaustive search takes at most {MAX_COLUMNS} columns, and this table has {len(optional):,}. "
            f"Choose another method, or set 'screen' to {MAX_COLUMNS} or less."
        )
    counter = np.arange(2 ** len(optional))
    codes = counter ^ (counter >> 1)
    sizes = np.bitwise_count(codes) + objective.required.sum()
    blocks = np.array_split(codes[(sizes > 0) & (sizes <= objective.limit)], _STEPS)
    blocks = [block for block in blocks if len(block)]
    problem.budget.begin_stage()
    for done, block in enumerate(blocks, start=1):
        if done > 1 and problem.budget.exhausted():
            return
        masks = np.tile(objective.required, (len(block), 1))
        masks[:, optional] = block[:, None] >> np.arange(len(optional)) & 1
        rating = objective(masks)
        yield problem.step("search", rating.mean, objective.best.mask.astype(float), done / len(blocks))


METHOD = Method(
    id="exhaustive",
    name="Exhaustive search",
    family=Family.SEARCH,
    summary=f"Tries every subset, so it cannot miss the best-scoring one. For up to {MAX_COLUMNS} columns.",
    weights_title="The columns of the best subset so far",
    search=search,
    defaults={"remember": False},
    presets={"published": TRAINING_ACCURACY_PROTOCOL},
)
