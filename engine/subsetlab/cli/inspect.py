"""subsetlab inspect"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace

from subsetlab.cli.output import add_json_flag, print_json, print_notices
from subsetlab.cli.table_options import add_dataset_arguments, read_recipe
from subsetlab.data.dataset import NO_TARGET
from subsetlab.data.target_column import TargetNeeded
from subsetlab.phrases import counted, quoted_list
from subsetlab.reporting.run.dataset_record import dataset_record


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_arguments(parser)
    add_json_flag(parser)


def execute(options: Namespace) -> int:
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
    print(
        f"{dataset.table.name}: {counted(len(dataset.sample.rows), 'row')}, {counted(dataset.missing_cells, 'blank')}"
    )
    if dataset.target:
        print(f"Target '{dataset.target}': " + ", ".join(f"{label} {n:,}" for label, n in dataset.class_counts.items()))
    print(f"{counted(len(dataset.features), 'input')}: {quoted_list(dataset.features, 30)}")
    for name, reason in dataset.set_aside.items():
        print(f"Set aside '{name}': {reason}")
    return 0
