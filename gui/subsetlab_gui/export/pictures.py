"""A run's figures as files: always light, and at a fixed size, whatever the window looks like."""

from subsetlab.runs.run import Run
from subsetlab_gui.export.rendering import Picture
from subsetlab_gui.plots.classes import ClassFigure
from subsetlab_gui.plots.column import ColumnPlot
from subsetlab_gui.plots.features import SizePlot
from subsetlab_gui.plots.figure import Figure
from subsetlab_gui.plots.membership import MembershipFigure
from subsetlab_gui.plots.predictions import PredictionFigure
from subsetlab_gui.plots.search import SearchFigure
from subsetlab_gui.widgets.theme import LIGHT

_MAX_CURVES = 24
_MAX_DISTRIBUTIONS = 9
_ACROSS = 3


def _search(run: Run, width: int) -> tuple[Figure, int]:
    figure = SearchFigure(colours=LIGHT)
    figure.show_history(run.history, run)
    return figure, round(0.69 * width)


def _membership(run: Run, width: int) -> tuple[Figure, int]:
    count, figure = min(len(run.rules.columns), _MAX_CURVES), MembershipFigure(across=_ACROSS, colours=LIGHT)
    figure.show_terms(run.rules, range(count), run.dataset)
    return figure, 50 + width // 5 * (count if count < _ACROSS else -(-count // _ACROSS))


def _sizes(run: Run, width: int) -> tuple[Figure, int]:
    figure, plot = Figure(LIGHT), SizePlot(LIGHT)
    plot.show_curves(run.answer, [])
    figure.arrange([plot])
    return figure, width // 3


def _distributions(run: Run, width: int) -> tuple[Figure, int]:
    figure, plots = Figure(LIGHT), []
    for name in run.answer.ranked[:_MAX_DISTRIBUTIONS]:
        plots.append(ColumnPlot(LIGHT))
        plots[-1].show_column(run.dataset, name)
    across = 2 if len(plots) == 4 else _ACROSS
    rows = [plots[start : start + across] for start in range(0, len(plots), across)]
    figure.arrange(*rows)
    return figure, width // 4 * len(rows)


def _classes(run: Run, width: int) -> tuple[Figure, int]:
    figure, held_out = ClassFigure(LIGHT), run.answer.held_out
    assert held_out is not None and held_out.confusion is not None
    figure.show_scores(held_out.confusion, held_out.roc)
    return figure, width // (3 if len(held_out.confusion.classes) < 8 else 2)


def _predictions(run: Run, width: int) -> tuple[Figure, int]:
    figure, held_out = PredictionFigure(LIGHT), run.answer.held_out
    assert held_out is not None and held_out.predictions is not None
    figure.show_predictions(run.dataset.target, held_out.predictions)
    return figure, round(0.42 * width)


PICTURES: dict[str, Picture[Run]] = {
    "search": Picture("Search plots", _search),
    "sizes": Picture("Score by size", _sizes, lambda run: run.answer.evidence),
    "distributions": Picture("Columns against the target", _distributions),
    "classes": Picture(
        "Confusion matrix and ROC", _classes, lambda run: run.answer.held_out and run.answer.held_out.confusion
    ),
    "predictions": Picture(
        "Predicted against actual", _predictions, lambda run: run.dataset.sample.predicts_number and run.answer.held_out
    ),
    "membership": Picture("Membership curves", _membership, lambda run: run.answer.rules and run.rules.columns),
}
