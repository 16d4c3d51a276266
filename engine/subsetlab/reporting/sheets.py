"""Tables of results, in one form for the window, the reports and the workbooks."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING, NamedTuple

from subsetlab.phrases import percent

if TYPE_CHECKING:  # the metrics import SciPy
    from subsetlab.targets.metrics.base import Metric


class Statistic(NamedTuple):
    """A number with the text that shows it. A workbook holds the number, and leaves NaN blank."""

    text: str
    number: float
    #: The standard deviation, where the number is a mean.
    spread: float = nan
    #: The best of its row, or a significant p-value.
    marked: bool = False
    #: The number is a fraction that is shown as a percentage.
    is_share: bool = False


Cell = Statistic | str | int | float | None


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str]
    tables: Sequence[Sheet] = ()
    #: The names of the plots that belong here.
    plots: Sequence[str] = ()
    #: The first line of its worksheet, whose tab is too short for more than the title.
    caption: str = ""


def share(value: float | None) -> Statistic | None:
    return None if value is None else Statistic(percent(value), value, is_share=True)


def score(metric: "Metric", value: float) -> Statistic:
    return Statistic(metric.show(value), value, is_share=metric.is_share)


def shown(cell: Cell) -> str:
    if isinstance(cell, Statistic):
        return cell.text
    return "–" if cell is None else cell if isinstance(cell, str) else f"{cell:,.12g}"


def is_marked(cell: Cell) -> bool:
    return isinstance(cell, Statistic) and cell.marked
