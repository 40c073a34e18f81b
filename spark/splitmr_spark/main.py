"""The launcher from start to end: plan, ship, run, commit."""

import json
import logging
import os
import re
import shutil
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from .arguments import HELP, Request, parse
from .bundle import ARCHIVE, make_bundle
from .failure import Failure
from .job import run_job
from .plan import Plan, make_plan
from .session import start_spark
from .task import ATTEMPT_PREFIX, LAUNCHERS_VARIABLES, Report


def commit(plan: Plan, files: list[str]) -> None:
    for file, name in zip(files, plan.parts, strict=True):
        os.rename(file, os.path.join(plan.staging, name))
    for failed_attempt in Path(plan.staging).glob(f"{ATTEMPT_PREFIX}?*"):
        failed_attempt.unlink()
    plan.commit()


def print_parts(files: list[str]) -> None:
    for file in files:
        with open(file, "rb") as part:
            shutil.copyfileobj(part, sys.stdout.buffer)
    sys.stdout.flush()


def summarize(plan: Plan, reports: dict[str, Report], seconds: float, master: str) -> None:
    counters = Counter(dict.fromkeys(plan.counters, 0))
    for _, report in sorted(reports.items()):
        counters.update(report.counters)
        # Every task repeats the planner's notices.
        sys.stderr.writelines(f"{x}\n" for x in report.last_lines if not x.startswith("splitmr: "))
    figures = {"maps": len(plan.splits), "reduces": plan.reduces, "seconds": round(seconds, 2)}
    if not plan.has_option("quiet"):
        shown = ", ".join(f"{k} {v:,}" for k, v in figures.items())
        print(f"on Spark: {shown}, master {master}", file=sys.stderr)
        sys.stderr.writelines(f"  {k:<24} {v:>15,}\n" for k, v in counters.items() if v != 0)
    if plan.has_option("json"):
        print(json.dumps({**figures, "counters": counters}))


def launch(request: Request) -> None:
    start = time.monotonic()
    variables = {k: v for k, v in os.environ.items() if LAUNCHERS_VARIABLES.fullmatch(k)}
    del variables["PYTHONCOERCECLOCALE"]  # The splitmr-spark script set it, for us alone.
    with ExitStack() as stack:
        plan = stack.enter_context(make_plan(request))
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="splitmr-spark-")))
        # Parts that are to be printed must be where the executors can write them, too.
        staging = plan.staging or stack.enter_context(TemporaryDirectory("", ".splitmr-", "."))
        command = make_bundle(request, plan, str(scratch / ARCHIVE))

        settings = {"spark.app.name": " ".join([Path(request.program).name, *request.subcommand])}
        settings |= request.spark_settings
        if plan.attempts is not None:
            settings.setdefault("spark.task.maxFailures", str(plan.attempts))
            # A local master takes its number of attempts from its name alone.
            if local := re.fullmatch(r"local(?:\[([^,]+)\])?", settings["spark.master"]):
                settings["spark.master"] = f"local[{local[1] or 1},{plan.attempts}]"
        with start_spark(settings, scratch) as spark:
            signal.signal(signal.SIGINT, stop)  # pyspark has put in its own handler.
            spark.addArchive(str(scratch / ARCHIVE))
            files, reports = run_job(spark, plan, command, variables, os.path.abspath(staging))

        if plan.staging:
            commit(plan, files)
        else:
            print_parts(files)
        summarize(plan, reports, time.monotonic() - start, settings["spark.master"])


def stop(number: int, _: object) -> None:
    """On the way out, Spark is stopped and the unfinished output removed."""
    logging.disable()  # pyspark's link to Java would print a stack trace.
    raise KeyboardInterrupt(number)  # For any other exception, that link waits for the job to end.


def main(splitmr: str, words: list[str]) -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        if words[:1] in (["--help"], ["-h"]):
            print(HELP, end="")
            return 0
        request = parse(splitmr, ["sort", *words] if words == ["--version"] else words)
        if {"--help", "-h", "--version"} & set(request.options()):
            os.execv(request.program, [request.program, *request.subcommand, *request.arguments])
        launch(request)
    except KeyboardInterrupt as interrupt:
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except BrokenPipeError:  # Whoever read the parts has gone, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Failure, OSError) as error:
        if str(error):
            print(f"splitmr-spark: {error}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else 1
    return 0
