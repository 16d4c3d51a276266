"""The discrimination paper's table: accuracy on ndi-forest's subset, as the paper measured it and held out.

The paper selects on all rows, cross-validates the judge on that subset, and reports its best radius. That flatters.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from common import load, parser, print_header, print_row
from subsetlab import Dataset
from subsetlab.control import Crew
from subsetlab.runs.folds import Fold, make_folds
from subsetlab.runs.plan import make_plan
from subsetlab.runs.search import Search
from subsetlab.scoring.judges import JUDGES

#: Naive Bayes and SVM, in %.
PAPER = {
    "wine": (97.05, 98.25), "zoo": (94.86, 95.70), "ionosphere": (90.15, 93.52), "sonar": (91.92, 94.95),
    "elephant": (93.84, 95.65), "tr12": (88.42, 96.42),
}  # fmt: skip
RADII = (0.15, 0.3, 0.45, 0.6)


def accuracy(folds: list[Fold], subsets: list[np.ndarray], judge: str) -> float:
    hits = [
        JUDGES[judge](fold.trial(Crew(), subset)).argmax(axis=1) == fold.test.labels
        for fold, subset in zip(folds, subsets, strict=True)
    ]
    return float(100 * np.concatenate(hits).mean())


def selected(search: Search) -> np.ndarray:
    search.run(Crew())
    return search.selected


def compare(dataset: Dataset, paper: tuple[float, float]) -> list[str]:
    quick = {"screen": 300}
    folds = make_folds(dataset, make_plan("ndi-forest", "published", quick))
    honest = [selected(fold.search) for fold in folds]
    plans = (make_plan("ndi-forest", "published", {**quick, "radius": radius}) for radius in RADII)
    on_all_rows = [selected(Search(dataset, plan)) for plan in plans]
    cells = []
    for judge, printed in zip(("bayes", "svm"), paper, strict=True):
        tuned = max(accuracy(folds, [subset] * len(folds), judge) for subset in on_all_rows)
        cells += [f"{each:.1f}" for each in (printed, tuned, accuracy(folds, honest, judge))]
    return cells


def main() -> None:
    folder = parser(__doc__).parse_args().folder
    print_header("set", *(f"{judge}, {how}" for judge in ("Bayes", "SVM") for how in ("paper", "its way", "held out")))
    with threadpool_limits(1):
        for name, paper in PAPER.items():
            print_row([name, *compare(load(folder, name), paper)])


if __name__ == "__main__":
    main()
