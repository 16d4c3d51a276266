"""The report as one HTML page that needs no other file. It keeps to the HTML that Qt can also print as a PDF."""

from base64 import b64encode
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from subsetlab.reporting.run.sections import sections
from subsetlab.reporting.run.summary import headline
from subsetlab.reporting.sheets import shown
from subsetlab.runs.run import Run

#: The width of the text, in the page's pixels.
PAGE_WIDTH = 680
# The plots show these, and the workbook holds them.
_PLOTTED = ("Score by size", "Confusion matrix")


def report_html(run: Run, plots: Mapping[str, bytes]) -> str:
    """`plots` are PNG files, by the names that the sections use."""
    from jinja2 import Environment, FileSystemLoader  # slow to import

    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["shown"] = shown
    return pages.get_template("report.html").render(
        headline=headline(run.dataset, run.answer),
        table=run.dataset.table.name,
        day=date.today().isoformat(),
        sections=sections(run),
        plots={name: b64encode(content).decode() for name, content in plots.items()},
        plotted=_PLOTTED,
        width=PAGE_WIDTH,
    )
