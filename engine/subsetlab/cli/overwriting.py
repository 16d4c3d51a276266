"""Earlier output is replaced, but a file that may hold the user's work needs their consent."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from subsetlab.errors import InputError
from subsetlab.io.writing.folder import ExportFolder, Survey
from subsetlab.phrases import quoted_list


def add_overwrite_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that were changed, or that SubsetLab did not write"
    )


class Consent:
    """Asked before the work and again after it, since a file can be edited meanwhile. No file is asked about twice."""

    def __init__(self, options: Namespace) -> None:
        self._overwrite: bool = options.overwrite
        self._given: set[Path] = set()

    def require(self, paths: Iterable[Path], action: str = "replace") -> None:
        paths = [path for path in paths if path not in self._given and path.is_file() and path.stat().st_size]
        if not paths or self._overwrite:
            return
        question = f"This would {action} {quoted_list(list(map(str, paths)), 3)}, which may hold your own work."
        if sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty():
            print(f"{question} Go on? [y/N] ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() in ("y", "yes"):
                self._given.update(paths)
                return
        raise InputError(f"{question} Choose another place, or add --overwrite.")

    def require_for(self, folder: Path, survey: Survey) -> None:
        for action, names in (("replace", survey.replaced), ("remove", survey.removed)):
            self.require((folder / name for name in names if name in survey.changed), action)


def keeps_earlier(folder: ExportFolder, finished: bool) -> bool:
    """Unfinished work never takes the place of a finished export. Says so if that is the case."""
    keeps = not finished and folder.holds_finished()
    if keeps:
        print(f"This run did not finish, so the earlier export in {folder.path} was kept.", file=sys.stderr)
    return keeps
