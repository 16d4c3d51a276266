"""Boruta (Kursa and Rudnicki, 2010): a column must beat shuffled copies of the columns, round after round."""

import numpy as np
from scipy.special import bdtr

from subsetlab.arrays import Bools, Ints
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import best_first, conclude, filter_method
from subsetlab.methods.ranking import within_limits
from subsetlab.models.trees import Forest
from subsetlab.parameters import Number, Switch

_FEWEST_SHADOWS = 5


def decide(hits: Ints, rounds: int, level: float) -> tuple[Bools, Bools]:
    """Which columns beat the shadows significantly more often than half the time, and which significantly less.

    Both binomial tests are Bonferroni-corrected: confirming for the number of columns, and rejecting, which only
    shrinks the later forests, for the rounds so far.
    """
    return bdtr(rounds - hits, rounds, 0.5) < level / len(hits), bdtr(hits, rounds, 0.5) < level / rounds


def search(problem: Problem) -> Steps:
    settings, required, generator = problem.settings, problem.objective.required, problem.generator
    forest = Forest.of(problem.data, problem.runner)
    hits, importance = np.zeros(len(required), np.int64), np.zeros(len(required))
    confirmed, tentative = np.zeros(len(required), bool), np.ones(len(required), bool)
    for done in problem.budget.in_time(range(1, settings["rounds"] + 1)):
        active = np.flatnonzero(confirmed | tentative | required)
        shadowed = np.resize(np.arange(len(active)), max(len(active), _FEWEST_SHADOWS))
        shuffled = generator.permuted(forest.bins[active[shadowed]], axis=1)
        extended = forest.select_columns(active).with_shadows(shadowed, shuffled)
        gains = extended.grow(generator, problem.runner, settings["trees"], settings["depth"]).importance
        own, shadows = np.split(gains, [len(active)])
        hits[active] += own > shadows.max()
        importance[active] += own

        above, below = decide(hits, done, settings["significance"])
        confirmed |= tentative & above
        tentative &= ~(above | below)
        decisions = np.select([confirmed, tentative], ["confirmed", "tentative"], "rejected")
        problem.report.remarks = dict(enumerate(decisions.tolist()))
        if not tentative.any():
            break
        if (leaders := within_limits(problem, best_first(importance * (2 * hits > done)))).any():
            yield from problem.plot_step("rank", leaders, hits / done, done / settings["rounds"])

    problem.report.note(
        f"Boruta confirmed {confirmed.sum():,} of the columns, left {tentative.sum():,} tentative and rejected "
        f"{(~confirmed & ~tentative).sum():,}."
    )
    chosen = best_first(importance * confirmed)
    if settings["keep_tentative"]:
        chosen = np.append(chosen, best_first(importance * tentative))
    elif problem.budget.cut_short:  # the first rounds can confirm nothing, however clear a column is
        chosen = np.append(chosen, best_first(importance * tentative * (2 * hits > done)))
    yield conclude(problem, chosen, hits / done)


METHOD = filter_method(
    id="boruta",
    name="Boruta",
    summary="Keeps every column that a forest finds more useful than chance. Pick it to find all that matter, not few.",
    weights_title="Hits: the share of rounds in which a column beat every shuffled copy",
    search=search,
    parameters=(
        Number("rounds", "Rounds", 50, "The most forests to grow. More decide more columns.", 20, 1000, step=10),
        Switch("keep_tentative", "Keep tentative columns", False, "Also keep the columns that are still undecided."),
        Number("trees", "Trees", 200, "How many trees each forest has.", 10, 5000, step=50, advanced=True),
        Number(
            "depth", "Tree depth", 5, "How many splits deep a tree may grow.", 1, 100, unset="none", advanced=True
        ),
        Number(
            "significance", "Significance level", 0.05, "The level of the tests that confirm and reject columns.",
            0.0001, 0.25, whole=False, step=0.01, advanced=True,
        ),
    ),
    usual_rows=5_000,
)  # fmt: skip
