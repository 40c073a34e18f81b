"""A job run in this process, with one map and one reduce: all of MapReduce on one page."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from .definition import JobDefinition
from .protocol import JSONProtocol
from .refusal import Refusal
from .scripts import scripts_of
from .step import PARTS, MRStep

Pair = tuple[Any, Any]


def run_on(make_job: Callable[[], JobDefinition], text: Iterable[str | bytes]) -> list[Pair]:
    """Passes the lines through each step's mapper, combiner and reducer."""
    job = make_job()
    lines = [(line.encode() if isinstance(line, str) else line).rstrip(b"\r\n") for line in text]
    for index, step in enumerate(job.steps()):
        for name in PARTS:
            if step[name] and name.endswith(("_cmd", "_pre_filter", "_raw")):
                raise Refusal(f"run_on() cannot run a {name}. Use make_runner().")
        for role in ("mapper", "combiner", "reducer"):
            task = make_job()  # As on a cluster, no two roles share an instance.
            # A script's reader turns a line into a key and a value, and its writer turns them back.
            script = scripts_of(task, task.steps()).get((index, role))
            if script is None:
                continue
            inputs = ((script.reader.read(line) for line in lines) if role == "mapper"
                      else shuffle(lines, script.reader, bool(job.sort_values())))
            pairs = call(script.step, role, inputs)
            written = [script.writer.write(key, value) for key, value in pairs]
            lines = [line for some in written for line in some.split(b"\n")]
    return list(job.parse_output(line + b"\n" for line in lines))


def shuffle(lines: list[bytes], reader: Any, sorts_values: bool) -> Iterator[Pair]:
    """Sorting makes neighbours of the lines that share a key. Yields each key with its values."""
    lines = sorted(lines, key=lambda line: line if sorts_values else line.split(b"\t")[0])
    rows = ((line.split(b"\t")[0], *reader.read(line)) for line in lines)
    # JSON keys are compared as text, because Python finds 1, 1.0 and true equal.
    for _, group in groupby(rows, itemgetter(0 if type(reader) is JSONProtocol else 1)):
        _, keys, values = zip(*group)
        yield keys[0], iter(values)


def call(step: MRStep, role: str, inputs: Iterable[Pair]) -> Iterator[Pair]:
    """Calls the job's functions for one role. If there is none, the pairs pass through."""
    if step[role + "_init"]:
        yield from step[role + "_init"]() or ()
    for key, given in inputs:
        if step[role]:
            yield from step[role](key, given) or ()
        else:
            yield from ((key, value) for value in ([given] if role == "mapper" else given))
    if step[role + "_final"]:
        yield from step[role + "_final"]() or ()
