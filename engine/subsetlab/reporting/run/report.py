"""A run's report, as a web page or as text."""

from base64 import b64encode
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from subsetlab.phrases import paragraph
from subsetlab.reporting.rules.text import rules_text
from subsetlab.reporting.run.sections import sections
from subsetlab.reporting.run.summary import explanation, headline, stand_in_notes, unsure_columns
from subsetlab.reporting.run.validation import model_account
from subsetlab.reporting.sheets import shown
from subsetlab.runs.run import Run

#: The width of the text, in the page's pixels.
PAGE_WIDTH = 680
# The plots show these, and the workbook holds them.
_PLOTTED = ("Score by size", "Confusion matrix")


def report_html(run: Run, plots: Mapping[str, bytes]) -> str:
    """One file, in HTML that Qt can also print as a PDF. `plots` are PNG files, by the names that the sections use."""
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


def run_text(run: Run) -> str:
    """The whole answer, for a terminal."""
    result = run.answer
    lines = [f"  {name}" for name in result.selected]
    if result.held_out is not None:
        times, folds, width = result.held_out.times_chosen, len(result.held_out.subsets), max(map(len, result.selected))
        lines = [f"  {name:{width}}  chosen in {times[name]} of {folds} folds" for name in result.selected]
    cautions = [*unsure_columns(result), *stand_in_notes(result)[:5]]
    paragraphs = map(paragraph, [*cautions, explanation(run.dataset, result), *model_account(run)])
    parts = [headline(run.dataset, result), "\n".join(lines), *paragraphs]
    return "\n\n".join([*parts, rules_text(run)]) if result.rules else "\n\n".join(parts) + "\n"
