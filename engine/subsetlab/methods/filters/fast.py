"""FAST, the clustering filter of Song, Ni and Wang (2013)."""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.errors import InputError
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, THRESHOLD, best_first, filter_method, grow_to
from subsetlab.methods.filters.information import Information
from subsetlab.methods.ranking import as_weights
from subsetlab.methods.report import Clustering
from subsetlab.methods.spanning_tree import components, spanning_tree
from subsetlab.tasks import CancellationToken

# Pairs of columns times rows: about ten seconds. A pair has a fixed cost too, which counts as 50 rows.
_MAX_WORK = 2e10


def cluster(information: Information, columns: Ints, token: CancellationToken) -> Clustering:
    """Groups of `columns`. Within a group, and among the groups' first members, they keep their order."""
    outside, relevance = np.ones(len(columns), bool), information.relevance[columns]

    def strengths_from(node: int) -> Doubles:
        outside[node], strengths = False, np.zeros(len(columns))
        strengths[outside] = information.uncertainty(int(columns[node]), columns[outside])
        return strengths

    tree = spanning_tree(len(columns), strengths_from, token)
    groups = components(len(columns), [link for link in tree if link[2] >= min(relevance[link[0]], relevance[link[1]])])
    indices = columns.tolist()
    return Clustering(
        "Clusters of similar columns",
        tuple(tuple(indices[node] for node in group) for group in groups),
        tuple((indices[first], indices[second], strength) for first, second, strength in tree),
    )


def search(problem: Problem) -> Steps:
    information = Information(problem.data, problem.runner)
    columns = best_first(information.relevance * information.relevant(problem.settings["threshold"]))
    most = int(np.sqrt(2 * _MAX_WORK / (problem.data.row_count + 50)))
    if len(columns) > most:
        raise InputError(
            f"FAST compares every pair of relevant columns. It takes {most:,} with this many rows, and this table has "
            f"{len(columns):,}. Choose 'fcbf', raise the setting 'threshold', or set 'screen' to {most:,} or less."
        )
    clustering = cluster(information, columns, problem.runner.token)
    if clustering.groups:
        problem.report.show(clustering)
    yield from grow_to(problem, [group[0] for group in clustering.groups], as_weights(information.relevance))


METHOD = filter_method(
    id="fast",
    name="Clustering filter (FAST)",
    summary="Groups similar columns and keeps the best of each. Pick it to see which are alike.",
    weights_title="Relevance: symmetric uncertainty as a share of the highest",
    search=search,
    parameters=(THRESHOLD, CURVE),
    usual_rows=5_000,
    needs_classes=True,
)
