"""splitmr.run() and splitmr.splits(). Each starts the program, and reads what it wrote."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Union

from . import by_value, drawing, protocol
from .job import Found, MRJob
from .refusal import Error, Interrupted, Refusal
from .rows import SHOWN, Rows, as_text, cells_of
from .runner import environment, program

Operand = Union[str, "os.PathLike[str]"]

TABLE_JOBS = ("wordcount", "count", "grep")
NAMED_JOBS = (*TABLE_JOBS, "sort", "streaming")


class Result:
    """A finished job. `summary` is all that --json prints."""

    def __init__(self, summary: dict[str, Any], report: str, rows: Rows | None,
                 columns: list[str]) -> None:
        self.summary = summary
        self.counters: dict[str, int] = summary["counters"]
        self.columns = columns
        self._report, self._rows = report, rows

    @property
    def rows(self) -> Rows:
        if self._rows is None:
            raise Error("the rows went to the output that you named. Read them from there, or "
                        "run the job without it.")
        return self._rows

    def __repr__(self) -> str:
        return f"<splitmr.Result: {'saved' if self._rows is None else self._rows}>"

    def _repr_html_(self) -> str:
        if self._rows is None:
            return drawing.caption("The rows were saved.") + drawing.frame(self._report)
        first = [row if isinstance(row, tuple) else (row,) for row in self._rows[:SHOWN]]
        count = len(self._rows)
        text = (f"The first {SHOWN} of {count:,} rows" if count > SHOWN
                else "1 row" if count == 1 else f"{count} rows")
        return (drawing.table(self.columns, first) + drawing.caption(text)
                + drawing.frame(self._report))


class Plan:
    """How the input is cut. `summary` is all that `splits --json --summary` prints."""

    def __init__(self, words: list[str]) -> None:
        self._words, self._folder = words, os.getcwd()
        with tempfile.TemporaryDirectory(prefix="splitmr-") as folder:
            self.summary, self._report = call_with_report([*words, "--summary"], folder)
        self.maps: int = self.summary["maps"]
        self.empty_maps: int = self.summary["empty_maps"]
        self.split_size: int = self.summary["split_size"]

    @cached_property
    def splits(self) -> list[dict[str, Any]]:
        """There may be millions, so the program lists them only when they are asked for."""
        return list(call(self._words, cwd=self._folder)["splits"])

    def __repr__(self) -> str:
        return f"<splitmr.Plan: maps={self.maps:,}, split_size={self.split_size:,}>"

    def _repr_html_(self) -> str:
        text = "1 map" if self.maps == 1 else f"{self.maps:,} maps"
        return drawing.caption(text) + drawing.frame(self._report)


def run(job: Operand | type[MRJob], /, *operands: Operand | Iterable[Operand],
        args: Iterable[object] = (), **options: object) -> Result:
    """Runs a built-in job, an MRJob class or a job's file.

    The operands are its inputs or lists of them, after the pattern for grep. The keywords are the
    command's options, as in max_split="10m". `args` are a Python job's own arguments.
    """
    if job == "grep" and operands and not {"e", "regexp"} & set(options):
        options["regexp"], operands = operands[0], operands[1:]
    words = words_of(options)
    for path in paths_of(operands):
        words += ["--input", path] if job == "streaming" else [path]
    own = shlex.split(args) if isinstance(args, str) else [str(word) for word in args]
    return run_words(job, words, own)


def splits(*inputs: Operand | Iterable[Operand], **options: object) -> Plan:
    """Plans the inputs, or files of a given `size`. The keywords are `splitmr splits`'s options."""
    return Plan(["splits", *words_of(options), *paths_of(inputs)])


def words_of(options: Mapping[str, object]) -> list[str]:
    words = []
    for name, given in options.items():
        option = ("-" if len(name) == 1 else "--") + name.rstrip("_").replace("_", "-")
        if isinstance(given, Mapping):
            given = [f"{key}={str(value).lower() if isinstance(value, bool) else value}"
                     for key, value in given.items()]
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is True:
                words.append(option)
            elif str(value).startswith("-"):  # Alone, it would be taken for an option.
                words.append(f"{option}{'=' if len(option) > 2 else ''}{value}")
            elif value is not False and value is not None:
                words += [option, str(value)]
    return words


