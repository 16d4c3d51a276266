"""Times the first paper's whole experiment beside five of its runs in NiaPy, and two threads beside one."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from common import load, parser, print_header, print_row
from searches import bayes_training_accuracy, run_peer
from subsetlab.experiments.comparison import Comparison
from subsetlab.experiments.design import DatasetSpec, Experiment, MethodSpec
from subsetlab.experiments.papers import PAPERS
from subsetlab.reporting.experiment.exports import export_all
from subsetlab.reporting.experiment.report import ExperimentReport

#: Every second set of the paper, from the smallest on.
PEER_SETS = ("wine", "cleveland", "australian", "hepatitis", "ionosphere")
EVALUATIONS = 20 * 300


def experiment_seconds(experiment: Experiment, threads: int) -> float:
    """From reading the files to writing every table, with the kernels compiled."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        results = Comparison(experiment, Path(folder), threads=threads).execute()
        assert results is not None and len(results.outcomes) == len(results.keys)
        export_all(ExperimentReport(results), Path(folder))
        return time.perf_counter() - started


def peer_seconds(folder: Path) -> float:
    total = 0.0
    for name in PEER_SETS:
        sample = load(folder, name).sample
        X = sample.values[sample.columns][:, sample.rows].T
        started = time.perf_counter()
        run_peer(X, sample.labels, bayes_training_accuracy, EVALUATIONS)
        total += time.perf_counter() - started
    return total


def main() -> None:
    folder = parser(__doc__).parse_args().folder
    paper, _ = PAPERS["memory-search"].on(folder)
    neighbours = Experiment(
        (DatasetSpec(folder / "spambase.csv.gz", "class"),), (MethodSpec("particle-swarm"), MethodSpec("genetic")),
        repeats=2, models=("knn",), settings={"scorer": "knn", "max_evaluations": 300},
    )  # fmt: skip
    for experiment in (paper, neighbours):
        experiment_seconds(replace(experiment, repeats=1, folds=2), 1)

    print_header("work", "seconds", "beside", "seconds", "ratio")
    peer = peer_seconds(folder)
    for threads in (1, 2):
        ours = experiment_seconds(paper, threads)
        work = f"first paper, 800 runs, {threads} thread{'s' * (threads > 1)}"
        print_row([work, f"{ours:.1f}", "NiaPy with scikit-learn, 5 runs", f"{peer:.1f}", f"{peer / ours:.1f}×"])
    one, two = (experiment_seconds(neighbours, threads) for threads in (1, 2))
    print_row(["5-NN on spambase, 2 threads", f"{two:.1f}", "1 thread", f"{one:.1f}", f"{one / two:.2f}×"])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
