"""What the tests of Parquet share."""

import json
from typing import Any

import pyarrow  # type: ignore[import]
import pyarrow.parquet  # type: ignore[import]


def write(here: Any, name: str, columns: Any, **options: object) -> Any:
    """`columns` is a table, or a dict of lists or arrays. Returns the file's path."""
    path = here.write(name, b"")
    pyarrow.parquet.write_table(pyarrow.table(columns), path, **options)
    return path


def lines(here: Any, *args: object) -> list[str]:
    """What a job prints, when `args` end with its input."""
    return str(here.run(*args, "-", "-q").stdout.decode()).splitlines()


def records(here: Any, *args: object) -> list[Any]:
    return [json.loads(line) for line in here.run("records", "--json", *args).stdout.splitlines()]
