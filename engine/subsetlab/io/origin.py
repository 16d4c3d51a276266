"""How a file is to be read, and how it was."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from subsetlab.errors import InputError

#: How the names of tables usually end. A .cls file is left out: it opens the same table as its .gct.
SUFFIXES = (
    ".csv", ".tsv", ".txt", ".data", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".arff", ".dat", ".tab", ".mat", ".gct",
    ".libsvm", ".svm", ".gz", ".bz2", ".xz",
)  # fmt: skip
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is guessed."""

    #: A name, or a number from 1.
    sheet: str | None = None
    #: Counted from 1, with empty rows. 0 says that there is no header.
    header_row: int | None = None
    #: One character. A name from `SEPARATORS` is replaced by its character.
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    #: Cells that mean a blank, beside the usual ones.
    missing: tuple[str, ...] = ()
    features_in_rows: bool | None = None

    def __post_init__(self) -> None:
        if self.separator in SEPARATORS:
            object.__setattr__(self, "separator", SEPARATORS[self.separator])
        if self.header_row is not None and self.header_row < 0:
            raise InputError(f"The header row must be 0 (none) or more, not {self.header_row}.")
        if self.separator is not None and (
            len(self.separator) != 1 or self.separator in '"\r\n' or not self.separator.isascii()
        ):
            raise InputError(
                f"The separator must be {', '.join(SEPARATORS)} or one plain character, not '{self.separator}'."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not '{self.decimal}'.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"There is no encoding '{self.encoding}'. Try utf-8, utf-16 or cp1252.") from error


@dataclass(frozen=True)
class Origin:
    format: str = ""
    #: With the guesses filled in. What is still None does not apply to the format.
    options: ReadOptions = field(default_factory=ReadOptions)
    #: As the user gave them.
    asked: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    #: The guesses that the file does not settle, for the user to confirm.
    doubts: tuple[str, ...] = ()
    #: The index of the column that the file declares to be the class, or that it should have declared one.
    target: int | None = None
    lacks_target: bool = False
    #: Why the file itself keeps a column from the inputs, by its index.
    set_aside: Mapping[int, str] = field(default_factory=dict)
