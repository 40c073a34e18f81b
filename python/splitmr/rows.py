"""A result's rows. They stay on disk, and are decoded as they are asked for."""

from __future__ import annotations

import json
import mmap
import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

SHOWN = 10  # How many rows stand for all of them.


class Rows(Sequence[Any]):
    """Reads like a list. The file may be removed once this is made: its mapping keeps the data."""

    def __init__(self, path: str, decode: Callable[[bytes], Any]) -> None:
        with open(path, "rb") as file:
            # A mapping holds a descriptor, and a loop may keep thousands of small results.
            self._text: bytes | mmap.mmap = (
                file.read() if os.path.getsize(path) < 1 << 20
                else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self._decode = decode
        self._starts = array("q", [0])  # of the rows that have been indexed, and of the next one
        self._length: int | None = None

    def _end_of(self, start: int) -> int:
        return self._text.find(b"\n", start)

    def __iter__(self) -> Iterator[Any]:
        start = 0
        while (end := self._end_of(start)) >= 0:
            yield self._decode(self._text[start:end])
            start = end + 1

    def __len__(self) -> int:
        if self._length is None:
            pieces = range(0, len(self._text), 1 << 20)
            self._length = sum(self._text[at:at + (1 << 20)].count(b"\n") for at in pieces)
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no row {index} among {len(self):,}")
        index %= len(self)
        while len(self._starts) <= index + 1:
            self._starts.append(self._end_of(self._starts[-1]) + 1)
        return self._decode(self._text[self._starts[index]:self._starts[index + 1] - 1])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, (list, Rows)):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other))

    def __repr__(self) -> str:
        first = repr(list(islice(self, SHOWN)))
        return first if len(self) <= SHOWN else f"{first[:-1]}, ... {len(self):,} rows in all]"


def as_text(line: bytes) -> str:
    return line.decode(errors="surrogateescape")


def cells_of(line: bytes) -> dict[str, Any]:
    """From a line of a .jsonl table, where NAME_hex follows any text that is not UTF-8."""
    cells: dict[str, Any] = json.loads(line)
    for name, cell in list(cells.items()):
        if isinstance(cell, str) and "\ufffd" in cell and name + "_hex" in cells:
            cells[name] = as_text(bytes.fromhex(cells.pop(name + "_hex")))
    return cells
