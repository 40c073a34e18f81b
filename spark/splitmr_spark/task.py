"""What runs on an executor: the job's program, as one map or one reduce."""

import ctypes
import importlib
import json
import os
import re
import signal
import subprocess
import tempfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from .bundle import ARCHIVE, TaskCommand
from .failure import TaskFailure
from .plan import Json

# Variables that change what a script prints, and that Spark sets for its own ends.
LAUNCHERS_VARIABLES = re.compile(r"LANG|LANGUAGE|LC_.*|TZ|PYTHON.*")
ATTEMPT_PREFIX = "part-9999999"  # A name that splitmr takes for a part, and so will clean away.


@dataclass
class Report:
    """What a task printed on stderr."""

    counters: Counter[str] = field(default_factory=Counter)
    last_lines: deque[str] = field(default_factory=lambda: deque(maxlen=100))

    def read(self, stderr: IO[bytes]) -> "Report":
        stderr.seek(0)
        for raw in stderr:
            line = raw.decode(errors="backslashreplace").removesuffix("\n")
            if counter := re.fullmatch(r"reporter:counter:([^,]*),([^,]*),(-?\d+)", line):
                name = f"{counter[1]}.{counter[2]}"
                is_built_in = re.fullmatch(r"splitmr\.[A-Z_]+", name)
                self.counters[counter[2] if is_built_in else name] += int(counter[3])
            else:
                self.last_lines.append(line)
        return self


class ReportsByTask:
    """For a Spark accumulator. A task that Spark runs twice is counted once."""

    def zero(self, _: dict[str, Report]) -> dict[str, Report]:
        return {}

    def addInPlace(self, known: dict[str, Report], more: dict[str, Report]) -> dict[str, Report]:
        known.update(more)
        return known


def feed(child: "subprocess.Popen[bytes]", blocks: Iterable[bytes]) -> None:
    assert child.stdin is not None
    # A child that stops reading says why in its exit status.
    with suppress(BrokenPipeError), child.stdin:
        child.stdin.writelines(blocks)


def end_with_parent() -> None:
    """Spark cancels a task by killing its Python."""
    set_parent_death_signal = 1
    ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGTERM)


def check_files(split: Json) -> None:
    for chunk in split["chunks"]:
        path = chunk["absolute_path"]
        if not os.access(path.encode(), os.R_OK):
            raise TaskFailure(f"an executor cannot read {path!r}. Put it on a shared file system.")
        if os.path.getsize(path.encode()) < chunk["size"]:
            raise TaskFailure(f"{path!r} shrank while the job ran. Run it again, on a copy.")


@dataclass(frozen=True)
class Tasks:
    command: TaskCommand
    folder: str  # the launcher's, where tasks run too if they can
    variables: dict[str, str]
    staging: str
    splits: Any  # a broadcast of the plan's
    reports: Any  # an accumulator

    def map(self, number: int, blocks: Iterable[tuple[None, bytes]]) -> Iterator[bytes]:
        """Gives the lines for the shuffle."""
        return self.run(*self.map_step(number, blocks), subprocess.PIPE)

    def map_alone(self, number: int, blocks: Iterable[tuple[None, bytes]]) -> Iterator[str]:
        return self.write_part(*self.map_step(number, blocks))

    def reduce(self, number: int, lines: Iterable[tuple[bytes, None]]) -> Iterator[str]:
        step = ["--stream", "reduce", "--task", str(number)]
        return self.write_part(f"reduce {number}", step, (line + b"\n" for line, _ in lines))

    def map_step(
        self, number: int, blocks: Iterable[tuple[None, bytes]]
    ) -> tuple[str, list[str], Iterable[bytes]]:
        split = self.splits.value[number]
        check_files(split)

        def standard_input() -> Iterator[bytes]:
            yield json.dumps(split).encode() + b"\n"
            yield from (block for _, block in blocks)

        return f"map {split['task']}", ["--stream", "split"], standard_input()

    def write_part(self, name: str, step: list[str], blocks: Iterable[bytes]) -> Iterator[str]:
        """Gives the file that this attempt wrote. The driver keeps one attempt at each part."""
        attempt = importlib.import_module("pyspark").TaskContext.get().taskAttemptId()
        path = os.path.join(self.staging, f"{ATTEMPT_PREFIX}{attempt}")
        try:
            part = open(path, "xb")
        except OSError as error:
            raise TaskFailure(
                f"an executor cannot write in {self.staging!r}: {error.strerror}. Put OUTPUT on a "
                "shared file system, where the executors' user may write."
            ) from None
        with part:
            deque(self.run(name, step, blocks, part.fileno()), maxlen=0)
        yield path

    def run(self, name: str, step: list[str], blocks: Iterable[bytes], to: int) -> Iterator[bytes]:
        bundle = os.path.abspath(importlib.import_module("pyspark").SparkFiles.get(ARCHIVE))
        inherited = {k: v for k, v in os.environ.items() if not LAUNCHERS_VARIABLES.fullmatch(k)}
        with tempfile.TemporaryFile() as stderr, ThreadPoolExecutor(1) as feeder:
            child = subprocess.Popen(
                self.command.arguments(bundle, step),
                stdin=subprocess.PIPE, stdout=to, stderr=stderr, bufsize=1 << 16,
                cwd=self.folder if os.access(self.folder, os.X_OK) else None,
                env=inherited | self.variables, preexec_fn=end_with_parent,
            )
            fed = feeder.submit(feed, child, blocks)
            try:
                yield from (line[:-1] for line in child.stdout or ())
                child.wait()
            finally:
                child.terminate()  # Nothing, unless Spark has stopped listening.
                child.wait()
            fed.result()  # If the input failed, the child saw only part of it.
            report = Report().read(stderr)
        if child.returncode != 0:
            status = child.returncode
            how = f"status {status}" if status > 0 else f"signal {-status}"
            raise TaskFailure("\n".join([f"{name} ended with {how}:", *report.last_lines]))
        self.reports.add({name: report})
