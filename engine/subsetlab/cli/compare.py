"""subsetlab compare"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from subsetlab.cli import INTERRUPTED
from subsetlab.cli.output import add_json_flag, print_json, print_notices, watch
from subsetlab.cli.overwriting import Consent, add_overwrite_flag, keeps_earlier
from subsetlab.errors import InputError
from subsetlab.experiments.comparison import Comparison
from subsetlab.experiments.design import PROTOCOL, Experiment
from subsetlab.experiments.file import load_experiment
from subsetlab.experiments.papers import PAPERS
from subsetlab.io.writing.folder import ExportFolder
from subsetlab.phrases import counted
from subsetlab.reporting.experiment.exports import EXPERIMENT_LAYOUT, export_all, survey_folder
from subsetlab.reporting.experiment.report import ExperimentReport


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "experiment", type=Path, metavar="EXPERIMENT.toml", help="or, with --paper, a folder that has its data sets"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for the results; the same command resumes from it"
    )
    parser.add_argument("--paper", choices=PAPERS, metavar="ID", help=f"a paper's comparison: {', '.join(PAPERS)}")
    parser.add_argument("--protocol", choices=PROTOCOL.options, help="in place of the experiment's own")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")
    where.add_argument("--threads", type=int, metavar="N", help="default: every core")
    parser.add_argument("--fresh", action="store_true", help="run again the cells that are stored in DIR")
    add_overwrite_flag(parser)
    add_json_flag(parser)


def execute(options: Namespace) -> int:
    experiment = _experiment(options)
    out, consent = options.out, Consent(options)
    survey = survey_folder(experiment, out)
    consent.require_for(out, survey)
    # An earlier export keeps its index until the whole of it is replaced.
    if indexed := not (survey.replaced or survey.removed):
        (out / EXPERIMENT_LAYOUT.manifest_name).unlink(missing_ok=True)  # it outlives 'rm *', and lists no file now
    comparison = Comparison(experiment, out, options.scheduler, options.threads, options.fresh, indexed)
    watch(comparison.execute, comparison.token, lambda: f"{comparison.progress:4.0%} {comparison.status}")
    if comparison.results is None:
        return INTERRUPTED
    report = ExperimentReport(comparison.results)
    if not keeps_earlier(ExportFolder(out, EXPERIMENT_LAYOUT), report.finished):
        consent.require_for(out, survey_folder(experiment, out))
        export_all(report, out)
    if comparison.results.failures and not comparison.results.outcomes:
        raise InputError(f"Every run failed. {next(iter(comparison.results.failures.values()))}")
    resumed = [f"{counted(comparison.reused, 'run')} came from {options.out}."] if comparison.reused else []
    print_notices([*comparison.results.notices, *resumed])
    if options.json:
        print_notices(report.notes[1:])
        print_json(report.record() | {"resumed": comparison.reused})
    else:
        print(report.text(brief=True), end="")
    return INTERRUPTED if comparison.token.stopped else 0


def _experiment(options: Namespace) -> Experiment:
    if options.paper:
        experiment, notices = PAPERS[options.paper].on(options.experiment.absolute())
        print_notices(notices)
    else:
        experiment = load_experiment(options.experiment)
    return replace(experiment, protocol=options.protocol or experiment.protocol)
