"""A file's bytes, and its text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import chardet

from subsetlab.errors import InputError
from subsetlab.io.origin import ReadOptions

#: Called with the share that has been read, many times a second. It cancels the reading by raising.
Progress = Callable[[float], object]

MAX_BYTES = 4_000_000_000
_PACKINGS: dict[str, Callable[[Path], io.BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
# What spreadsheets write. chardet, unlike charset-normalizer, never takes valid UTF-8 for one of the others.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1251", "gb18030"]
_PIECE = 1 << 20
_LINE_END = re.compile(rb"\r\n?|\n")
_MAX_LINES_A_CELL = 200


@dataclass(frozen=True)
class Request:
    """What the caller wants of a reader."""

    options: ReadOptions = field(default_factory=ReadOptions)
    progress: Progress = lambda share: None
    #: For a preview, a reader may stop after this many rows.
    max_rows: int | None = None
    keep_cells: bool = False


@dataclass(frozen=True, eq=False)
class Source:
    content: bytes
    request: Request
    #: None for pasted text.
    path: Path | None = None
    #: Set where the text was made here, and so is not the user's to choose.
    known_encoding: str | None = None

    @classmethod
    def of_file(cls, path: Path, request: Request) -> "Source":
        if path.suffix.lower() in _PACKINGS:
            return cls(_unpack(path, request.progress), request, path)
        check_bytes(path.stat().st_size)
        return cls(path.read_bytes(), request, path)

    @classmethod
    def of_text(cls, text: str, request: Request) -> "Source":
        return cls(text.encode(errors="replace"), request, known_encoding="utf-8")

    @property
    def options(self) -> ReadOptions:
        return self.request.options

    def with_options(self, options: ReadOptions) -> "Source":
        return replace(self, request=replace(self.request, options=options), known_encoding=self.encoding)

    @property
    def suffix(self) -> str:
        """The one that tells the format: `.csv` for `a.CSV.gz`."""
        suffixes = [suffix.lower() for suffix in self.path.suffixes] if self.path else []
        return next((suffix for suffix in reversed(suffixes) if suffix not in _PACKINGS), "")

    @cached_property
    def encoding(self) -> str:
        if given := self.known_encoding or self.options.encoding:
            return given
        # ASCII says nothing about the encoding, so the sample starts where that ends.
        pieces = (self.content[start : start + _PIECE] for start in range(0, len(self.content), _PIECE))
        start = next((index * _PIECE for index, piece in enumerate(pieces) if not piece.isascii()), None)
        sample = self.content[start : (start or 0) + 2 * _PIECE]
        if start is None and b"\0" not in sample:  # UTF-16 has NULs between such bytes
            return "utf-8"
        encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise InputError("this is not a text table. Save it as CSV (UTF-8) and open that.")
        return "utf-8" if encoding == "ascii" else codecs.lookup(encoding).name

    def check_text(self) -> list[str]:
        """Refuses what is not text. Gives a notice if the encoding is a guess that could be wrong."""
        wide = self.encoding.replace("_", "-").lower().startswith(("utf-16", "utf-32", "utf16", "utf32"))
        if not wide and (index := self.content.find(b"\0")) >= 0:
            line = self.content.count(b"\n", 0, index) + 1
            raise InputError(f"line {line} holds a NUL character, so the file is damaged or is not a text table.")
        if self.options.encoding or self.encoding.startswith("utf") or self.content.isascii():
            return []
        return [f"The text was read as {self.encoding}. If letters look wrong, choose another encoding (--encoding)."]

    def open(self, skipped_lines: int = 0, reporting: bool = False) -> io.TextIOWrapper:
        """The text, decoded as it is read. Decoding a large file in one go would freeze the window."""
        raw = _Watched(self.content, self.request.progress, reporting)
        text = io.TextIOWrapper(raw, self.encoding, newline="")
        if text.read(1) != "\ufeff":
            text.seek(0)
        for _ in range(skipped_lines):
            text.readline()
        return text

    def pieces(self, skipped_lines: int, size: int) -> Iterator[bytes]:
        """The text as UTF-8, cut after about `size` bytes at the ends of lines, and outside quotes where that shows."""
        if codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig"):
            content = self.content
        else:
            text, recoded = self.open(), io.BytesIO()
            recoded.writelines(map(str.encode, iter(lambda: text.read(_PIECE), "")))
            content = recoded.getvalue()

        def line_end(start: int) -> int:
            return found.end() if (found := _LINE_END.search(content, start)) else len(content)

        start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
        for _ in range(skipped_lines):
            start = line_end(start)
        while start < len(content):
            self.request.progress(start / len(content))
            end = line_end(start + size)
            quotes = content.count(b'"', start, end) if content.find(b'"', start, end) >= 0 else 0
            for _ in range(_MAX_LINES_A_CELL):
                if quotes % 2 == 0:
                    break
                quotes += content.count(b'"', end, end := line_end(end))
            yield content[start:end]
            start = end


class _Watched(io.BytesIO):
    def __init__(self, content: bytes, progress: Progress, reporting: bool) -> None:
        super().__init__(content)
        self._progress, self._scale = progress, reporting / max(len(content), 1)

    def read1(self, size: int | None = -1, /) -> bytes:
        self._progress(self.tell() * self._scale)
        return super().read1(size)


def unpacked_path(path: Path) -> Path:
    """`a.csv` for `a.csv.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _PACKINGS else path


def _unpack(path: Path, progress: Progress) -> bytes:
    content = io.BytesIO()
    with _PACKINGS[path.suffix.lower()](path) as packed:
        try:
            while piece := packed.read(_PIECE):
                progress(0)
                content.write(piece)
                check_bytes(content.tell())
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"the packed file is damaged or cut off ({error}).") from error
    return content.getvalue()


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"it holds more than {MAX_BYTES // 10**9} GB, which is the limit.")
