"""What is shipped to each executor: the program, its shared libraries, and the job's -files.

The libraries include the C library and its loader, so an executor needs only Linux on the same kind
of processor. The loader is told of them by an argument, which the job's children do not inherit.
"""

import os
import re
import subprocess
import tarfile
from dataclasses import dataclass

from .arguments import Request
from .plan import Plan

ARCHIVE = "splitmr-bundle.tgz"  # From a plain .tar, Spark unpacks programs that cannot be run.

# A task has one split or one part, and only the launcher prints JSON.
NOT_FOR_TASKS = ("input", "output", "file", "files", "json")


@dataclass(frozen=True)
class Shipped:
    """An argument that is a path inside the bundle."""

    path: str


Word = str | Shipped


@dataclass(frozen=True)
class TaskCommand:
    start: list[Word]
    rest: list[Word]

    def arguments(self, bundle: str, step: list[str]) -> list[str]:
        """The command line on an executor, where the bundle is unpacked in the folder `bundle`."""
        words = [*self.start, *step, *self.rest]
        return [os.path.join(bundle, w.path) if isinstance(w, Shipped) else w for w in words]


def add_program(archive: tarfile.TarFile, program: str) -> list[Word]:
    shipped = Shipped(f"bin/{os.path.basename(program)}")
    archive.add(program, shipped.path)
    listing = os.fsdecode(subprocess.run(["ldd", program], capture_output=True).stdout)
    loader = re.search(r"^\t(?:/\S+ => )?(/\S+) \(0x", listing, re.M)
    if loader is None:  # It is linked statically.
        return [shipped]
    archive.add(loader[1], "loader")
    for name, path in re.findall(r"^\t([^/\s]+) => (.+) \(0x", listing, re.M):
        archive.add(path, f"lib/{name}")
    return [Shipped("loader"), "--library-path", Shipped("lib"), shipped]


def options_for_tasks(plan: Plan) -> list[Word]:
    words: list[Word] = []
    if plan.is_streaming:  # A task knows only its own split and part.
        variables = {"mapreduce_job_maps": len(plan.splits), "mapred_map_tasks": len(plan.splits)}
        words += [f"--cmdenv={name}={value}" for name, value in variables.items()]
        words += ["--output", plan.output if plan.output == "-" else os.path.abspath(plan.output)]
    for name, value in plan.options:
        if name in NOT_FOR_TASKS:
            continue
        option = name if name.startswith("-") else f"--{name}"
        if value and value.startswith("-") and option.startswith("--"):
            words.append(f"{option}={value}")
        else:
            words += [option] if value is None else [option, value]
    return words


def make_bundle(request: Request, plan: Plan, path: str) -> TaskCommand:
    """Writes the archive at `path`."""
    rest = options_for_tasks(plan)
    with tarfile.open(path, "w:gz", compresslevel=0, dereference=True) as archive:
        start = add_program(archive, request.program)
        for name, source in {name: source for source, name in plan.files}.items():
            archive.add(source, f"files/{name}")
            rest += ["--file", Shipped(f"files/{name}")]
    if plan.operands:
        rest += ["--", *plan.operands]
    return TaskCommand([*start, *request.subcommand], rest)
