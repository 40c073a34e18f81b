"""Fixtures for running a job both on Spark and on this machine."""

import json
import runpy
from pathlib import Path

import pytest

CLI = runpy.run_path(str(Path(__file__).resolve().parents[1] / "cli" / "conftest.py"))
BUILD = CLI["BUILD"].resolve()
PROBE = BUILD / "tests" / "probe_job"
CLUSTER = "local-cluster[2,1,1024]"


class SparkFolder(CLI["Folder"]):
    def spark(self, *args, master="local[2]", **options):
        return self.run("--master", master, *args, program=BUILD / "splitmr-spark", **options)

    def files(self, name):
        return {file.name: file.read_bytes() for file in (self.path / name).iterdir()}

    def both(self, job, *args, master="local[2]"):
        """Runs a job to `local` and to `spark`. Returns the files of each, and Spark's JSON."""
        output = ["-output"] if job == "streaming" else []
        command = {"program": job} if isinstance(job, Path) else {"program": BUILD / "splitmr"}
        words = args if isinstance(job, Path) else (job, *args)
        local = self.json(*words, *output, "local", **command)
        before = self.names()
        done = self.spark(job, "--json", *args, *output, "spark", master=master)
        assert self.names() == sorted([*before, "spark"])

        spark = json.loads(done.stdout)
        assert (spark["maps"], spark["reduces"]) == (local["maps"], local["reduces"])
        for name, value in local["counters"].items():
            if name.startswith("MAP_") or "." in name or name == "REDUCE_OUTPUT_RECORDS":
                assert spark["counters"][name] == value, name
        return self.files("local"), self.files("spark"), spark


@pytest.fixture
def here(tmp_path):
    return SparkFolder(tmp_path)
