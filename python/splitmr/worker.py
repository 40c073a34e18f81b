"""The process that splitmr starts for each thread.

It loads splitmr's own package, and then forks for each task. The job and all that it imports are
loaded after the fork. So a task starts quickly, but shares nothing with another, as on a cluster.

After a fork, each page that either process writes costs a fault, and Python writes to every object
that it uses. So whatever runs none of the job's code is done before the fork ("python small files"
in bench/).
"""

from __future__ import annotations

import _thread
import collections.abc  # noqa: F401  Jobs import it for their annotations.
import faulthandler
import gc
import os
import sys
import time

import mrjob  # noqa: F401  Once it is imported, a job cannot get another.

from .description import facts_of
from .job import MRJob
from .loader import JobFile
from .options import HelpWanted, Parser
from .refusal import Refusal
from .scripts import scripts_of
from .wire import BadPair, Input, read_frames, read_start, send, send_message, send_pairs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO, NoReturn

    from .wire import Frame

# Statuses that tell a task's end from a job's own os._exit().
TASK_ENDED, TASK_FAILED = 117, 118
END_OF_ERRORS = b"\0splitmr: the task has ended\0"


def main(path: str, class_name: str, *args: str) -> NoReturn:
    # The job gets neither pipe, so nothing that it reads or prints can disturb them.
    source, sink = open(os.dup(0), "rb", 1 << 16), open(os.dup(1), "wb", 1 << 16)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable(all_threads=False)  # Python 3.15 gives up at a thread that is starting.
    sys.argv = [path, *args]
    MRJob([])  # The first one loads parts of the standard library that every task needs.
    Parser.prepare()
    file = JobFile(path, class_name)
    environment = Environment()
    descriptors = count_descriptors()
    # Batches hold many objects for a short while, and no cycles.
    gc.freeze()
    gc.set_threshold(50_000)

    while start := read_start(source.fileno()):
        timeout, (role, step, folder, *variables) = start
        environment.change_to(variables)
        if not (child := os.fork()):
            enter(os.fsdecode(folder))
            status = Task(source, sink, role.decode(), int(step or 0), timeout).serve(file)
            end_task(status, has_open_files=count_descriptors() != descriptors)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status < 0:
            die_of(-status)
        if status not in (TASK_ENDED, TASK_FAILED):
            os._exit(status)
        os.write(2, END_OF_ERRORS)
        send_message(sink, b"ended")
        while status == TASK_FAILED and source.read(1 << 16):
            pass  # What is left is the rest of that task's input, and splitmr sends no other.
    os._exit(0)


def count_descriptors() -> int:
    return len(os.listdir("/proc/self/fd"))


def end_task(status: int, has_open_files: bool) -> NoReturn:
    # The usual way out takes longer than a small task, and is needed only if something is pending.
    if has_open_files or "atexit" in sys.modules or "threading" in sys.modules:
        sys.exit(status)
    os._exit(status)


def die_of(number: int) -> None:
    import signal

    faulthandler.disable()
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


class Environment:
    """This process's variables, with those of one task on top. Few change from task to task."""

    def __init__(self) -> None:
        self.original = dict(os.environb)
        self.variables: set[bytes] = set()

    def change_to(self, variables: list[bytes]) -> None:
        old, self.variables = self.variables, set(variables)
        for variable in old - self.variables:
            name = variable.partition(b"=")[0]
            if name in self.original:
                os.environb[name] = self.original[name]
            else:
                os.environb.pop(name, None)
        for variable in sorted(self.variables - old):
            name, _, value = variable.partition(b"=")
            if name:
                os.environb[name] = value


class Task:
    def __init__(self, source: BinaryIO, sink: BinaryIO, role: str, step: int,
                 timeout_ms: int) -> None:
        self.source, self.sink = source, sink
        self.role, self.step, self.timeout_ms = role, step, timeout_ms
        self.input: Input | None = None
        self.batch: list[object] = []

    def serve(self, file: JobFile) -> int:
        status = TASK_FAILED
        try:
            self.run(file)
            status = TASK_ENDED
        except Refusal as refusal:
            send_message(self.sink, b"refused", encoded(refusal))
        except BaseException as error:
            place = self.input.place() if self.input else []
            send_message(self.sink, b"failed", *explain(error), *place)
        self.input = None
        self.sink.flush()
        if not sys.stderr.closed:
            sys.stderr.flush()
        return status

    def run(self, file: JobFile) -> None:
        frames = read_frames(self.source)
        MRJob._mr_role = self.role
        if self.role == "job":
            next(frames, None)  # the end
            return self.describe(file)

        job = file.load()
        job.options.step_num = self.step
        script = scripts_of(job, job.steps())[self.step, self.role]

        def pairs(frames: Iterator[Frame]) -> Iterator[object]:
            self.input = Input(frames, script)
            return script.run(self.input.batches())

        if self.timeout_ms > 0:
            _thread.start_new_thread(self.show_life, (min(self.timeout_ms / 4000, 60),))
        send_pairs(pairs, frames, script.writer, self.batch, self.sink)
        for (group, name), amount in MRJob._mr_counters.items():
            if "SPLITMR_RUNNER" in os.environ:  # It reads GROUP.NAME, and no group holds a comma.
                group = group.replace(".", ",")
            send_message(self.sink, b"counter", encoded(group), encoded(name), b"%d" % amount)

    def describe(self, file: JobFile) -> None:
        try:
            facts = [*facts_of(file.load()), *(("module", "", path) for path in file.own_modules())]
        except HelpWanted as page:
            facts = [("help", "", str(page))]
        send([b"".join(os.fsencode(field) + b"\0" for fact in facts for field in fact)], self.sink)

    def progress(self) -> object:
        source = self.input
        return source and (source.progress(), len(self.batch), list(MRJob._mr_counters.values()))

    def show_life(self, seconds: float) -> None:
        """A slow script may take long over one batch."""
        seen = None
        while True:
            time.sleep(seconds)
            if self.progress() != seen:
                seen = self.progress()
                send_message(self.sink, b"alive")


def enter(folder: str) -> None:
    if folder:
        os.chdir(folder)
        sys.path.insert(1, folder)


def encoded(text: object) -> bytes:
    return str(text).replace("\0", "\\0").encode(errors="backslashreplace")


def explain(error: BaseException) -> tuple[bytes, bytes, bytes]:
    """The cause, the same with no record in it, and a traceback with only the user's frames."""
    import json
    import reprlib
    import traceback

    cause = summary = f"raised {type(error).__name__}."
    hidden = [__file__]
    if isinstance(error, BadPair) and error.__cause__:
        pair, error = error.args[0], error.__cause__
        fault = (
            "its protocol cannot write." if isinstance(pair, (tuple, list)) and len(pair) == 2
            else "is not a key and a value. Write `yield key, value`, with yield and not return.")
        cause = f"yielded {reprlib.repr(pair)}, which {fault}"
        summary = f"yielded something that {fault}"
        hidden.append(json.__file__)
    report = traceback.TracebackException.from_exception(error)
    folders = tuple(os.path.dirname(path) + os.sep for path in hidden)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(folders)]
    return encoded(cause), encoded(summary), encoded("".join(report.format()))
