"""From a job's file to an instance of its class."""

from __future__ import annotations

import os
import sys
from types import CodeType

from .job import Found, MRJob
from .refusal import Refusal
from .util import cmd_line


class JobFile:
    def __init__(self, path: str, class_name: str) -> None:
        self.path, self.class_name = path, class_name
        self.folder = os.path.dirname(os.path.realpath(path))
        with open(path, "rb") as file:
            self.source = file.read()
        self.code: CodeType | None = None
        try:
            self.code = self.compile()
        except Exception:
            pass  # load() raises it again, in a task, which can report it.
        sys.path.insert(0, self.folder)

    def compile(self) -> CodeType:
        code: CodeType = compile(self.source, self.path, "exec", dont_inherit=True)
        return code

    def own_modules(self) -> list[str]:
        """The files and packages beside the job that it has imported, which a cluster needs too."""
        paths = [path for name, module in list(sys.modules.items()) if "." not in name
                 for path in getattr(module, "__path__", [getattr(module, "__file__", "")]) or ()]
        return [path for path in paths if path and os.path.dirname(path) == self.folder]

    def load(self) -> MRJob:
        """Runs the file afresh, as far as the line that runs its job."""
        stem = os.path.splitext(os.path.basename(self.path))[0]
        name = stem if self.class_name else "__main__"
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = self.path
        try:
            exec(self.code or self.compile(), vars(module))
        except Found as found:
            if found.job and not self.class_name:
                return found.job

        jobs = {job for job in vars(module).values()
                if isinstance(job, type) and issubclass(job, MRJob) and job.__module__ == name}
        chosen = [job for job in jobs if self.class_name in ("", job.__name__)]
        if len(chosen) == 1:
            return chosen[0](sys.argv[1:])
        if jobs:
            names = ", ".join(sorted(job.__name__ for job in jobs))
            raise Refusal(f"{stem}.py has the jobs {names}. Name one with --class.")
        raise Refusal(f"{os.path.basename(self.path)} has no class that extends MRJob. Write: "
                      "class Job(MRJob). If it only starts jobs, with make_runner(), run it as: "
                      f"PYTHONPATH=$(splitmr python --path) python3 "
                      f"{cmd_line([self.path])}")
