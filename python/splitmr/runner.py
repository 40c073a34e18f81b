"""Running a job from Python: `python3 JOB.py`, or make_runner(). Both start `splitmr python`."""

from __future__ import annotations

import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .definition import JobDefinition
from .refusal import Refusal
from .step import StepFailedException
from .util import cmd_line, to_lines


def program() -> str:
    """The splitmr that came with this package, in a wheel, a build folder or an install."""
    above = list(Path(__file__).resolve().parents)  # Python 3.9 can slice only the list.
    folders = [above[1] / "_splitmr", *above[2:5]]
    for path in (folder / name for folder in folders for name in ("splitmr", "bin/splitmr")):
        if path.is_file():
            return str(path)
    raise Refusal(f"there is no splitmr program near {above[1]}. Use `splitmr python --path`.")


def command(job: JobDefinition, output: str, *more: str) -> list[str]:
    script = job.mr_job_script()
    if not os.path.isfile(script):
        raise Refusal(f"{type(job).__name__} is in no file. Save it in one, or call run_on() or "
                      "splitmr.run().")
    options = vars(job.options)
    words = [program(), "python", script, "--recursive", *more]
    if output != "-" and os.path.lexists(output):
        if not os.path.isdir(output) or os.listdir(output):
            raise Refusal(f"{output} exists already. After -o, name a new or an empty folder.")
        words.append("--overwrite")
    if options.get("quiet"):
        words.append("--quiet")
    if options["num_cores"]:
        words += ["--threads", options["num_cores"]]
    inputs = [os.path.join(".", path) if path.startswith("-") and path != "-" else path
              for path in options["args"] or ["-"]]
    return [*words, *inputs, output, "--", *job._mr_args]


def cat(folder: str) -> Iterator[bytes]:
    """The text of the parts in `folder`, in the order of their names."""
    for part in sorted(Path(folder).absolute().glob("part-*")):
        if part.suffix:
            yield from decompressed(part)
        else:
            with part.open("rb") as lines:
                yield from lines


def decompressed(part: Path) -> Iterator[bytes]:
    """Python has no zstd, so splitmr reads the part. base64 keeps it from ending lines at CRs."""
    words = [program(), "streaming", "-q", "-input", str(part), "--binary", "--delimiter", r"\n",
             "-mapper", "base64", "-reducer", "NONE", "--verbatim", "-output", "-"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        yield from to_lines(map(base64.b64decode, process.stdout or ()))
    if process.returncode != 0:
        raise StepFailedException(f"{part} cannot be read; the cause is above.")


def environment() -> dict[str, str]:
    """Tasks get this Python, and find the modules that it does."""
    return {**os.environ, "SPLITMR_PYTHON": sys.executable, "SPLITMR_FROM_PYTHON": "",
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}


def run_as_program(job: JobDefinition) -> None:
    is_main = type(job).__module__ == "__main__"
    named = [] if is_main else ["--class", type(job).__name__]
    folder, prints = job.options.output_dir, job.options.cat_output
    words = command(job, folder or "-", *named)
    sys.stdout.flush()
    stdout = subprocess.DEVNULL if prints is False else None
    if status := subprocess.run(words, env=environment(), stdout=stdout).returncode:
        print("  To give the job any of splitmr's options, start it with: splitmr python",
              cmd_line([job.mr_job_script(), *named]), "INPUT... OUTPUT", file=sys.stderr)
        sys.exit(abs(status))
    if folder and prints:
        job.stdout.writelines(cat(folder))


class Runner:
    """with job.make_runner() as runner: runner.run(), then read runner.cat_output()."""

    def __init__(self, job: JobDefinition) -> None:
        self._job = job
        self._scratch = tempfile.mkdtemp(prefix="splitmr-")
        self._output = job.options.output_dir or os.path.join(self._scratch, "output")
        self._counters: list[dict[str, dict[str, int]]] = []

    def __enter__(self) -> Runner:
        return self

    def __exit__(self, *error: object) -> None:
        self.cleanup()

    def cleanup(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def run(self) -> None:
        name = type(self._job).__name__
        words = command(self._job, self._output, "--class", name, "--json", "-q")
        text = self._job._mr_stdin.read() if self._job._mr_stdin else None
        done = subprocess.run(words, env={**environment(), "SPLITMR_RUNNER": ""}, input=text,
                              stdout=subprocess.PIPE)
        if done.returncode != 0:
            raise StepFailedException(f"{name} failed; the cause is above.")
        result = json.loads(done.stdout)
        self._counters = [by_group(step["counters"]) for step in result.get("steps", [result])]

    def get_output_dir(self) -> str:
        return str(self._output)

    def cat_output(self) -> Iterator[bytes]:
        return cat(self._output)

    def counters(self) -> list[dict[str, dict[str, int]]]:
        """The job's own, for each step."""
        return self._counters


def by_group(counters: dict[str, int]) -> dict[str, dict[str, int]]:
    groups: dict[str, dict[str, int]] = {}
    for name, value in counters.items():
        group, dot, counter = name.partition(".")
        if dot:
            groups.setdefault(group.replace(",", "."), {})[counter] = value
    return groups
