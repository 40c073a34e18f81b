"""The class that a job extends."""

from __future__ import annotations

import io
import sys

from .definition import JobDefinition
from .options import HelpWanted
from .refusal import Refusal
from .step import MRStep

__all__ = ["MRJob", "MRStep"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, BinaryIO

    from .runner import Runner


class Found(BaseException):
    """In a worker, this stops a job's file at the line that would run the job."""

    def __init__(self, job: MRJob | None) -> None:
        self.job = job


class MRJob(JobDefinition):
    """Define mapper(key, value), combiner(key, values) or reducer(key, values); or steps().

    Each yields pairs of a key and a value. Each may have an _init() and a _final(), which may too.
    """

    def sandbox(self, stdin: BinaryIO | None = None, stdout: BinaryIO | None = None,
                stderr: BinaryIO | None = None) -> MRJob:
        """For a test: a runner reads `stdin`."""
        self._mr_stdin, self._mr_stdout = stdin or io.BytesIO(), stdout or io.BytesIO()
        return self

    @classmethod
    def run_on(cls, lines: Iterable[str | bytes],
               args: Iterable[str] = ()) -> list[tuple[Any, Any]]:
        """Runs the job in this process, and returns the keys and values of its output."""
        from .sequential import run_on

        words = list(args)
        return run_on(lambda: cls(words), lines.splitlines() if isinstance(lines, str) else lines)

    @classmethod
    def run(cls) -> None:
        """The last line of a job's file."""
        if cls._mr_role:
            raise Found(cls())
        try:
            cls().execute()
        except HelpWanted as page:
            print(page, end="")
        except Refusal as refusal:
            print(refusal, file=sys.stderr)
            sys.exit(2)

    def execute(self) -> None:
        if self._mr_role:
            raise Found(self)
        self.run_job()

    def run_job(self) -> None:
        if self._mr_role:
            raise Found(self)
        from .runner import run_as_program

        run_as_program(self)

    def make_runner(self) -> Runner:
        if self._mr_role:
            raise Found(None)
        from .runner import Runner

        return Runner(self)
