"""Finding Spark, and starting it with all that the executors need of the launcher."""

import glob
import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .failure import Failure, cause_of

PACKAGE = Path(__file__).parent


def find_spark() -> Path:
    """Returns Spark's home, and sees to it that pyspark can be imported."""
    if home := os.environ.get("SPARK_HOME"):
        sys.path += glob.glob(os.path.join(glob.escape(home), "python", "lib", "*.zip"))
    pyspark = importlib.util.find_spec("pyspark")
    if pyspark is None or pyspark.origin is None:
        raise Failure(
            f"{sys.executable} has no pyspark. Install conda-forge's pyspark and set "
            "PYSPARK_PYTHON to its Python, or set SPARK_HOME.",
            2,
        )
    return Path(home).absolute() if home else Path(pyspark.origin).parent


def compile_input_format(home: Path, folder: Path) -> str:
    """Returns the path of a jar. Spark's own compiler makes it, so no JDK is needed."""
    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which(os.path.join(java_home, "bin", "java") if java_home else "java")
    if java is None:
        raise Failure("there is no java, which Spark needs. Install Java 17 or set JAVA_HOME.", 2)
    classes = folder / "classes"
    classes.mkdir()
    jars = [str(jar) for jar in home.glob("jars/*.jar")]
    jars += filter(None, os.environ.get("SPARK_DIST_CLASSPATH", "").split(":"))
    compiler = ["org.codehaus.commons.compiler.samples.CompilerDemo", "-classpath", ":".join(jars)]
    done = subprocess.run(
        [java, "-XX:TieredStopAtLevel=1", "-cp", f"{home}/jars/*", *compiler, "-d", str(classes),
         str(PACKAGE / "PlannedInputFormat.java")],
        capture_output=True, text=True, errors="replace",
    )
    if done.returncode != 0:
        raise Failure(f"the Spark in {home} cannot be used: {cause_of(done.stdout + done.stderr)}")
    jar = folder / "splitmr-input.jar"
    os.rename(shutil.make_archive(str(classes), "zip", classes), jar)
    return str(jar)


def stay_on_this_machine(home: Path, folder: Path) -> None:
    """A local master listens on loopback only, and writes in no folder but ours."""
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    private = folder / "spark"  # local-cluster's executors work in $SPARK_HOME/work.
    private.mkdir()
    for entry in home.iterdir():
        if entry.name != "work":
            (private / entry.name).symlink_to(entry)
    os.environ["SPARK_HOME"] = str(private)


@contextmanager
def output_to(descriptor: int) -> Iterator[None]:
    """Where a process that is started meanwhile prints."""
    saved = {1: os.dup(1), 2: os.dup(2)}
    try:
        for number in saved:
            os.dup2(descriptor, number)
        yield
    finally:
        for number, original in saved.items():
            os.dup2(original, number)
            os.close(original)


@contextmanager
def start_spark(asked: dict[str, str], folder: Path) -> Iterator[Any]:
    """Gives a SparkContext. `folder` is for scratch files."""
    home = find_spark()
    os.environ["LC_ALL"] = "C.UTF-8"  # Java decodes file names by the locale.
    settings = {"spark.executorEnv.LC_ALL": "C.UTF-8", "spark.ui.showConsoleProgress": "false"}
    if asked["spark.master"].startswith("local"):
        stay_on_this_machine(home, folder)
        settings["spark.ui.enabled"] = "false"
    settings |= asked
    # An empty split is a map too, and a map knows its split by its number.
    settings["spark.hadoopRDD.ignoreEmptySplits"] = "false"
    jars = [compile_input_format(home, folder), asked.get("spark.jars", "")]
    settings["spark.jars"] = ",".join(filter(None, jars))

    pyspark = importlib.import_module("pyspark")
    log = folder / "spark.log"
    with log.open("w") as file:
        try:
            with output_to(2 if "spark.log.level" in asked else file.fileno()):
                spark = pyspark.SparkContext(conf=pyspark.SparkConf().setAll(settings.items()))
        except Exception as error:
            said = cause_of(f"{error}\n{log.read_text(errors='replace')}")
            raise Failure(f"Spark did not start: {said}") from None
    try:
        code = shutil.make_archive(str(folder / PACKAGE.name), "zip", PACKAGE.parent, PACKAGE.name)
        spark.addPyFile(code)
        yield spark
    finally:
        spark.stop()
