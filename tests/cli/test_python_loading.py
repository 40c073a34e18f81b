"""Starting a Python job: its interpreter, class, arguments and files, and what is refused."""

import os
import shutil

import pytest
from conftest import BUILD
from python_jobs import WORD_COUNT, library_on_path, pairs, pairs_of, run_job, write_job


@pytest.fixture(autouse=True)
def small_input(here):
    here.write("in", "b a\nc b\n")


def test_the_python_on_path_runs_the_job_and_a_missing_one_is_named(here):
    here.run("-m", "venv", "--without-pip", "venv", program=shutil.which("python3"))
    write_job(here, "def mapper(self, _, line): yield os.path.basename(sys.prefix), 1")
    assert pairs(here, env={**os.environ, "PATH": f"{here.path}/venv/bin"})[0] == ("venv", 1)
    assert "python3" in run_job(here, env={**os.environ, "PATH": "/nowhere"}, status=2).err


def test_a_python3_in_the_current_folder_does_not_run(here):
    here.write("python3", "#!/bin/sh\ntouch ran\n", 0o755)
    write_job(here, WORD_COUNT)
    assert pairs(here) == [("a", 1), ("b", 2), ("c", 1)] and "ran" not in here.names()


def test_the_class_is_the_one_that_the_file_runs_or_its_only_one_or_named(here):
    here.write("job.py", "from splitmr import MRJob\n"
               "class A(MRJob):\n    def mapper_final(self): yield 'a', 1\n")
    assert pairs(here)[-1] == ("a", 1)
    with (here.path / "job.py").open("a") as file:
        file.write("class B(MRJob):\n    def mapper_init(self): yield 'b', 1\n"
                   "    def mapper(self, _, line): pass\n")
    assert "A, B. Name one with --class" in run_job(here, status=2).err
    assert pairs(here, "--class", "B") == [("b", 1)]


def test_a_file_may_change_where_its_imports_are_found(here):
    here.write("lib/statistics.py", "WHOSE = 'mine'")
    write_job(here, "def mapper(self, _, line): yield statistics.WHOSE, 1",
              "sys.path.insert(0, 'lib')\nimport statistics")
    assert pairs(here)[0] == ("mine", 1)


def test_the_jobs_own_arguments_and_files(here):
    here.write("code/stop.txt", "a")
    here.write("code/lib/more.py", "WORD = 'c'")
    here.write("x/data", "one")
    here.write("y/data", "two")
    write_job(here, """
        FILES = ["stop.txt"]
        DIRS = ["lib#library"]
        def configure_args(self):
            super().configure_args()
            self.add_passthru_arg("-n", type=int, default=1, help="how many")
            self.add_file_arg("--table", action="append")
        def mapper_init(self):
            from library import more
            texts = [open(name).read() for name in ["stop.txt", *self.options.table]]
            yield self.options.n, [more.WORD, self.options.table[0], *texts]
        def mapper(self, _, line): pass
        """, name="code/job.py")
    job = ("python", "code/job.py", "in", "-", "--")
    done = here.run(*job, "-n", 3, "--table", "x/data", "--table=y/data")
    assert pairs_of(done.stdout) == [(3, ["c", "data", "a", "one", "two"])]
    assert "invalid int value" in here.run(*job, "-n", "x", status=2).err
    assert "no argument 'extra'" in here.run(*job, "extra", status=2).err
    assert "cannot ship nothing" in here.run(*job, "--table", "nothing", status=2).err
    assert b"how many" in here.run("python", "code/job.py", "--", "--help").stdout


def test_a_job_runs_on_a_list_or_from_a_driver_or_by_itself(here):
    write_job(here, WORD_COUNT + "def mapper_final(self): self.increment_counter('g.', 'm.')")
    here.write("driver.py", """import io
from job import Job
print(Job.run_on(["b a", b"b\\n"]))
job = Job(["-"]).sandbox(io.BytesIO(b"b a c b"))
with job.make_runner() as runner:
    runner.run()
    print(list(job.parse_output(runner.cat_output())), runner.counters())
""")
    library = library_on_path(BUILD)
    assert here.run("driver.py", program="python3", env=library).stdout.decode() == (
        "[('a', 1), ('b', 2)]\n[('a', 1), ('b', 2), ('c', 1)] [{'g.': {'m.': 1}}]\n")
    done = here.run("job.py", "-q", program="python3", env=library, input=b"a a")
    assert (done.stdout, done.err) == (b'"a"\t2\n', "")
    assert here.run("python", "--path").stdout.decode() == f"{(BUILD / 'python').resolve()}\n"


@pytest.mark.parametrize("body, own, name", [
    ("def steps(self): return [step.SparkStep(print)]", (), "SparkStep"),
    ("def steps(self): return [step.JarStep(jar='a.jar')]", (), "JarStep"),
    ("def spark(self, a, b): pass", (), "spark()"),
    ("LIBJARS = ['a.jar']", (), "LIBJARS"),
    ("HADOOP_OUTPUT_FORMAT = 'my.Format'" + WORD_COUNT, (), "my.Format"),
    ("import mrjob.emr", (), "mrjob.emr"),
    (WORD_COUNT, ("-r", "emr"), "emr"),
    ("def mapper(self, _, line): self.stdout.write(b'a')", (), "self.stdout"),
    ("def maper(self, _, line): pass", (), "no mapper"),
    (WORD_COUNT, ("--cmdenv", "X"), "NAME=VALUE"),
    *[(f"{WORD_COUNT}def {name}(self, *args): pass", (), f"overrides {name}()") for name in (
        "pick_protocols", "map_pairs", "combine_pairs", "reduce_pairs", "run_mapper", "run_job",
        "execute")],
])
def test_what_cannot_run_here_is_refused_by_name(here, body, own, name):
    write_job(here, body, "from mrjob import step")
    err = run_job(here, own=own, status=2).err
    assert name in err and "Traceback" not in err


def test_the_helpers_that_jobs_import_from_mrjob_do_as_its_own(here):
    here.write("job.py", """
import logging, sys
from mrjob.compat import get_jobconf_value
from mrjob.conf import combine_dicts
from mrjob.job import MRJob
from mrjob.py2 import to_unicode
from mrjob.util import bash_wrap, file_ext, log_to_null, log_to_stream

class Job(MRJob):
    def mapper(self, _, line):
        pass

    def mapper_final(self):
        log_to_null("quiet")
        log_to_stream("loud", sys.stderr)
        logging.getLogger("quiet").warning("unseen")
        logging.getLogger("loud").info("shown")
        yield file_ext(".a.tar.gz"), bash_wrap("echo $A")
        yield get_jobconf_value("my.key"), combine_dicts({"a": 1}, None, {"a": to_unicode(b"b")})
""")
    done = run_job(here, "-D", "my.key=mine")
    assert pairs_of(done.stdout) == [(".tar.gz", "bash -c 'echo $A'"), ("mine", {"a": "b"})]
    assert "shown" in done.err and "unseen" not in done.err
