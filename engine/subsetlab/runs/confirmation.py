"""Dropping the columns that the held-out score does not speak for, since no fold chose them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.profiles import find_stand_ins
from subsetlab.phrases import quoted_list
from subsetlab.tasks import TaskRunner


class Confirmed(NamedTuple):
    selected: tuple[str, ...]
    #: Empty if the answer stands as it was.
    notices: tuple[str, ...]


def confirm(
    dataset: Dataset, selected: Sequence[str], subsets: Sequence[Sequence[str]], runner: TaskRunner
) -> Confirmed:
    """A column stays if it, or a stand-in for it, is in one of the folds' `subsets`. Must-keep columns are in all."""
    votes = Counter(name for subset in subsets for name in subset)
    dropped = [name for name in selected if name not in votes]
    if dropped:  # a column that stays in the answer needs no other to represent it
        stand_ins = find_stand_ins(dataset, dropped, runner, among=votes.keys() - set(selected))
        dropped = [name for name in dropped if not stand_ins.get(name)]
    if not dropped:
        return Confirmed(tuple(selected), ())
    them = "it" if len(dropped) == 1 else "them"
    notice = f"Dropped {quoted_list(dropped)} from the answer: no fold chose {them} or a stand-in for {them}."
    if kept := tuple(name for name in selected if name not in dropped):
        return Confirmed(kept, (notice,))
    [(favourite, _)] = votes.most_common(1)
    return Confirmed((favourite,), (f"{notice} The answer is '{favourite}', which the folds chose most often.",))
