"""The launcher's own few arguments. The job's program parses all the rest."""

import os
import re
import shutil
from dataclasses import dataclass

from .failure import Failure

BUILT_IN = ("wordcount", "count", "sort", "grep", "streaming", "python")
# What --planner spark reads. The program plans, so it must be told too.
PLANNING = re.compile(r"spark\.(sql\.files\.|sql\.leafNode|default\.parallelism)")

HELP = """\
Usage: splitmr-spark [--master URL] [--conf spark.KEY=VALUE]... JOB [options] INPUT... OUTPUT

Runs a job on Spark, and gives the result that a run on one machine would.
JOB is wordcount, count, sort, grep, streaming, python, or a program built on splitmr::main.
It takes its usual options, which `splitmr-spark JOB --help` lists.
INPUT and OUTPUT are URIs that Spark's Hadoop can open, or paths that every executor shares.

  --master URL            such as spark://HOST:7077 or yarn (default: spark.master, or local[*])
  --conf spark.KEY=VALUE  one of Spark's settings; spark.log.level=WARN shows Spark's log

It needs Java and Spark: the one in SPARK_HOME, on PATH, or in PYSPARK_PYTHON's pyspark.

Examples:
  splitmr-spark --master 'local[4]' wordcount --reduces 8 books/ counts/
  splitmr-spark --master yarn count --by city hdfs:///data/orders.csv hdfs:///data/by-city
  splitmr-spark python top_words.py /shared/books /shared/top
"""


@dataclass(frozen=True)
class Request:
    program: str
    arguments: list[str]
    spark_settings: dict[str, str]


def take_spark_settings(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Separates --master and --conf spark.KEY=VALUE, wherever they stand, from the other words."""
    settings: dict[str, str] = {}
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
    planning = [f"-D{key}={value}" for key, value in settings.items() if PLANNING.match(key)]
    arguments = [*planning, *arguments]
    if job in BUILT_IN:
        return Request(splitmr, [job, *arguments], {"spark.app.name": f"splitmr {job}"} | settings)
    program = shutil.which(job) or shutil.which(os.path.join(".", job))
    if program is None:
        raise Failure(
            f"{job!r} is not a job. Name one of {', '.join(BUILT_IN)}, or the path of a program "
            "that can be run. A job's options follow it.",
            2,
        )
    return Request(os.path.abspath(program), arguments, {"spark.app.name": job} | settings)
