"""What all figures share."""

from PySide6.QtGui import QPainter, QPicture

from subsetlab_gui.plots.figure import Figure, Plot


def test_a_name_that_passes_the_end_of_its_axis_is_drawn(qtbot):
    figure = Figure()
    qtbot.addWidget(figure)
    figure.ci.addItem(plot := Plot(figure.colours))
    plot.setXRange(0, 1, padding=0)
    plot.name_ticks("bottom", [(0.5, "yes"), (1, "no")])
    with qtbot.waitExposed(figure):
        figure.show()
    picture = QPicture()
    with QPainter(picture) as painter:
        *_, labels = plot.getAxis("bottom").generateDrawSpecs(painter)
    assert [text for *_, text in labels] == ["yes", "no"]
