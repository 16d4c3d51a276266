"""What a report says, whether it becomes a page or a workbook."""

from collections.abc import Sequence
from contextlib import suppress

from subsetlab.errors import InputError
from subsetlab.phrases import counted, quoted_list
from subsetlab.reporting.rules.sheets import rules_sheet
from subsetlab.reporting.rules.summary import rules_caption
from subsetlab.reporting.run import summary
from subsetlab.reporting.run.reproduce import as_command
from subsetlab.reporting.run.tables import (
    band_sheet,
    class_sheet,
    column_sheet,
    confusion_sheet,
    fold_sheet,
    metric_sheet,
    model_sheet,
    score_sheet,
    size_sheet,
)
from subsetlab.reporting.run.validation import evidence_model, how_split, model_account, search_score_caution, verdict
from subsetlab.reporting.sheets import Cell, Section, Sheet
from subsetlab.runs.plan import parameters_of
from subsetlab.runs.run import Run
from subsetlab.targets.metrics import METRICS
from subsetlab.version import __version__

_MAX_CONFUSED = 30


def sections(run: Run) -> list[Section]:
    return [each for part in (_answer, _columns, _rules, _validation, _data, _method) if (each := part(run))]


def _answer(run: Run) -> Section:
    dataset, result = run.dataset, run.answer
    chosen = f"The {'column is' if len(result.selected) == 1 else 'columns are'} {quoted_list(result.ranked, 12)}."
    metrics = [result.metric, *[METRICS["mae"]] * dataset.sample.predicts_number]
    tables = [score_sheet(result.held_out, each) for each in metrics] if result.held_out else []
    paragraphs = [f"{chosen} {summary.explanation(dataset, result)}", *summary.unsure_columns(result)]
    return Section("Answer", paragraphs, tables)


def _columns(run: Run) -> Section:
    result = run.answer
    paragraphs = summary.agreement(run.dataset, result.held_out) if result.held_out else []
    if result.evidence is None:
        return Section("Columns", paragraphs, [column_sheet(result)], ["distributions"])
    paragraphs.append("A column's loss is how far the held-out score falls without it, ± what chance alone could add.")
    paragraphs += evidence_model(result)
    tables = [column_sheet(result), size_sheet(result.evidence, result.metric)]
    return Section("Columns", paragraphs, tables, ["sizes", "distributions"])


def _rules(run: Run) -> Section | None:
    if (rules := run.answer.rules) is None:
        return None
    return Section("Rules", [rules_caption(run.answer), rules.how_to_read], [rules_sheet(rules)], ["membership"])


def _validation(run: Run) -> Section | None:
    result, held_out = run.answer, run.answer.held_out
    if held_out is None:
        return None
    tables = [metric_sheet(held_out), *([model_sheet(result.evidence, result.metric)] if result.evidence else [])]
    if confusion := held_out.confusion:
        tables += [class_sheet(confusion), *([confusion_sheet(confusion)] * (len(confusion.classes) <= _MAX_CONFUSED))]
    elif held_out.predictions is not None:
        tables.append(band_sheet(held_out.predictions))
    paragraphs = [how_split(run.dataset, held_out), *model_account(run), verdict(held_out), search_score_caution(run)]
    return Section("Validation", paragraphs, [*tables, fold_sheet(held_out)], ["classes", "predictions"])


def _data(run: Run) -> Section:
    dataset = run.dataset
    size = f"{counted(len(dataset.sample.rows), 'row')} and {counted(len(dataset.features), 'input column')}"
    aside = Sheet("Set aside", ("Column", "Why"), list(dataset.set_aside.items()))
    return Section("Data", [f"{dataset.table.name} gave {size}.", *dataset.notices], [aside] if aside.rows else [])


def _method(run: Run) -> Section:
    plan, table, declared = run.plan, run.dataset.table, parameters_of(run.plan.method.id)
    applying = {key: each.spell(plan.settings[key]) for key, each in declared.items() if each.applies(plan.settings)}
    settings = (f"{key}={value}" for key, value in {**applying, **plan.retired}.items())
    rows: list[Sequence[Cell]] = [
        ("SubsetLab", __version__),
        ("Method", plan.method.id + (f", from the {plan.preset} preset" if plan.preset else "")),
        ("Seed", str(plan.settings["seed"])),
        ("Settings", ", ".join(settings)),
        ("Data checksum", table.checksum),
        *([(f"Checksum of {run.test.name}", run.test.checksum)] if run.test else []),
    ]
    with suppress(InputError):  # a pasted table has no command
        rows.append(("Command", as_command(run, file_names_only=True)))
    by_hand = ["These settings repeat the search, not the changes that were then made by hand."] * run.answer.picked
    paragraphs = [f"The columns were searched with the method '{plan.method.name}'.", *run.answer.notices, *by_hand]
    paragraphs += [] if run.answer.held_out else model_account(run)
    return Section("Method", paragraphs, [Sheet("To repeat this run", (), rows)], ["search"])
