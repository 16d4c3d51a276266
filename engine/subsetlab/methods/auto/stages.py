"""The stages of `auto` in order, as steps for the live plots. The scorer only watches."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.data.splits import sample_rows
from subsetlab.methods.auto.elimination import Stage, choose, eliminate, take_back
from subsetlab.methods.auto.likeness import Likeness
from subsetlab.methods.auto.pairs import find_pairs, most_columns
from subsetlab.methods.auto.shortlist import ahead_of_shadows, contest, round_sizes, shadows_of
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.ranking import as_weights, leading, watch
from subsetlab.methods.report import Sweep
from subsetlab.scoring.forest import Forest
from subsetlab.scoring.similarity import Similarity

#: Coarse cuts are quick, and give a number little more luck than a category.
_BINS = 32
_MOST_SHORTLISTED = 150
_MOST_SCORED_ROWS = 3000
_MOST_VOTERS = 1500
#: Columns more alike than this are one measurement.
_COPY = 0.95
#: Z-scores are clipped here, so that one wild value does not decide who is near whom.
_FARTHEST = 4.0
#: A smaller class gets less than an equal say, or its luck would outweigh the other classes' evidence.
_SMALLEST_TRUSTED = 10
#: The share of the progress that shortlisting stands for.
_FIRST_PART = 0.4


def search(problem: Problem) -> Iterator[Step]:
    promising = yield from _shortlist(problem)
    required = np.flatnonzero(problem.objective.required)
    shortlist = np.array(list(dict.fromkeys([*required, *promising])))
    rows = sample_rows(problem.data.labels, _MOST_SCORED_ROWS, problem.generator, protect_rare=problem.balanced)
    if len(rows) < len(problem.data.labels):
        problem.report.note(f"The shortlisted columns were compared on a stratified sample of {len(rows):,} rows.")
    data = _tamed(problem.data.narrow(shortlist)).take(rows)
    # More columns than the rows can tell apart would only give luck more chances.
    most = min(_MOST_SHORTLISTED, len(rows) * (data.class_count - 1))
    distinct = _without_copies(data, len(required))[: len(required) + most]
    yield from _narrow_down(problem, data.narrow(distinct), shortlist[distinct])


def _shortlist(problem: Problem) -> Generator[Step, None, Ints]:
    data, generator, crew, width = problem.data, problem.generator, problem.crew, problem.objective.width
    forest = Forest.of(data, False, crew, most_bins=_BINS)
    forest = replace(forest, class_weights=_class_weights(data, problem.balanced))
    shadows = shadows_of(forest.bins, data.groups, generator, crew)
    order, rounds = np.arange(width), len(round_sizes(width))
    for done, (ranked, importance) in enumerate(contest(forest, shadows, generator, crew), 1):
        real, merit = ranked[ranked < width], np.zeros(width)
        merit[real], order[: len(real)] = importance[ranked < width], real
        ahead = ahead_of_shadows(ranked, width, len(data.labels)) if len(real) else order[:1]
        yield _step(problem, "rank", ahead[:_MOST_SHORTLISTED], as_weights(merit), _FIRST_PART * done / rounds)

    tested = np.sort(order[: most_columns(data.labels)])
    if len(tested) < width:
        problem.report.note(f"Only the {len(tested):,} best-ranked columns were tested for effects in pairs.")
    paired = tested[find_pairs(forest.bins[tested], shadows[tested], data.levels[tested], data.labels, crew)]
    return np.append(paired, ahead)


def _narrow_down(problem: Problem, data: Prepared, shortlist: Ints) -> Iterator[Step]:
    """`data` holds the columns of `shortlist`."""
    objective, cost = problem.objective, problem.settings["size_penalty"]
    voters = sample_rows(data.labels, _MOST_VOTERS, problem.generator, protect_rare=problem.balanced)
    likeness = Likeness(data, voters, _class_weights(data, problem.balanced), problem.crew)

    def step(phase: str, places: Ints, progress: float) -> Step:
        standing = np.zeros(objective.width)
        standing[shortlist[places]] = np.linspace(1, 0.25, len(places))
        return _step(problem, phase, shortlist[places], standing, progress)

    stages: list[Stage] = []
    for stage in eliminate(likeness, objective.required[shortlist]):
        if stage.score > -np.inf and len(stage.columns) <= objective.limit:
            stages.append(stage)
            yield step("shrink", stage.columns, 1 - (1 - _FIRST_PART) * len(stage.columns) / len(shortlist))

    kept = choose(stages, cost).columns
    sizes, shares = zip(*((len(each.columns), likeness.as_share(each.score)) for each in stages[::-1]), strict=True)
    problem.report.show(Sweep("Choice of size, by the vote of nearby rows", "columns", sizes, shares, chosen=len(kept)))
    for place in np.setdiff1d(kept, stages[-1].columns).tolist():
        likeness.add(place)
    for place in take_back(likeness, kept, np.setdiff1d(np.arange(len(shortlist)), kept), objective.width, cost):
        if len(kept) == objective.limit:
            break
        yield step("grow", kept := np.append(kept, place), 1.0)
    yield step("choose", kept, 1.0)


def _step(problem: Problem, phase: str, order: Ints, weights: Doubles, progress: float) -> Step:
    return watch(problem, phase, leading(order, problem.objective.limit, problem.objective.required), weights, progress)


def _class_weights(data: Prepared, balanced: bool) -> Doubles:
    counts = np.maximum(np.bincount(data.labels, minlength=data.class_count), 1)
    trust = np.minimum(counts / _SMALLEST_TRUSTED, 1) ** 2
    return np.maximum(trust * counts.max() / counts, 1) if balanced else np.ones(len(counts))


def _tamed(data: Prepared) -> Prepared:
    """Numbers clipped. Where being blank says something about the class, blanks lie apart and not at the mean."""
    values, sizes = data.values.copy(), np.bincount(data.labels)
    for column in np.flatnonzero(data.levels == 0):
        values[column], blank = np.clip(values[column], -_FARTHEST, _FARTHEST), np.isnan(values[column])
        if 0 < (share := blank.mean()) < 1:
            excess = np.bincount(data.labels[blank], minlength=len(sizes)) - share * sizes
            if (excess**2 / np.maximum(sizes, 1)).sum() / (share * (1 - share)) > chdtri(len(sizes) - 1, 0.001):
                values[column, blank] = -_FARTHEST
    return replace(data, values=values)


def _without_copies(data: Prepared, required: int) -> Ints:
    """The first `required` columns, and the others that are no near-copy of an earlier one."""
    places, kinds = np.arange(len(data.levels)), np.maximum(data.levels, 2)
    # A town tells its region, but is no copy of it.
    copies = (Similarity(data).of(places) > _COPY) & (kinds[:, None] == kinds)
    kept = places < required
    for place in places[required:]:
        kept[place] = not copies[place, kept].any()
    return places[kept]