def paths_of(operands: Sequence[Operand | Iterable[Operand]]) -> list[str]:
    """A path that starts with a dash must not be taken for an option."""
    paths = [os.fspath(path) for operand in operands
             for path in ([operand] if isinstance(operand, (str, os.PathLike)) else operand)]
    return ["./" + path if path.startswith("-") else path for path in paths]


def run_words(job: Operand | type[MRJob], words: list[str], args: list[str]) -> Result:
    if MRJob._mr_role:  # A task is loading the file that makes this call.
        raise Found(None)
    with tempfile.TemporaryDirectory(prefix="splitmr-") as folder:
        output = os.path.join(folder, "rows.jsonl" if job in TABLE_JOBS else "rows.txt")
        noted = Path(folder, "protocol.txt")
        is_saved = bool({"-o", "--output", "-output"} & set(words))
        if not is_saved:
            # This overrides any compression in a job's JOBCONF, which Rows could not read.
            words = ["-D", "mapreduce.output.fileoutputformat.compress=false", *words, "-o", output]
        variables = None
        if job not in NAMED_JOBS:
            variables = {**environment(), "SPLITMR_PROTOCOL": str(noted)}
            del variables["SPLITMR_FROM_PYTHON"]  # As in `splitmr python`, no run_job() is called.
        words = [*command_for(job, folder), "-q", *words]
        summary, report = call_with_report(words, folder, args, variables)
        if is_saved:
            return Result(summary, report, None, [])

        decode: Callable[[bytes], Any]
        columns = ["key", "value"]
        if job in TABLE_JOBS:
            columns = [name for row in Rows(output, cells_of)[:1] for name in row]
            decode = row_of_table
        elif job == "sort":
            columns, decode = ["line"], as_text
        elif isinstance(job, type):
            decode = job(args).output_protocol().read
        else:
            name = noted.read_text() if noted.exists() else ""
            decode = getattr(protocol, name, protocol.TextProtocol)().read
        return Result(summary, report, Rows(output, decode), columns)


def row_of_table(line: bytes) -> tuple[Any, ...]:
    return tuple(cells_of(line).values())


def command_for(job: object, folder: str) -> list[str]:
    if job in NAMED_JOBS:
        return [str(job)]
    if isinstance(job, type) and issubclass(job, MRJob):
        return ["python", by_value.write_job_file(job, folder)]
    if isinstance(job, (str, os.PathLike)) and os.path.isfile(job):
        return ["python", *paths_of([job])]
    raise Error(f"{job!r} is not a job. Give a class that extends splitmr.MRJob, the path of a "
                f"job's file, or one of {', '.join(NAMED_JOBS)}.")


def call_with_report(words: list[str], folder: str, args: Sequence[str] = (),
                     variables: dict[str, str] | None = None) -> tuple[Any, str]:
    ours = os.path.join(folder, "report.html")
    words = [part for word in words
             for part in (word.split("=", 1) if word.startswith("--report=") else [word])]
    if "--report" not in words[:-1]:
        words = [*words, "--report", ours]
    try:
        summary = call(words, args, variables)
    except Error as error:
        # The message may point to that report and its folder, which are about to be removed.
        lines = [line.replace(folder + "/", "") for line in str(error).split("\n")
                 if ours not in line]
        raise Error("\n".join(lines).removeprefix("splitmr: ") or str(error)) from None
    return summary, Path(words[words.index("--report") + 1]).read_text("utf-8")


def call(words: list[str], args: Sequence[str] = (), variables: dict[str, str] | None = None,
         cwd: str | None = None) -> Any:
    """Returns what the program prints under --json. Its notices go on to sys.stderr."""
    try:
        command = [program(), *words, "--json", *(["--", *args] if args else [])]
    except Refusal as refusal:
        raise Error(refusal) from None
    with subprocess.Popen(command, cwd=cwd, env=variables,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          encoding="utf-8", errors="backslashreplace") as process:
        try:
            printed, messages = process.communicate()
        except BaseException as error:
            # Unlike kill(), this lets the program end its tasks and remove its files.
            process.terminate()
            process.communicate()
            if isinstance(error, KeyboardInterrupt):
                raise Interrupted from error
            raise
    if process.returncode != 0:
        raise Error(messages.strip().removeprefix("splitmr: ")
                    or f"splitmr was ended by signal {-process.returncode}.")
    sys.stderr.write(messages)
    try:
        return json.loads(printed)
    except ValueError:  # An option such as --help printed something, and ran no job.
        raise Error(printed) from None
