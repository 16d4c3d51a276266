"""What an experiment asks for, as plain data. A list among the settings is a sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from subsetlab.parameters import Choice, Number, Settings

HELD_OUT, SELECT_FIRST, TRAINING = "held-out", "select-first", "training"

PROTOCOL = Choice(
    "protocol", "Score", HELD_OUT,
    "Held out repeats the search in each fold, without the rows that then test it. The other two are how many papers "
    "report, and both are optimistic: one chooses columns on all rows and then cross-validates the model; the other "
    "gives the search's own score.",
    {HELD_OUT: "Held out", SELECT_FIRST: "Select first (optimistic)", TRAINING: "Training (optimistic)"},
)  # fmt: skip
NUMBERS = (
    Number("repeats", "Repeats", 5, "How often each method runs on each data set, with new folds each time.", 1, 1000),
    Number("folds", "Folds", 5, "Every method gets the same folds.", 2, 50),
    Number("seed", "Seed", 0, "The first repeat's seed. Each further repeat adds one.", 0, 2**32 - 1001),
    Number("judge_neighbours", "Model's neighbours", 5, "How many rows vote in the nearest-neighbour model.", 1, 50),
    Number(
        "alpha", "Test level", 0.05, "The chance that a test may have of finding a difference where there is none.",
        0.001, 0.2, whole=False, step=0.01,
    ),
)  # fmt: skip
BUDGETS = ("max_evaluations", "max_seconds")


@dataclass(frozen=True)
class DatasetSpec:
    """A file or a folder of files, and how to read it."""

    path: Path
    #: None asks for a guess.
    target: str | None = None
    name: str | None = None
    #: Further arguments of `read_table`.
    reading: Mapping[str, Any] = field(default_factory=dict)
    #: Settings for this data set alone, for each method that has them.
    settings: Settings = field(default_factory=dict)


@dataclass(frozen=True)
class MethodSpec:
    """A method with its own settings."""

    id: str
    label: str | None = None
    preset: str | None = None
    settings: Settings = field(default_factory=dict)


@dataclass(frozen=True)
class Experiment:
    datasets: tuple[DatasetSpec, ...]
    methods: tuple[MethodSpec, ...]
    repeats: int = 5
    seed: int = 0
    folds: int = 5
    protocol: str = HELD_OUT
    #: The first gives the headline score.
    models: tuple[str, ...] = ("forest",)
    judge_neighbours: int = 5
    alpha: float = 0.05
    #: For each method that has them, the budgets included.
    settings: Settings = field(default_factory=dict)

    @property
    def sources(self) -> list[Path]:
        return [dataset.path for dataset in self.datasets]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
