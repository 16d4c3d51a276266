"""One reading of a file: what the worker and the window share about it."""

from dataclasses import dataclass, field
from pathlib import Path

from subsetlab.data.opening import Pasted, open_table
from subsetlab.data.table import Table
from subsetlab.io.origin import ReadOptions
from subsetlab.tasks import CancellationToken


@dataclass(eq=False)
class Opening:
    source: Path | Pasted
    #: As the user gave them: without the guesses.
    options: ReadOptions = field(default_factory=ReadOptions)
    #: Whether the user has seen those guesses already.
    previewed: bool = False
    #: The share of the file that has been read.
    share: float = 0.0
    token: CancellationToken = field(default_factory=CancellationToken)

    def read(self, max_rows: int | None = None) -> Table:
        return open_table(self.source, self.options, progress=self._note_progress, max_rows=max_rows)

    def _note_progress(self, share: float) -> None:
        self.token.checkpoint()
        self.share = max(self.share, share)
