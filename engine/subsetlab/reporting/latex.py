"""Sheets as LaTeX tables, for the booktabs package."""

from collections.abc import Iterable, Sequence

from subsetlab.reporting.sheets import Cell, Sheet, is_marked, shown

_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # after a row's \\ these would be read as its options
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "\n": " ", "\r": " ", "–": "--",
        "±": r"$\pm$", "ξ": r"$\xi$", "χ": r"$\chi$", "²": "$^2$", "∞": r"$\infty$",
    }
)  # fmt: skip


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def latex_tables(notes: Sequence[str], sheets: Iterable[Sheet]) -> str:
    preface = [
        r"Needs \usepackage{booktabs}. Bold is the best of a row, or a significant p-value.",
        *map(escaped, notes),
    ]
    return "\n\n".join(["\n".join(f"% {line}" for line in preface), *map(_table, sheets)]) + "\n"


def _cell(cell: Cell) -> str:
    return rf"\textbf{{{escaped(shown(cell))}}}" if is_marked(cell) else escaped(shown(cell))


def _table(sheet: Sheet) -> str:
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escaped(sheet.title)}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(sheet.headings) - 1)}}}",
        r"\toprule",
        " & ".join(map(escaped, sheet.headings)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in sheet.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)
