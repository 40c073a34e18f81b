"""A job that is started as mrjob starts it: by `python3 job.py`, or by make_runner()."""

import gzip
import os
import shlex

import pytest
from conftest import BUILD, SPLITMR
from python_jobs import WORD_COUNT, library_on_path, pairs_of, run_job, write_job

COUNTS = b'"a"\t1\n"b"\t2\n"c"\t1\n'
DRIVER = """import sys
from job import Job
with Job(sys.argv[1:]).make_runner() as runner:
    runner.run()
    sys.stdout.buffer.writelines(runner.cat_output())
"""


@pytest.fixture(autouse=True)
def small_job(here):
    here.write("in", "b a\nc b\n")
    here.write("driver.py", DRIVER)
    write_job(here, WORD_COUNT)


def python3(here, script, *args, **options):
    return here.run("-B", script, "-q", *args, program="python3", env=library_on_path(BUILD),
                    **options)


@pytest.mark.parametrize("script", ["job.py", "driver.py"])
def test_cmdenv_is_set_before_a_tasks_python_starts(here, script):
    here.write("lib/extra.py", "NAME = 'found'")
    write_job(here, """
        def mapper(self, _, line): pass
        def mapper_final(self):
            import extra
            yield AT_THE_TOP, [time.localtime(0).tm_hour, extra.NAME, os.environ["PATH"]]
        """, "AT_THE_TOP = os.environ.get('MINE')")
    variables = ["TZ=PST8", "MINE=a=b", f"PYTHONPATH={here.path}/lib", "PATH=/first"]
    done = python3(here, script, "in", *(f"--cmdenv={variable}" for variable in variables))
    [(mine, [hour, name, path])] = pairs_of(done.stdout)
    assert (mine, hour, name) == ("a=b", 16, "found")
    assert path.startswith("/first:") and path.endswith(os.environ["PATH"])


def test_cmdenv_reaches_a_jobs_commands(here):
    write_job(here, "def mapper_cmd(self): return 'printenv MINE'")
    assert python3(here, "job.py", "in", "--cmdenv", "MINE=x").stdout == b"x\n"


@pytest.mark.parametrize("codec", ["Gzip", "BZip2", "ZStandard", "Default"])
def test_compressed_output_is_printed_as_text(here, codec):
    write_job(here, WORD_COUNT + f"""
JOBCONF = {{"mapreduce.output.fileoutputformat.compress": True,
           "mapreduce.output.fileoutputformat.compress.codec":
           "org.apache.hadoop.io.compress.{codec}Codec"}}
""")
    for words in ["job.py"], ["driver.py"], ["job.py", "-o", "out", "--cat-output"]:
        done = python3(here, *words, "in")
        assert (done.stdout, done.err) == (COUNTS, "")
    assert here.parts() != [COUNTS]


@pytest.mark.parametrize("compress", ["true", "false"])
def test_cat_output_gives_every_byte_that_the_job_wrote(here, compress):
    lines = [b"PK\3\4\r", b"", b"\0\xff\rb\t", b"\ta\t\tb"]
    write_job(here, f"""
        OUTPUT_PROTOCOL = protocol.BytesValueProtocol
        def mapper(self, _, line): pass
        def mapper_final(self): return [(None, line) for line in {lines!r}]
        """)
    done = python3(here, "driver.py", "in", f"-Dmapred.output.compress={compress}")
    assert done.stdout == b"\n".join(lines) + b"\n"


def test_the_output_is_printed_unless_it_has_a_folder_or_is_not_wanted(here):
    assert python3(here, "job.py", "in", "--no-cat-output").stdout == b""
    assert python3(here, "job.py", "in", "-o", "out").stdout == b""
    assert here.parts() == [COUNTS]


@pytest.mark.parametrize("script", ["job.py", "driver.py"])
def test_sub_folders_are_read_and_an_empty_folder_takes_the_output(here, script):
    here.write("tree/one", "b a\n")
    here.write("tree/deep/er/two", "c b\n")
    (here.path / "out").mkdir()
    python3(here, script, "tree", "-o", "out")
    assert here.parts() == [COUNTS]
    done = python3(here, script, "tree/one", "-o", "out", status=None)
    assert done.returncode != 0 and "name a new or an empty folder" in done.err
    assert here.parts() == [COUNTS]


@pytest.mark.parametrize("name", ["run_job", "execute"])
def test_a_jobs_own_way_to_run_is_obeyed_under_python3(here, name):
    write_job(here, WORD_COUNT + f"""
def {name}(self):
    print("before")
    super().{name}()
    print("after")
""")
    advice = run_job(here, status=2).err.split("Run it as: ")[1].replace("INPUT...", "-q in")
    env = {**os.environ, "PATH": f"{SPLITMR.parent}:{os.environ['PATH']}"}
    done = here.run("-c", advice, program="bash", env=env)
    assert (done.stdout, done.err) == (b"before\n" + COUNTS + b"after\n", "")


def test_a_failure_says_where_the_options_that_it_names_can_be_given(here):
    here.write("in", gzip.compress(b"a\n")[:3] + b"\xff b\n")
    write_job(here, "def mapper(self, _, line): yield line[-1], 1")
    advice = python3(here, "job.py", "in", status=1).err.split("start it with: splitmr ")[1]
    words = shlex.split(advice.replace("INPUT... OUTPUT", "--binary in -"))
    assert here.run(*words).stdout == b'"b"\t1\n'
