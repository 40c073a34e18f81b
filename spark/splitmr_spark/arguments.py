"""The launcher's own few arguments. The job's program parses all the rest."""

import os
import re
import shutil
from dataclasses import dataclass

from .failure import Failure

BUILT_IN = ("wordcount", "sort", "grep", "streaming")

HELP = """\
Usage: splitmr-spark [--master URL] [--conf spark.KEY=VALUE]... JOB [options] INPUT... OUTPUT

Runs a job on Spark, and writes the parts that a run on one machine would.
JOB is wordcount, sort, grep, streaming, or the path of a program built on splitmr::main.
It takes its usual options, which `splitmr-spark JOB --help` lists.
Every executor must find INPUT and OUTPUT's folder at the same paths as this machine does.

  --master URL            a Spark master, such as spark://HOST:7077 or yarn (default: local[*])
  --conf spark.KEY=VALUE  one of Spark's settings; spark.log.level=WARN shows Spark's log

It needs Java and pyspark. PYSPARK_PYTHON names the Python that has it, or SPARK_HOME a Spark.

Examples:
  splitmr-spark --master 'local[4]' wordcount --reduces 8 books/ counts/
  splitmr-spark --master spark://HOST:7077 ./my_job --max-split 64m /shared/logs /shared/out
  splitmr-spark streaming -files map.py,sum.py -mapper map.py -reducer sum.py -input in -output out
"""


@dataclass(frozen=True)
class Request:
    program: str
    subcommand: list[str]  # one word for a built-in job, else none
    arguments: list[str]
    spark_settings: dict[str, str]

    def options(self) -> list[str]:
        """The arguments that come before any --."""
        return self.arguments[: [*self.arguments, "--"].index("--")]


def take_spark_settings(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Parts --master and --conf spark.KEY=VALUE, wherever they stand, from the other words."""
    settings = {"spark.master": "local[*]"}
    rest: list[str] = []
    while words and words[0] != "--":
        name, equals, value = words[0].partition("=")
        if not equals and len(words) > 1:
            value = words[1]
        if name == "--master":
            if not value:
                raise Failure("--master needs a URL, such as local[4] or spark://HOST:7077.", 2)
            settings["spark.master"] = value
        elif name == "--conf" and (setting := re.fullmatch(r"(spark\.[^=]+)=(.*)", value, re.S)):
            settings[setting[1]] = setting[2]
        else:
            rest.append(words[0])
            words = words[1:]
            continue
        words = words[1 if equals else 2:]
    return settings, rest + words


def parse(splitmr: str, words: list[str]) -> Request:
    settings, rest = take_spark_settings(words)
    if not rest:
        raise Failure("there is no JOB. `splitmr-spark --help` shows how to name one.", 2)
    job, *arguments = rest
    if job in BUILT_IN:
        return Request(splitmr, [job], arguments, settings)
    program = shutil.which(job) or shutil.which(os.path.join(".", job))
    if program is None:
        raise Failure(
            f"{job!r} is not a job. Name one of {', '.join(BUILT_IN)}, or the path of a program "
            "that can be run. A job's options follow it.",
            2,
        )
    if arguments and arguments[0] in BUILT_IN and os.path.basename(program) == "splitmr":
        return Request(os.path.abspath(program), arguments[:1], arguments[1:], settings)
    return Request(os.path.abspath(program), [], arguments, settings)
