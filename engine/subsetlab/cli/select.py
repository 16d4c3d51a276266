"""subsetlab select"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from subsetlab.cli import INTERRUPTED
from subsetlab.cli.output import add_json_flag, print_notices, watch
from subsetlab.cli.overwriting import Consent, add_overwrite_flag, keeps_earlier
from subsetlab.cli.table_options import add_dataset_arguments, read_recipe
from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.errors import InputError
from subsetlab.evaluation.splitters.separate_file import open_test_file
from subsetlab.io.writing.atomic import make_folder
from subsetlab.io.writing.folder import ExportFolder
from subsetlab.methods import DEFAULT_METHOD, METHODS
from subsetlab.reporting.exports import as_json
from subsetlab.reporting.run.exports import RUN_LAYOUT, export_all, survey_folder
from subsetlab.reporting.run.records import result_record
from subsetlab.reporting.run.report import run_text
from subsetlab.reporting.run.summary import set_aside_notice, status
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.runs.run import Run, State
from subsetlab.targets.base import NoTarget


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset_arguments(parser)
    parser.add_argument("--method", metavar="ID", help="see 'subsetlab methods'")
    parser.add_argument("--preset", metavar="NAME", help="'published' starts from the settings of the method's paper")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting from 'subsetlab methods ID'"
    )
    parser.add_argument("--seed", metavar="N", help="the same seed gives the same result")
    parser.add_argument("--folds", metavar="N", help="held-out folds; 0 skips validation")
    parser.add_argument("--test", type=Path, metavar="FILE", help="take the held-out score on this table's rows")
    parser.add_argument("--max-features", metavar="N", help="a hard limit on the size of the subset")
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write the subset, table, rules and run record here")
    add_overwrite_flag(parser)
    add_json_flag(parser)


def execute(options: Namespace) -> int:
    plan = _plan(options)
    dataset = read_recipe(options).build()
    run = Run(dataset, plan, options.threads, options.test and open_test_file(options.test, dataset.table))
    out, consent = options.out, Consent(options)
    if out:
        make_folder(out)  # before the work, so that a bad path costs nothing
        consent.require_for(out, survey_folder(run, out))
    watch(run.execute, run.token, lambda: f"{run.progress:4.0%} {status(run)}")
    if run.result is None:
        return INTERRUPTED
    try:
        if out and not keeps_earlier(ExportFolder(out, RUN_LAYOUT), run.state is State.FINISHED):
            consent.require_for(out, survey_folder(run, out))
            export_all(run, out)
    finally:  # an export that fails must not cost the answer
        print_notices([*set_aside_notice(run.dataset), *run.dataset.notices, *run.result.notices])
        print(as_json(result_record(run)) if options.json else run_text(run), end="")
    return INTERRUPTED if run.state is State.STOPPED else 0


def _plan(options: Namespace) -> Plan:
    overrides = {}
    for assignment in options.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
        overrides[key.strip().replace("-", "_")] = value
    flags = {key: getattr(options, key) for key in ("seed", "folds", "max_features")}
    overrides |= {key: value for key, value in flags.items() if value is not None}
    unsupervised = next(method.id for method in METHODS.values() if NoTarget.kind in method.targets)
    default = unsupervised if options.target == NO_TARGET else DEFAULT_METHOD
    return make_plan(options.method or default, options.preset, overrides)
