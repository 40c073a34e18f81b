"""Spark's shuffle, over the lines of --stream map: PARTITION tab GROUP tab and the rest."""

import importlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

SAMPLES_PER_REDUCE = 200
LONGEST_SAMPLE = 300


def named_partition(line: bytes) -> int:
    return int(line[:5])


def group_of(line: bytes) -> bytes:
    return line.split(b"\t", 2)[1]


def range_partition(cuts: list[bytes], line: bytes) -> int:
    return bisect_right(cuts, group_of(line))


def sample(least: int, lines: Iterable[bytes]) -> Iterator[tuple[bytes, int]]:
    """Evenly spaced groups, each with the number of lines that it stands for."""
    groups: list[bytes] = []
    stride = 1
    for number, line in enumerate(lines):
        if number % stride != 0:
            continue
        if len(groups) == 2 * least:
            groups, stride = groups[::2], 2 * stride
        groups.append(group_of(line)[:LONGEST_SAMPLE])
    return ((group, stride) for group in groups)


def cut_evenly(lines: Any, reduces: int) -> list[bytes]:
    """Where each reduce but the first starts, if all are to have about as many lines."""
    per_map = SAMPLES_PER_REDUCE * reduces // max(lines.getNumPartitions(), 1) + 1
    samples = sorted(lines.mapPartitions(partial(sample, per_map)).collect())
    if not samples:
        return []
    ends = list(accumulate(weight for _, weight in samples))
    return [samples[bisect_right(ends, ends[-1] * n // reduces)][0] for n in range(1, reduces)]


def shuffle(lines: Any, reduces: int, is_by_range: bool) -> Any:
    """From an RDD of lines to one of (line, None), with a sorted partition for each reduce."""
    partition: Callable[[bytes], int] = named_partition
    if is_by_range and reduces > 1:
        # The lines are read twice, and the maps should run once.
        lines.persist(importlib.import_module("pyspark").StorageLevel.DISK_ONLY)
        partition = partial(range_partition, cut_evenly(lines, reduces))
    pairs = lines.map(lambda line: (line, None))
    return pairs.repartitionAndSortWithinPartitions(reduces, partition)
