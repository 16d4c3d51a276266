"""What a method shows besides its steps, as plain data. Columns are indices among those that the method was given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from subsetlab.scoring.objective import Candidate

#: A trace of this name counts events, which are marked on the other traces.
MUTATIONS = "Mutations"
#: A sweep of this measure holds no shares, so it is not shown in percent.
FITNESS = "fitness"
SIZE_CHART = "Choice of size"


@dataclass(frozen=True)
class Sweep:
    """Scores, and perhaps subset sizes, against one quantity that the method varied."""

    title: str
    quantity: str
    values: tuple[float, ...]
    scores: tuple[float, ...]
    sizes: tuple[int, ...] = ()
    chosen: float | None = None
    #: What the scores are.
    measure: str = "score"


@dataclass(frozen=True)
class Clustering:
    """Groups of similar columns. A link is (column, column, strength); one between two groups was cut."""

    title: str
    groups: tuple[tuple[int, ...], ...]
    links: tuple[tuple[int, int, float], ...] = ()


Chart = Sweep | Clustering


@dataclass
class Report:
    """Filled in by a method while other threads read it, so each field is replaced and never changed in place."""

    charts: tuple[Chart, ...] = ()
    notices: tuple[str, ...] = ()
    #: A word on each of some columns, such as "tentative".
    remarks: Mapping[int, str] = field(default_factory=dict)

    def show(self, chart: Chart) -> None:
        """Add a chart, or update the one that has this title."""
        self.charts = tuple({each.title: each for each in (*self.charts, chart)}.values())

    def show_size(self, tried: Candidate, chosen: Candidate) -> None:
        """Add a subset to the chart of the best fitness at each size. At its own size, the chosen one is shown."""
        points: dict[float, float] = {}
        for chart in self.charts:
            if isinstance(chart, Sweep) and chart.title == SIZE_CHART:
                points = dict(zip(chart.values, chart.scores, strict=True))
        points[float(tried.size)] = max(tried.fitness, points.get(tried.size, tried.fitness))
        points[float(chosen.size)] = chosen.fitness
        sizes, values = zip(*sorted(points.items()), strict=True)
        self.show(Sweep(SIZE_CHART, "columns", sizes, values, chosen=float(chosen.size), measure=FITNESS))

    def note(self, notice: str) -> None:
        self.notices = (*self.notices, notice)
