"""subsetlab predict"""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from subsetlab.cli.output import print_notices
from subsetlab.cli.overwriting import Consent, add_overwrite_flag
from subsetlab.cli.table_options import add_file_arguments, open_file
from subsetlab.errors import InputError
from subsetlab.io.writing.atomic import make_folder, write_file
from subsetlab.io.writing.checksums import checksum, file_checksum, holds
from subsetlab.reporting.exports import protect_source
from subsetlab.reporting.predictions import predict_table
from subsetlab.reporting.predictors import provenance
from subsetlab.storage.predictors import open_predictor


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "predictor", type=Path, metavar="MODEL_OR_RULES.json", help="the model.json or rules.json of an export"
    )
    add_file_arguments(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.csv",
        help="write the table here, with each row's prediction, and for classes their probabilities",
    )  # fmt: skip
    add_overwrite_flag(parser)


def execute(options: Namespace) -> int:
    out: Path = options.out
    protect_source(options.file, out)
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out writes CSV, so its name must end in .csv, unlike {out.name or out}.")
    scored = open_predictor(options.predictor)
    # A file of this name that another computer or an earlier release wrote is known by its header alone.
    note = user_data_path("subsetlab", appauthor=False) / "predictions" / checksum(os.fsencode(out.resolve()))
    if not (holds(note, str(file_checksum(out)).encode()) if note.exists() else holds(out, b",rule_text")):
        Consent(options).require([out])
    options.missing = [*options.missing, *scored.predictor.missing]
    predicted = predict_table(scored.predictor, open_file(options, keep_cells=True))
    write_file(out, predicted.csv)
    with suppress(InputError):  # the predictions matter more than the note of their checksum
        make_folder(note.parent)
        write_file(note, checksum(predicted.csv).encode(), tidy=False)
    print_notices(predicted.notices)
    print(provenance(scored))
    print(f"{predicted.summary} Saved {out}")
    return 0
