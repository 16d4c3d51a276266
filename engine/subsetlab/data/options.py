"""The user's choices about a data set, other than its target and roles."""

from dataclasses import dataclass

from subsetlab.data.target.task import TASKS
from subsetlab.errors import InputError
from subsetlab.io.cells import tidy


@dataclass(frozen=True)
class Options:
    #: A numeric target is cut into this many classes of about equal size, or at these values.
    bins: int = 0
    cuts: tuple[float, ...] = ()
    #: Let rows with identical inputs fall into different folds.
    split_repeats: bool = False
    #: How to read 01/02/2024 in the order column. None leaves it to the other dates there.
    day_first: bool | None = None
    #: Whether the target is "classes" or a "number". None asks for a guess.
    task: str | None = None
    #: Names for the classes that `bins` or `cuts` make, from the lowest up. Alone, they ask for as many bins.
    class_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.task not in (None, *TASKS):
            raise InputError(f"The task must be '{TASKS[0]}' or '{TASKS[1]}', not {self.task!r}.")
        # Spaces around a label never count in a file, so a name with them would not match its own predictions.
        object.__setattr__(self, "class_names", tuple(map(tidy, self.class_names)))

    @property
    def cuts_target(self) -> bool:
        return bool(self.bins or self.cuts or self.class_names)
