"""Enhanced ant colony with communities and parallel queues (Wu and Xie). docs/ant-colony.md describes it."""

from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.similarity import Similarity, unit_variances
from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import ITERATIONS, PLAIN_ACCURACY, POPULATION, Family, Method, Problem, Steps
from subsetlab.methods.papers.colony import Colonies
from subsetlab.methods.papers.communities import Graph, find_communities, softmax_scaled
from subsetlab.methods.ranking import SIZE, begin_ranking, keep_best, largest_size, leading
from subsetlab.methods.report import MUTATIONS, Clustering
from subsetlab.parameters import Choice, Number
from subsetlab.targets.base import SupervisedTarget

_COLONY_PROGRESS = 0.5
_MAX_PLOTTED = 10


def search(problem: Problem) -> Steps:
    data, settings, required = problem.data, problem.settings, problem.objective.required
    supervised = isinstance(data.target, SupervisedTarget) and settings["relevance"] == "auto"
    relevance = softmax_scaled(fisher_scores(data) if supervised else unit_variances(data))
    similarity = Similarity(data)
    graph = Graph.of(similarity, problem.runner)
    labels = find_communities(len(relevance), *graph.links(settings["link_level"]), problem.runner.token)
    communities = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    problem.report.show(Clustering("Communities", tuple(tuple(each.tolist()) for each in communities)))

    colonies, everything = Colonies(problem, graph, relevance, communities), np.arange(len(relevance))
    earlier = np.full((len(relevance), settings["rivals"]), -1, np.float32)
    earlier = _with_picks(earlier, similarity, np.flatnonzero(required))
    plotted = min(largest_size(problem), _MAX_PLOTTED)
    begin_ranking(problem)
    for iteration, (change_rate, mutated) in enumerate(problem.budget.in_time(colonies.run(earlier)), start=1):
        shares = colonies.pheromone[:, 0] / colonies.pheromone.sum(axis=1)
        mask, done = leading(colonies.ranked(everything), plotted, required), iteration / settings["iterations"]
        traces = {"Pheromone change rate": change_rate, MUTATIONS: mutated}
        yield from problem.plot_step("rank", mask, shares, _COLONY_PROGRESS * done, traces)

    queues = [colonies.ranked(members[~required[members]]) for members in communities]
    initial = normalised(colonies.pheromone[:, 0], labels)
    order = _merge_queues(problem, similarity, graph, relevance, queues, initial, earlier)
    yield from keep_best(problem, order, shares, done=0.8)


def normalised(pheromone: Doubles, labels: Ints) -> Doubles:
    """A column's share of its community's pheromone, times the community's share of the columns."""
    totals, sizes = np.maximum(np.bincount(labels, pheromone), 1e-300), np.bincount(labels)
    return pheromone / totals[labels] * sizes[labels] / len(labels)


def _merge_queues(
    problem: Problem, similarity: Similarity, graph: Graph, relevance: Doubles, queues: list[Ints], initial: Doubles,
    earlier: Singles,
) -> Ints:  # fmt: skip
    """In each round, the heads of all queues meet in one more colony, and the best few leave their queues."""
    step, taken, order = problem.settings["queue_step"], problem.objective.required.copy(), []
    while taken.sum() < largest_size(problem):
        pool = np.concatenate([queue[~taken[queue]][:step] for queue in queues])
        # Ants skip columns whose heuristic value is below a half, so unscaled late pools would be ranked at random.
        heuristic = relevance[pool] * (1 - np.maximum(earlier[pool, 0], 0))
        colony = Colonies(problem, graph, relevance / max(heuristic.max(), 1e-9), [pool])
        colony.pheromone[pool] = initial[pool, None]
        for _ in problem.budget.in_time(colony.run(earlier)):
            pass
        winners = colony.ranked(pool)[:step]
        taken[winners], earlier = True, _with_picks(earlier, similarity, winners)
        order += winners.tolist()
    return np.array(order, np.int64)


def _with_picks(earlier: Singles, similarity: Similarity, picks: Ints) -> Singles:
    """Each column's largest similarities to chosen columns, once `picks` are chosen too."""
    together = np.hstack([earlier, similarity.of(picks).T])
    return np.ascontiguousarray(-np.sort(-together, axis=1)[:, : earlier.shape[1]])


METHOD = Method(
    id="ant-colony",
    name="Ant colony",
    family=Family.PAPER,
    summary="Picks informative columns that do not repeat each other. The one to use when there is nothing to predict.",
    weights_title="Pheromone: the share in favour of selecting a column",
    search=search,
    parameters=(
        SIZE,
        replace(POPULATION, label="Most ants", default=100, help="A colony has one ant for each column, up to this."),
        replace(ITERATIONS, default=50, step=10),
        Choice(
            "relevance", "Relevance", "auto",
            "What draws an ant to a column. Automatic is the Fisher score where there is a target, and else variance.",
            {"auto": "Automatic", "variance": "Variance"},
        ),
        Choice(
            "mutation", "Mutation", "places",
            "Swap the ring positions of the best and worst columns, or swap the two pheromones of random ones.",
            {"places": "Swap places", "states": "Switch states", "none": "None"}, advanced=True,
        ),
        Number(
            "evaporation", "Evaporation", 0.2, "The share of pheromone that is lost in an iteration (ρ in the paper).",
            0, 1, whole=False, step=0.05, advanced=True,
        ),
        Number(
            "greed", "Greed", 0.7, "The chance that an ant takes the likelier choice without a draw (θ in the paper).",
            0, 1, whole=False, step=0.05, advanced=True,
        ),
        Number(
            "heuristic_power", "Weight of relevance", 1.0,
            "How much relevance and redundancy count beside pheromone (β in the paper).",
            0, 10, whole=False, step=0.5, advanced=True,
        ),
        Number(
            "rivals", "Similarities averaged", 1,
            "Redundancy is the mean of this many of a column's largest similarities to selected ones (q in the paper).",
            1, 20, advanced=True,
        ),
        Number(
            "link_level", "Link level", 0.6, "Two columns are linked when their scaled similarity reaches this.",
            0.01, 0.99, whole=False, step=0.05, advanced=True,
        ),
        Number(
            "queue_step", "Columns a round", 3,
            "How many columns each community offers in a round, and how many are chosen (K0 in the paper).",
            1, 100, advanced=True,
        ),
    ),
    presets={"published": {**PLAIN_ACCURACY, "relevance": "variance"}},
    usual_rows=5000,
    targets=("classes", "number", "none"),
)  # fmt: skip
