"""Checking the structure of a MATLAB file. SciPy's compiled reader trusts it, and a damaged one ends the process."""

import math
import struct
import zlib
from collections.abc import Iterator

from subsetlab.io.readers.source import MAX_BYTES, check_bytes

_HEADER_BYTES = 128
# Types of element.
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
# Classes of matrix, and how many elements hold the values of a real one.
_CELL = 1
_VALUE_ELEMENTS = {4: 1, 5: 3} | dict.fromkeys(range(6, 16), 1)
_COMPLEX = 0x800


def validated_arrays(content: bytes) -> bytes:
    """The file with only its arrays and cell arrays. Raises an error, of any kind, if one of them is damaged."""
    if 0 in content[:4] or content[124:128] not in (b"\0\1IM", b"\1\0MI"):  # other versions never reach that reader
        return content
    order, parts = "<" if content[126:128] == b"IM" else ">", [content[:_HEADER_BYTES]]
    for kind, body in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            unpacked = zlib.decompressobj().decompress(body, MAX_BYTES + 1)
            check_bytes(len(unpacked))
            kind, body = next(_elements(memoryview(unpacked), order))
        if _is_array(kind, body, order):
            parts.append(struct.pack(f"{order}II", kind, len(body)) + body)
    return b"".join(parts)


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    start = 0
    while start < len(content):
        kind, size = struct.unpack_from(f"{order}II", content, start)
        if kind >> 16:  # a small element has its size beside its type, and its data in the rest of the tag
            yield kind & 0xFFFF, content[start + 4 : start + 8][: kind >> 16]
            start += 8
        elif start + 8 + size > len(content):
            raise ValueError("it ends inside a variable")
        else:
            yield kind, content[start + 8 : start + 8 + size]
            start += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _is_array(kind: int, body: memoryview, order: str) -> bool:
    """False for a structure, an object or a function, which no table needs."""
    if kind != _MATRIX:
        raise ValueError("a variable is not a matrix")
    if not body:  # an empty cell
        return True
    (_, flags), *rest = _elements(body, order)
    word, _ = struct.unpack(f"{order}II", flags)
    if word & 0xFF != _CELL and word & 0xFF not in _VALUE_ELEMENTS:
        return False
    (_, sizes), _, *values = rest
    shape = struct.unpack(f"{order}{len(sizes) // 4}i", sizes)
    if word & 0xFF == _CELL:
        valid = len(values) == math.prod(shape)
    else:
        valid = len(values) == _VALUE_ELEMENTS[word & 0xFF] + bool(word & _COMPLEX)
        valid &= all(kind in _PLAIN for kind, _ in values)
    if not valid or len(shape) < 2 or min(shape) < 0:
        raise ValueError("a variable does not hold what it declares")
    return word & 0xFF != _CELL or all(_is_array(*cell, order) for cell in values)
