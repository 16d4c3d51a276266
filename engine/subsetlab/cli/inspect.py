"""subsetlab inspect"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace

from subsetlab.cli.output import add_json_flag, print_json, print_notices
from subsetlab.cli.table_options import add_dataset_arguments, read_recipe
from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.target.guess import TargetNeeded
from subsetlab.phrases import counted, quoted_list
from subsetlab.reporting.run.dataset_record import dataset_record, target_outline
from subsetlab.storage import PROJECT_SUFFIX


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_arguments(parser)
    add_json_flag(parser)


def execute(options: Namespace) -> int:
    if options.file.suffix.lower() == PROJECT_SUFFIX:
        return _inspect_project(options)
    recipe = read_recipe(options)
    try:
        dataset, request = recipe.build(), []
    except TargetNeeded as error:  # the columns are what the user needs to see in order to answer
        dataset, request = replace(recipe, target=NO_TARGET).build(), [str(error)]
    notices, origin = [*request, *dataset.notices], dataset.table.origin
    print_notices(notices)
    if options.json:
        reading = {"format": origin.format, "sheets": origin.sheets, **asdict(origin.options)}
        print_json(dataset_record(dataset) | {"notices": notices, "reading": reading})
        return 0
    rows, blanks = counted(len(dataset.sample.rows), "row"), counted(dataset.missing_cells, "blank")
    print(f"{dataset.table.name}: {rows}, {blanks}")
    if dataset.target:
        print(f"Target '{dataset.target}': {target_outline(dataset)}")
    print(f"{counted(len(dataset.features), 'input')}: {quoted_list(dataset.features, 30)}")
    for name, reason in dataset.set_aside.items():
        print(f"Set aside '{name}': {reason}")
    return 0


def _inspect_project(options: Namespace) -> int:
    # Imported here, since inspecting a table needs none of the methods.
    from subsetlab.reporting.run.records import result_record
    from subsetlab.reporting.run.summary import headline, run_label
    from subsetlab.storage.project.archive import open_project

    project = open_project(options.file)
    if options.json:
        print_json({"table": project.recipe and project.recipe.table.name, "runs": [*map(result_record, project.runs)]})
        return 0
    print(f"{options.file.name}: {counted(len(project.runs), 'run')}")
    for number, run in enumerate(project.runs, start=1):
        print(f"{number}. {run.plan.method.name} on {run.dataset.table.name}: {', '.join(run_label(run))}")
        print(f"   {headline(run.dataset, run.answer)}: {quoted_list(run.answer.selected, 12)}")
    return 0
