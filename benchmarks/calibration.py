"""How often the default run claims a signal when the labels have been shuffled. It should be at most 1%."""

import numpy as np

from common import load, parser, print_header, print_row
from subsetlab import Dataset
from subsetlab.data.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run

SETS = ("hepatitis", "zoo", "sonar", "cleveland", "vote", "colon")


def claims_signal(dataset: Dataset, seed: int, grouped: bool) -> bool:
    """With `grouped`, each row becomes three near-copies, as repeated measurements of one subject would."""
    random = np.random.default_rng(seed)
    frame = dataset.X.assign(shuffled=random.permutation(dataset.y.to_numpy()))
    if grouped:
        frame = frame.assign(subject=np.arange(len(frame))).loc[frame.index.repeat(3)]
        frame[list(dataset.features)] *= random.normal(1, 0.01, (len(frame), len(dataset.features)))
    run = Run(
        Dataset(frame, "shuffled", {"subject": Role.GROUP} if grouped else {}), make_plan(overrides={"seed": seed})
    )
    run.execute()
    assert run.answer.held_out is not None
    return run.answer.held_out.signal


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--shuffles", type=int, default=200)
    arguments = options.parse_args()
    print_header("set", "shuffles", "signals claimed")
    for name, grouped in [*((name, False) for name in SETS), ("sonar", True)]:
        dataset = load(arguments.folder, name)
        claimed = sum(claims_signal(dataset, seed, grouped) for seed in range(arguments.shuffles))
        print_row([f"{name}, in groups of 3" if grouped else name, arguments.shuffles, claimed])


if __name__ == "__main__":
    main()
