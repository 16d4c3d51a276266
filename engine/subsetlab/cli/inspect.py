"""subsetlab inspect"""

from argparse import ArgumentParser, Namespace

from subsetlab.cli.output import add_json_flag, print_json, print_notices
from subsetlab.cli.table_options import add_dataset_arguments, read_dataset
from subsetlab.export.dataset_record import dataset_record
from subsetlab.phrases import counted, quoted_list


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_arguments(parser)
    add_json_flag(parser)


def execute(options: Namespace) -> int:
    dataset = read_dataset(options)
    print_notices(dataset.notices)
    if options.json:
        print_json(dataset_record(dataset))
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
