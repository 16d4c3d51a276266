"""Plain-text renderings."""

from subsetlab.phrases import paragraph
from subsetlab.reporting.rules.text import rules_text
from subsetlab.reporting.run.summary import explanation, headline, stand_in_notes, unsure_columns
from subsetlab.runs.run import Run


def run_text(run: Run) -> str:
    """The whole answer, for a terminal."""
    result = run.answer
    lines = [f"  {name}" for name in result.selected]
    if result.held_out is not None:
        votes, folds, width = result.held_out.times_chosen, len(result.held_out.subsets), max(map(len, result.selected))
        lines = [f"  {name:{width}}  chosen in {votes[name]} of {folds} folds" for name in result.selected]
    cautions = [*unsure_columns(result), *stand_in_notes(result)[:5]]
    parts = [
        headline(run.dataset, result),
        "\n".join(lines),
        *map(paragraph, [*cautions, explanation(run.dataset, result)]),
    ]
    return "\n\n".join([*parts, rules_text(run)]) if result.rules else "\n\n".join(parts) + "\n"
