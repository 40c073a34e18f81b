"""The %%mapreduce cell of IPython and Jupyter."""

from __future__ import annotations

import ast
import linecache
import shlex
import sys
import traceback
from typing import Any

from .api import Result, run_words
from .by_value import remember_source
from .job import MRJob
from .refusal import Error
from .step import MRStep


def register(shell: Any) -> None:
    def mapreduce(line: str, cell: str) -> Result:
        """%%mapreduce INPUT... [options] [-- THE JOB'S OWN ARGUMENTS]

        Runs the last MRJob class that the cell defines. The options are `splitmr python`'s.
        """
        words = shlex.split(line)
        end = words.index("--") if "--" in words else len(words)
        if end == 0:
            raise Error("the job has no input. Start the cell with: %%mapreduce INPUT...")
        result = run_words(define_job(cell, shell.user_ns), words[:end], words[end + 1:])
        if result._rows == []:
            print("splitmr: the job has no output. Do its mapper and its reducer both have a "
                  "`yield key, value`?", file=sys.stderr)
        return result

    shell.register_magic_function(mapreduce, "cell")


def for_notebook(tree: ast.Module) -> ast.Module:
    """A job may be pasted from a file, with mrjob's imports and the lines that run it."""
    tree.body = [node for node in tree.body
                 if not ast.unparse(node).startswith("if __name__ == '__main__':")]
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "mrjob":
            node.module = str(node.module).replace("mrjob", "splitmr", 1)
    return tree


def define_job(cell: str, variables: dict[str, Any]) -> type[MRJob]:
    """Runs the cell among the notebook's variables, so that later cells can use its class."""
    source = "\n" + cell  # The first line was %%mapreduce.
    name = f"<cell {hash(source) % 16**8:08x}>"
    remember_source(name, source.splitlines(True))
    try:
        tree = for_notebook(ast.parse(source, name))
        code = compile(tree, name, "exec", dont_inherit=True)
    except SyntaxError as error:
        error.text = linecache.getline(name, error.lineno or 0)
        raise Error("the cell is not valid Python.\n"
                    + "".join(traceback.format_exception_only(type(error), error))) from None
    variables.setdefault("MRJob", MRJob)
    variables.setdefault("MRStep", MRStep)
    exec(code, variables)

    for job in (variables[node.name] for node in tree.body[::-1] if isinstance(node, ast.ClassDef)):
        if isinstance(job, type) and issubclass(job, MRJob):
            return job
    raise Error("the cell has no class that extends splitmr.MRJob. Write: class Job(MRJob): ...")
