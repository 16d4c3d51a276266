"""Rewrites the settings reference from the declarations in the code.

uv run build/make_docs.py
"""

from collections.abc import Iterable
from pathlib import Path

from subsetlab.methods import METHODS
from subsetlab.parameters import Parameter
from subsetlab.runs.plan import parameters_of, sections

DOCS = Path(__file__).parents[1] / "docs"

#: A method that changes no shared default.
_PLAIN = "memory-search"

_INTRODUCTION = """# Settings

<!-- Written by build/make_docs.py from the declarations in the code. -->

A setting has the same key in `--set KEY=VALUE`, in `FeatureSelector(params={KEY: VALUE})` and in `run.json`. In Python,
`None` stands for `auto` and `none`. Defaults apply first, then the preset, then your own values."""


def _table(parameters: Iterable[Parameter]) -> str:
    rows = [
        f"| `{each.key}` | {each.label} | {each.spell(each.default)} | {each.allowed} | {each.help} |"
        for each in parameters
    ]
    return "\n".join(["| key | in the window | default | allowed | meaning |", "| --- " * 5 + "|", *rows])


def settings_page() -> str:
    own_keys = {parameter.key for parameter in METHODS[_PLAIN].parameters}
    parts = [_INTRODUCTION]
    for title, parameters in sections(_PLAIN).items():
        parts += [f"## Every method: {title.lower()}", _table(each for each in parameters if each.key not in own_keys)]
    declarations = [parameter for method in METHODS.values() for parameter in method.parameters]
    shared = list({each.key: each for each in declarations if declarations.count(each) > 2}.values())
    parts += ["## Several methods", _table(shared)]
    for method in METHODS.values():
        own = [parameter for parameter in method.parameters if parameter not in shared]
        taken = ", ".join(f"`{parameter.key}`" for parameter in method.parameters if parameter in shared)
        parts += [
            f"## `{method.id}`",
            method.summary + f" From the table of several methods, it has {taken}." * bool(taken),
        ]
        parts += [_table(own)] if own else []
        declared = parameters_of(method.id)
        presets = {f"The `{name}` preset sets": values for name, values in method.presets.items()}
        for lead, values in {"Its defaults differ in": method.defaults, **presets}.items():
            if values:
                parts.append(f"{lead} {', '.join(f'`{k}={declared[k].spell(v)}`' for k, v in values.items())}.")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    (DOCS / "settings.md").write_text(settings_page(), encoding="utf-8")
