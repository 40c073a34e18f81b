"""What a job says of itself: its steps, arguments, protocols and files. job.py runs it."""

from __future__ import annotations

import os
import sys

from .options import Parser
from .protocol import JSONProtocol, RawValueProtocol
from .refusal import Refusal
from .step import PARTS, MRStep
from .util import to_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, BinaryIO


class JobDefinition:
    INPUT_PROTOCOL: Any = RawValueProtocol
    INTERNAL_PROTOCOL: Any = JSONProtocol
    OUTPUT_PROTOCOL: Any = JSONProtocol
    SORT_VALUES: bool | None = None
    JOBCONF: dict[str, Any] = {}
    # Paths from the job's own folder, each perhaps with #NAME.
    FILES: Iterable[str] = ()
    DIRS: Iterable[str] = ()
    ARCHIVES: Iterable[str] = ()
    LIBJARS: Iterable[str] = ()
    HADOOP_INPUT_FORMAT: str | None = None
    HADOOP_OUTPUT_FORMAT: str | None = None
    PARTITIONER: str | None = None

    # Private names start with _mr_, to stay apart from a job's own. A worker sets these two.
    _mr_role: str | None = None
    _mr_counters: dict[tuple[str, str], int] = {}

    _mr_stdin: BinaryIO | None = None
    _mr_stdout: BinaryIO | None = None

    def __init__(self, args: Iterable[str] | None = None) -> None:
        self._mr_args = sys.argv[1:] if args is None else list(args)
        self._mr_file_args: list[str] = []
        self._mr_shipped: dict[str, str] = {}  # each file argument's name in a task, by its path
        self.arg_parser = Parser.take()
        self.configure_args()
        self.load_args(self._mr_args)

    def steps(self) -> list[MRStep]:
        if hasattr(self, "spark"):
            raise Refusal("a spark() method needs Spark. splitmr runs only MRStep.")
        parts = {name: getattr(self, name) for name in PARTS if hasattr(self, name)}
        is_first_map = self._mr_role == "mapper" and os.getenv("mapreduce_task_partition") == "0"
        for near, name in ("map", "mapper"), ("combine", "combiner"), ("reduce", "reducer"):
            if is_first_map and name not in parts and callable(getattr(self, near, None)):
                print(f"warning: {near}() is not part of the job. Did you mean {name}()?",
                      file=sys.stderr)
        for name in parts:
            if name.endswith(("_cmd", "_pre_filter")):
                parts[name] = parts[name]()
        return [MRStep(**parts)] if parts else []

    # Arguments

    def configure_args(self) -> None:
        """Extend this to call the next two. Their values are then in self.options."""

    def add_passthru_arg(self, *args: Any, **kwargs: Any) -> None:
        """Takes what argparse's add_argument() does."""
        self.arg_parser.add_argument(*args, **kwargs)

    def add_file_arg(self, *args: Any, **kwargs: Any) -> None:
        """The same, for a file that tasks are to get a copy of."""
        self._mr_file_args.append(self.arg_parser.add_argument(*args, **kwargs).dest)

    def pass_arg_through(self, option: str) -> None:
        """Tasks get every argument anyway."""

    def load_args(self, args: list[str]) -> None:
        parser = self.arg_parser
        self.options = parser.parse_intermixed_args(args) if args else parser.parse_args(args)
        runner = getattr(self.options, "runner", None)
        if runner not in (None, "inline", "local"):
            raise Refusal(f"the runner {runner} is not here. splitmr runs on this machine only.")
        for dest in self._mr_file_args:
            given = getattr(self.options, dest)
            if isinstance(given, list):
                setattr(self.options, dest, [self._mr_ship(path) for path in given])
            elif given:
                setattr(self.options, dest, self._mr_ship(given))

    def _mr_ship(self, path: str) -> str:
        name = os.path.basename(path.rstrip("/")).rpartition("#")[2]
        while path not in self._mr_shipped and name in self._mr_shipped.values():
            name = "other-" + name
        name = self._mr_shipped.setdefault(path, name)
        return name if self.is_task() else path

    # Inside a task

    def is_task(self) -> bool:
        return self._mr_role not in (None, "job")

    def increment_counter(self, group: object, counter: object, amount: int = 1) -> None:
        if not isinstance(amount, int):
            raise TypeError(f"a counter's amount must be an integer, not {amount!r}")
        name = str(group).replace(",", ";"), str(counter).replace(",", ";")
        self._mr_counters[name] = self._mr_counters.get(name, 0) + amount

    def set_status(self, message: object) -> None:
        print("reporter:status:" + " ".join(str(message).splitlines()), file=sys.stderr)

    @property
    def stderr(self) -> BinaryIO:
        return sys.stderr.buffer

    @property
    def stdout(self) -> BinaryIO:
        if self.is_task():
            raise Refusal("what a task writes to self.stdout is not its output here. Yield it.")
        return self._mr_stdout or sys.stdout.buffer

    # A job may override these in place of the constants.

    def input_protocol(self) -> Any:
        return self.INPUT_PROTOCOL()

    def internal_protocol(self) -> Any:
        return self.INTERNAL_PROTOCOL()

    def output_protocol(self) -> Any:
        return self.OUTPUT_PROTOCOL()

    def sort_values(self) -> bool | None:
        return self.SORT_VALUES

    def jobconf(self) -> dict[str, Any]:
        return dict(self.JOBCONF)

    def files(self) -> list[str]:
        return self._mr_beside_job(self.FILES)

    def dirs(self) -> list[str]:
        return self._mr_beside_job(self.DIRS)

    def archives(self) -> list[str]:
        return self._mr_beside_job(self.ARCHIVES)

    def libjars(self) -> list[str]:
        return self._mr_beside_job(self.LIBJARS)

    def hadoop_input_format(self) -> str | None:
        return self.HADOOP_INPUT_FORMAT

    def hadoop_output_format(self) -> str | None:
        return self.HADOOP_OUTPUT_FORMAT

    def partitioner(self) -> str | None:
        return self.PARTITIONER

    def _mr_beside_job(self, paths: Iterable[str]) -> list[str]:
        folder = os.path.dirname(self.mr_job_script())
        return [os.path.join(folder, os.path.expanduser(os.path.expandvars(path)))
                for path in ([paths] if isinstance(paths, str) else paths)]

    @classmethod
    def mr_job_script(cls) -> str:
        return os.path.abspath(getattr(sys.modules[cls.__module__], "__file__", ""))

    def parse_output(self, chunks: Iterable[bytes]) -> Iterator[tuple[Any, Any]]:
        read = self.output_protocol().read
        return (read(line.rstrip(b"\r\n")) for line in to_lines(chunks))
