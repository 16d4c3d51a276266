"""The memory search under its paper's protocol, beside the paper's best figure and the exhaustive optimum."""

from statistics import fmean

from common import load, parser, print_header, print_row
from subsetlab import Dataset
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run

#: The best of the four methods in Table 2 of Sarin (2019).
PAPER = {
    "wine": 0.883, "heart": 0.761, "cleveland": 0.592, "vowel": 0.576, "australian": 0.837,
    "vehicle": 0.532, "hepatitis": 0.947, "bands": 0.652, "ionosphere": 0.921, "dermatology": 0.530,
}  # fmt: skip
SEEDS = range(20)
MAX_COLUMNS_FOR_OPTIMUM = 14


def training_accuracy(dataset: Dataset, method: str, weighted: bool, seed: int = 0) -> float:
    run = Run(dataset, make_plan(method, "published", {"rule_weight": weighted, "seed": seed, "folds": 0}))
    run.execute()
    return run.answer.search_score


def main() -> None:
    folder, gaps = parser(__doc__).parse_args().folder, []
    print_header("set", "paper's best", "as published", "with rule weights", "rows above the paper", "optimum")
    for name, paper in PAPER.items():
        dataset = load(folder, name)
        plain, weighted = (
            fmean(training_accuracy(dataset, "memory-search", weighted, seed) for seed in SEEDS)
            for weighted in (False, True)
        )
        optimum = ""
        if len(dataset.features) <= MAX_COLUMNS_FOR_OPTIMUM:
            best = training_accuracy(dataset, "exhaustive", weighted=True)
            gaps.append(best - weighted)
            optimum = f"{best:.3f}"
        lead = (weighted - paper) * len(dataset.sample.rows)
        print_row([name, f"{paper:.3f}", f"{plain:.3f}", f"{weighted:.3f}", f"{lead:+.1f}", optimum])
    print(f"\nGap to the optimum: {100 * fmean(gaps):.2f} points on average, {100 * max(gaps):.2f} at most.")


if __name__ == "__main__":
    main()
