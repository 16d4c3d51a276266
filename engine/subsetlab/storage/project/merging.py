"""Finding the runs that another window has saved into a project."""

import json
from collections.abc import Iterable, Sequence

from subsetlab.io.writing.checksums import checksum
from subsetlab.runs.run import Run
from subsetlab.storage.rules.record import rules_record


def fingerprints(runs: Iterable[Run]) -> tuple[str, ...]:
    """Each is the same after saving and opening. It differs for a repeat of the run, and after an edit of it."""
    return tuple(checksum(json.dumps(_described(run), sort_keys=True, default=str).encode()) for run in runs)


def new_runs(stored: Sequence[Run], known: Iterable[str]) -> list[Run]:
    """Those whose fingerprints are not known."""
    seen = set(known)
    return [run for run, fingerprint in zip(stored, fingerprints(stored), strict=True) if fingerprint not in seen]


def _described(run: Run) -> list[object]:
    """Its time to the nanosecond tells a run from the others. The rest is what the user can edit."""
    rules = run.answer.rules
    return [run.seconds, run.answer.selected, rules and rules_record(rules, path=False)]
