"""The wheel of scripts/release, installed by pip in a new virtual environment.

`.ci/run tarball` runs these. SPLITMR_WHEEL_PYTHON names another Python to try the wheel on.
"""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from conftest import BUILD, COUNTS, ROOT, TEXT, VERSION, follow, manual, run

WHEEL = BUILD / f"splitmr-{VERSION}-py3-none-manylinux_2_28_x86_64.whl"
JOB = """
import sys
from {}.job import MRJob

class Where(MRJob):
    def mapper(self, _, line):
        pass

    def mapper_final(self):
        yield sys.prefix, 1

if __name__ == "__main__":
    Where.run()
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """It is made by the manual's commands, in a path that has a space."""
    folder = tmp_path_factory.mktemp("any place")
    (folder / WHEEL.name).symlink_to(WHEEL)
    python = Path(os.environ.get("SPLITMR_WHEEL_PYTHON", sys.executable))
    variables = {"PATH": f"{python.parent}:/usr/bin:/bin", "HOME": str(folder)}
    manual.check(ROOT / "docs/install.md", folder, variables, "## Install with pip")
    return folder / "course"


@pytest.fixture
def splitmr(environment, monkeypatch):
    """The command of an environment that is not active."""
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    Path("text").write_text(TEXT)
    return environment / "bin/splitmr"


@pytest.fixture
def python(splitmr):
    return splitmr.with_name("python")


def test_it_is_under_100_mb():
    assert WHEEL.stat().st_size < 100_000_000


def test_the_command_reads_parquet(splitmr):
    pyarrow.parquet.write_table(pyarrow.table({"line": TEXT.splitlines()}), "lines.parquet")
    assert run(splitmr, "wordcount", "--field", "line", "lines.parquet") == COUNTS


@pytest.mark.parametrize("package", ["splitmr", "mrjob"])
def test_a_job_runs_under_the_environments_python(splitmr, environment, package):
    Path("job.py").write_text(JOB.format(package))
    assert run(splitmr, "python", "job.py", "text") == f'"{environment}"\t1\n'


def test_a_job_runs_itself_with_no_pythonpath(python, environment):
    Path("job.py").write_text(JOB.format("splitmr"))
    assert run(python, "job.py", "text") == f'"{environment}"\t1\n'


def test_a_class_that_is_in_no_file_runs_from_python(python, environment):
    code = JOB.format("splitmr").replace("Where.run()", "print(splitmr.run(Where, 'text').rows)")
    assert run(python, "-c", "import splitmr" + code) == f"[('{environment}', 1)]\n"


def test_an_input_among_a_jobs_own_arguments_is_still_refused(splitmr):
    Path("job.py").write_text(JOB.format("splitmr"))
    done = subprocess.run([splitmr, "python", "job.py", "text", "--", "more"], capture_output=True)
    assert done.returncode == 2 and b"Inputs go before the --" in done.stderr


def test_the_package_is_typed_and_brings_no_mrjob(python):
    package = Path(run(python, "-c", "import splitmr; print(splitmr.__path__[0])").strip())
    assert (package / "py.typed").exists()
    absent = "import splitmr, importlib.util; print(importlib.util.find_spec('mrjob'))"
    assert run(python, "-c", absent) == "None\n"


def test_a_streaming_command_does_not_inherit_pythons_locale(splitmr):
    words = ["streaming", "-input", "text", "-output", "-", "-mapper", "env"]
    assert "LC_CTYPE" not in run(splitmr, *words, env={"PATH": "/usr/bin:/bin"})


def test_the_python_starter_runs(splitmr, monkeypatch):
    monkeypatch.setenv("PATH", f"{splitmr.parent}:/usr/bin:/bin")
    advice = run("splitmr", "new", "--python", "my job")
    assert "  splitmr python job.py" in advice and '"word"\t2' in follow(advice).splitlines()
