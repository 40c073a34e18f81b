"""A task's input and output. The headers in runtime/external/python describe the formats."""

from __future__ import annotations

import json
import marshal
import os
import struct
from itertools import chain, groupby, islice, repeat
from operator import itemgetter, length_hint, mul

from .protocol import TextValueProtocol
from .scripts import is_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, BinaryIO

    from .scripts import Pair, Script

    Frame = tuple[bytes, int, bytes]

HEAD = struct.Struct("=cQQ")  # of a frame: its kind, its number and its length
PAIRS_IN_A_BATCH = 512
# The pairs that come of a larger frame are sent at once, so that a batch never holds many records
# of megabytes.
LARGE_FRAME = 4096
# These cannot change after they are yielded, and splitmr can write them as JSON itself.
PLAIN = frozenset([str, int, float, bool, type(None)])


def read_exactly(descriptor: int, size: int) -> bytes:
    """Returns less only at the end of the input."""
    data = b""
    while len(data) < size and (more := os.read(descriptor, size - len(data))):
        data += more
    return data


def read_start(descriptor: int) -> tuple[int, list[bytes]] | None:
    """The next task's timeout and words. It reads no further, since the task reads the rest."""
    head = read_exactly(descriptor, HEAD.size)
    if len(head) < HEAD.size:
        return None
    _, timeout, size = HEAD.unpack(head)
    return timeout, read_exactly(descriptor, size).split(b"\0")[:-1]


def read_frames(file: BinaryIO) -> Iterator[Frame]:
    """Those of one task."""
    while len(head := file.read(HEAD.size)) == HEAD.size and not head.startswith(b"E"):
        kind, number, size = HEAD.unpack(head)
        yield kind, number, file.read(size)


def pairs_of(lines: Iterable[bytes], protocol: Any) -> Iterator[Pair]:
    """Not map(), which would take a protocol's StopIteration for the end."""
    return (protocol.read(line) for line in lines)


def groups_of(lines: Iterable[bytes], protocol: Any) -> Iterator[Pair]:
    """JSON's keys are told apart by their text, as in the shuffle."""
    if is_json(protocol):
        for _, some in groupby(lines, lambda line: line.partition(b"\t")[0]):
            pairs = pairs_of(some, protocol)
            key, first = next(pairs)
            yield key, chain([first], map(itemgetter(1), pairs))
    else:
        for key, group in groupby(pairs_of(lines, protocol), itemgetter(0)):
            yield key, map(itemgetter(1), group)


