"""What splitmr must know of a job to plan it. runtime/external/python/description.cpp reads it."""

from __future__ import annotations

import os
import sys

from .job import MRJob
from .refusal import Refusal
from .scripts import is_json, scripts_of
from .stateless import is_stateless
from .step import ROLES
from .util import cmd_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Facts = Iterator[tuple[str, str, str]]

# How mrjob has Hadoop sort values. A job's own comparator or partitioner options count on it.
VALUES_IN_KEYS = {
    "stream.num.map.output.key.fields": 2,
    "mapreduce.partition.keypartitioner.options": "-k1,1",
    "mapreduce.job.partitioner.class": "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
}


def facts_of(job: MRJob) -> Facts:
    if job.libjars():
        raise Refusal("LIBJARS need Java. splitmr runs only Python and commands.")
    if hasattr(job, "configure_options"):
        raise Refusal("configure_options() is from before mrjob 0.6. Name it configure_args(), and "
                      "call add_passthru_arg() and add_file_arg() in it.")
    if "SPLITMR_FROM_PYTHON" not in os.environ:  # A runner sets it.
        refuse_what_needs_a_runner(job)
    if "SPLITMR_PROTOCOL" in os.environ:
        note_protocol(job.output_protocol(), os.environ["SPLITMR_PROTOCOL"])
    steps = job.steps()
    scripts = scripts_of(job, steps)
    yield from files_of(job)
    for variable in getattr(job.options, "cmdenv", ()):
        name, equals, value = variable.partition("=")
        if not name or not equals:
            raise Refusal(f"--cmdenv {variable} has no value. Write NAME=VALUE.")
        yield "variable", name, value

    classes = {"mapreduce.job.inputformat.class": job.hadoop_input_format(),
               "mapreduce.job.partitioner.class": job.partitioner()}
    given = dict(setting.partition("=")[::2] for setting in getattr(job.options, "jobconf", ()))
    jobconf = {**classes, "mapreduce.job.outputformat.class": job.hadoop_output_format(),
               **job.jobconf(), **given}
    yield from settings_of(jobconf)
    if job.sort_values():
        yield "sort values", "", ""

    for index, step in enumerate(steps):
        yield "step", "raw" if step["mapper_raw"] else "", ""
        own = step["jobconf"] or {}
        if job.sort_values() and any(map(is_about_key_fields, (*jobconf, *own))):
            own = {**{k: v for k, v in VALUES_IN_KEYS.items() if jobconf.get(k) is None}, **own}
        yield from settings_of(own)
        has_json = False  # in the shuffle, and written by this step
        for role in ROLES:
            script, command = scripts.get((index, role)), step[role + "_cmd"]
            if script:
                form = "json" if has_json and is_json(script.reader) else "lines"
                yield role, form, step[role + "_pre_filter"] or ""
                if role == "reducer" and is_stateless(script):
                    yield "stateless reducer", "", ""
                has_json = is_json(script.writer) and (has_json or role == "mapper")
            elif command:
                yield role, "command", as_words(command)
                has_json = False


def refuse_what_needs_a_runner(job: MRJob) -> None:
    """Under `splitmr python`, the job's file stops at run(), and splitmr is given the inputs."""
    if job.options.args:
        raise Refusal(f"the job has no argument {job.options.args[0]!r}. Inputs go before the --.")
    for name in ("run_job", "execute"):
        if getattr(type(job), name) is not getattr(MRJob, name):
            raise Refusal(f"{type(job).__name__} overrides {name}(), which `splitmr python` never "
                          "calls. Run it as: PYTHONPATH=$(splitmr python --path) python3 "
                          f"{cmd_line([sys.argv[0]])} INPUT...")


def note_protocol(protocol: object, path: str) -> None:
    """Tells splitmr.run() how to decode the output, so that it need not run the job's file."""
    if type(protocol).__module__ == "splitmr.protocol":
        with open(path, "w") as file:
            file.write(type(protocol).__name__)


def as_words(command: str | list[str]) -> str:
    """A command is cut into words, and nothing in it is the shell's."""
    import shlex

    return cmd_line(shlex.split(command) if isinstance(command, str) else command)


def is_about_key_fields(key: str) -> bool:
    return "comparator" in key or key.endswith(("partitioner.options", "fields.for.partition"))


def settings_of(jobconf: dict[str, Any]) -> Facts:
    for key, value in jobconf.items():
        if value is not None:
            yield "jobconf", key, str(value).lower() if isinstance(value, bool) else str(value)


def files_of(job: MRJob) -> Facts:
    given = [path for paths in getattr(job.options, "files", ()) for path in paths.split(",")]
    for kind, paths in (("file", [*job.files(), *job.dirs(), *given]), ("archive", job.archives())):
        for path in paths:
            path, name = path_and_name(path)
            yield kind, name, path
    defaults = [job.arg_parser.get_default(dest) for dest in job._mr_file_args]
    for path, name in job._mr_shipped.items():
        if path not in defaults or os.path.exists(path):
            yield "file", name, path_and_name(path)[0]


def path_and_name(text: str) -> tuple[str, str]:
    """From PATH or PATH#NAME."""
    path, _, name = text.rpartition("#")
    if os.path.exists(text) or not path:
        path, name = text, ""
    return path, name or os.path.basename(path.rstrip("/"))
