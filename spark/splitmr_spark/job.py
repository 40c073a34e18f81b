"""The job on Spark: Hadoop reads, the program maps, Spark shuffles, and the program reduces."""

import os
from base64 import b64encode
from typing import Any

from .bundle import TaskCommand
from .failure import Failure, cause_of
from .plan import Json, Plan
from .shuffle import shuffle
from .task import Report, ReportsByTask, Tasks


def describe(chunk: Json) -> str:
    path = b64encode(chunk["absolute_path"].encode()).decode()
    return f"{path},{chunk['start']},{chunk['length']}"


def read(spark: Any, plan: Plan) -> Any:
    """An RDD with a partition for each split. PlannedInputFormat.java is the other half."""
    settings = {
        "splitmr.splits": "".join(",".join(map(describe, s["chunks"])) + ";" for s in plan.splits),
        "splitmr.delimiter": b64encode(plan.delimiter).decode(),
        "splitmr.record.length": str(plan.record_length),
    }
    types = ("org.apache.hadoop.io.NullWritable", "org.apache.hadoop.io.BytesWritable")
    return spark.newAPIHadoopRDD("PlannedInputFormat", *types, conf=settings, batchSize=1)


def run_job(
    spark: Any, plan: Plan, command: TaskCommand, variables: dict[str, str], staging: str
) -> tuple[list[str], dict[str, Report]]:
    """Returns the file that holds each part, in order, and each task's report."""
    reports = spark.accumulator({}, ReportsByTask())
    tasks = Tasks(command, os.getcwd(), variables, staging, spark.broadcast(plan.splits), reports)
    try:
        records = read(spark, plan)
        if records.getNumPartitions() != len(plan.splits):
            raise RuntimeError("Spark has left out some of the plan's splits.")
        if plan.reduces == 0:  # The plan then has its splits in the order of their parts.
            parts = records.mapPartitionsWithIndex(tasks.map_alone)
        else:
            lines = records.mapPartitionsWithIndex(tasks.map)
            sorted_lines = shuffle(lines, plan.reduces, plan.is_by_range)
            parts = sorted_lines.mapPartitionsWithIndex(tasks.reduce)
        return parts.collect(), reports.value
    except Exception as error:
        raise Failure(cause_of(str(error))) from None
