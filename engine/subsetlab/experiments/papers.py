"""Each paper's comparison, with its protocol and those of its rivals that SubsetLab has."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from subsetlab.errors import InputError
from subsetlab.experiments.design import SELECT_FIRST, TRAINING, DatasetSpec, Experiment, MethodSpec
from subsetlab.experiments.sources import tables_in
from subsetlab.parameters import Settings
from subsetlab.phrases import quoted_list


@dataclass(frozen=True)
class Paper:
    title: str
    #: The names of its data sets, each with the settings that the paper gives for it.
    datasets: Mapping[str, Settings]
    experiment: Experiment

    def on(self, folder: Path) -> tuple[Experiment, list[str]]:
        """The experiment on those of its data sets that the folder holds, and a notice of any that it lacks."""
        files = {path.name.casefold().split(".")[0]: path for path in reversed(tables_in(folder))}
        sources = [
            DatasetSpec(files[name], None, name, {}, own) for name, own in self.datasets.items() if name in files
        ]
        missing = [name for name in self.datasets if name not in files]
        if not sources:
            raise InputError(f"The folder {folder} has none of this paper's data sets: {quoted_list(missing, 20)}.")
        notices = [f"The folder lacks these of the paper's data sets: {quoted_list(missing, 20)}."] if missing else []
        return replace(self.experiment, datasets=tuple(sources)), notices


def _published(*method_ids: str) -> tuple[MethodSpec, ...]:
    return tuple(MethodSpec(method_id, preset="published") for method_id in method_ids)


def _usual(*method_ids: str) -> tuple[MethodSpec, ...]:
    return tuple(map(MethodSpec, method_ids))


def _plain(names: str) -> dict[str, Settings]:
    return {name: {} for name in names.split()}


_GENES_KEPT = {"colon": 500, "dlbcl": 300, "leukemia": 300, "breast": 50, "prostate": 100, "mll": 200}
_RADII = {"wine": 0.6, "zoo": 0.45, "ionosphere": 0.3, "sonar": 0.6, "elephant": 0.55, "tr12": 0.3}
_BARE_WHALE = {"scorer": "knn", "polish": False, "prune": False}

PAPERS = {
    "memory-search": Paper(
        "Memory search (Sarin)",
        _plain("wine heart cleveland vowel australian vehicle hepatitis bands ionosphere dermatology"),
        Experiment((), _published("memory-search", "cuckoo", "particle-swarm", "random"), 20, protocol=TRAINING),
    ),
    "ant-colony": Paper(
        "Ant colony (Wu and Xie)",
        _plain("spambase madelon leukemia"),
        Experiment(
            (), (*_published("ant-colony"), *_usual("grey-wolf", "lasso")),
            repeats=10, protocol=SELECT_FIRST, models=("svm", "tree", "knn", "forest"),
        ),
    ),
    "whale-rough-set": Paper(
        "Whale rough set (Sun and others)",
        _plain("ionosphere wine zoo soybean-small page-blocks mushroom tic-tac-toe vote")
        | {name: {"screen": kept, "ranker": "fisher"} for name, kept in _GENES_KEPT.items()},
        Experiment(
            (),
            (
                *_published("whale-rough-set"),
                MethodSpec("whale", "Plain whale", settings={**_BARE_WHALE, "adaptive": False}),
                MethodSpec("whale", "Adaptive whale", settings=_BARE_WHALE),
                *_usual("cfs", "fcbf", "info-gain", "all-columns"),
            ),
            repeats=3, folds=10, protocol=SELECT_FIRST, models=("tree", "bayes", "knn"), judge_neighbours=10, alpha=0.1,
        ),
    ),
    "ndi-forest": Paper(
        "Discrimination index and forest (Li and others)",
        {name: {"radius": radius} for name, radius in _RADII.items()},
        Experiment(
            (), (*_published("ndi-forest"), *_usual("all-columns", "mrmr", "fast")),
            repeats=3, folds=10, protocol=SELECT_FIRST, models=("svm", "bayes", "knn"), judge_neighbours=3,
        ),
    ),
}  # fmt: skip