class Input:
    """What a script is called with. It knows how far it is, for an error and for the timeout."""

    def __init__(self, frames: Iterator[Frame], script: Script) -> None:
        self.frames, self.script = frames, script
        self.frame: Frame | None = None
        self.frames_read = 0
        self.key: list[Any] = []  # the present one, if groups are found from lines
        self.items: list[Any] = []  # the frame's lines or keys
        self.unread: Iterator[Any] = iter(self.items)

    def start(self, frame: Frame, items: list[Any]) -> Iterator[Any]:
        self.frame, self.items, self.unread = frame, items, iter(items)
        self.frames_read += 1
        return self.unread

    def progress(self) -> tuple[int, int]:
        return self.frames_read, len(self.items) - length_hint(self.unread) - 1

    def place(self) -> list[bytes]:
        """Where the script is, and what it was given there; or nothing, in an _init or a _final."""
        if self.frame is None:
            return []
        (kind, offset, text), (_, index) = self.frame, self.progress()
        if kind == b"G":
            key = json.dumps(self.items[index], ensure_ascii=False)
            return [b"key", key.encode(errors="replace")]
        if self.script.role != "mapper":
            return [b"key", repr(self.key[0]).encode(errors="replace")] if self.key else []
        if kind == b"L":
            lines = text.splitlines(keepends=True)
            offset += sum(map(len, lines[:index]))
            text = lines[index].rstrip(b"\r\n")
        if self.script.step["mapper_raw"]:
            return []
        return [b"unknown" if kind == b"F" else b"%d" % offset, text]

    def batches(self) -> Iterator[Iterable[Pair]]:
        first = next(self.frames, None)
        frames = chain([first] if first else [], self.frames)
        if self.script.role == "mapper":
            yield from map(self.records, frames)
        elif first and first[0] == b"G":
            for frame in frames:
                yield from self.groups(frame)
        else:
            lines = chain.from_iterable(map(self.sorted_lines, frames))
            yield self.noting_keys(groups_of(lines, self.script.reader))
        self.frame = None

    def records(self, frame: Frame) -> Iterable[Pair]:
        kind, _, text = frame
        if self.script.step["mapper_raw"]:
            copy, original = text.decode(errors="surrogateescape").split("\0")
            return self.start(frame, [(copy, original)])
        if kind == b"L" and type(self.script.reader) is TextValueProtocol:
            try:
                lines = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode()
                return zip(repeat(None), self.start(frame, lines.removesuffix("\n").split("\n")))
            except UnicodeDecodeError:
                pass  # Each line must be tried by itself.
        records = self.start(frame, text.splitlines() if kind == b"L" else [text])
        return pairs_of(records, self.script.reader)

    def sorted_lines(self, frame: Frame) -> Iterator[bytes]:
        return self.start(frame, frame[2].removesuffix(b"\n").split(b"\n"))

    def noting_keys(self, groups: Iterator[Pair]) -> Iterator[Pair]:
        for group in groups:
            self.key.append(group[0])
            yield group
            self.key.clear()

    def groups(self, frame: Frame) -> Iterator[Iterable[Pair]]:
        keys, values = parse_groups(frame[2])
        rest = self.rest_of_group(goes_on=frame[1])
        last = chain(values.pop(), chain.from_iterable(rest))
        yield zip(self.start(frame, keys), chain(map(iter, values), [last]))
        for _ in rest:  # which the script did not read
            pass

    def rest_of_group(self, goes_on: int) -> Iterator[list[Any]]:
        while goes_on:
            _, goes_on, text = next(self.frames)
            self.frames_read += 1
            yield parse_groups(text)[1][0]


def parse_groups(batch: bytes) -> tuple[list[Any], list[list[Any]]]:
    """The keys, and each one's values. Keys may share a list, so a script must never get one."""
    text, _, numbers = batch.partition(b"\n")
    keys, flat = json.loads(text)
    lists = list(map(mul, flat[::2], flat[1::2]))
    return keys, [lists[number] for number in memoryview(numbers).cast("H")]


class BadPair(Exception):
    """Holds something that a script yielded, and that could not be written."""


def send(items: list[Any], file: BinaryIO) -> None:
    file.write(marshal.dumps(items, 2))


def send_message(file: BinaryIO, *fields: bytes) -> None:
    send([(b"\0".join(fields),)], file)
    file.flush()


def joined(batch: list[Any]) -> list[Any]:
    """Keys alone cross faster as one text."""
    try:
        text = "\0".join(batch)
    except TypeError:
        return batch
    return [(text,)] if text.count("\0") == len(batch) - 1 else batch


def send_pairs(run: Callable[[Iterator[Frame]], Iterator[Any]], source: Iterator[Frame],
               protocol: Any, batch: list[Any], file: BinaryIO) -> None:
    """Sends the pairs that `run` makes of the frames. They gather in `batch`.

    Anything that the script might change later is written at once.
    """
    plain = PLAIN if is_json(protocol) else frozenset()
    write = protocol.write
    last_value = nothing = object()

    def send_batch() -> None:
        if batch:
            send(joined(batch), file)
            batch.clear()

    def frames() -> Iterator[Frame]:
        nonlocal last_value
        for frame in source:
            if frame[0] == b"W":
                send_batch()
                send_message(file, b"flushed")
                last_value = nothing  # splitmr forgets it here.
            else:
                yield frame
                if len(frame[2]) > LARGE_FRAME:
                    send_batch()

    pairs = run(frames())
    while True:
        pair: Any = nothing
        for pair in islice(pairs, PAIRS_IN_A_BATCH):
            try:
                key, value = pair
                if value is last_value and type(key) is str:
                    batch.append(key)
                elif type(key) in plain and type(value) in plain:
                    batch.extend((..., value, key))
                    last_value = value
                else:
                    batch.append(b"".join([write(key, value)]))  # It must be bytes.
            except Exception as error:
                raise BadPair(pair) from error
        send_batch()
        if pair is nothing:
            return
