"""The rarer formats and options on Spark."""

import bz2
import os
import random
import subprocess
import time

import pytest
from conftest import BUILD, PROBE

TEXT = b"".join(b"%d,::%03d\xff\r\n" % (n % 7, n) for n in range(200))


@pytest.mark.parametrize(
    "args",
    [
        "--max-split 700 --reduces 9 --compress zstd",
        "--input-format combine --max-split 1500 --delimiter \\xff\\r",
        "--delimiter ::0 --max-split 100 -D mapred.linerecordreader.maxlength=12",
        "--input-format wholefile --encoding latin1",
        "--input-format keyvalue -D key.value.separator.in.input.line=:: --planner mapred",
        "--input-format nline -D mapreduce.input.lineinputformat.linespermap=90 --reduces 0",
        "--input-format fixed -D fixedlengthinputformat.record.length=10 --max-split 777",
    ],
)
def test_values_keep_their_order_offsets_and_paths(here, args):
    here.write("b", TEXT)
    here.write("a", TEXT[:500])
    here.write("empty.gz", b"")
    local, spark, _ = here.both(PROBE, *args.split(), "b", "empty.gz", "a")
    assert spark == local


def test_no_input_gives_empty_parts_in_place_of_the_old_output(here):
    (here.path / "in").mkdir()
    here.run("wordcount", "-", "out", input=b"old")
    here.spark("sort", "--overwrite", "--reduces=2", "in", "out")
    assert here.files("out") == {"_SUCCESS": b"", "part-r-00000": b"", "part-r-00001": b""}


def test_grep_prints_its_ranking(here):
    here.write("in", "-a -b\n-b -c -b -a\n")
    done = here.spark("grep", "-q", "--top", 2, "--max-split", 4, "in", "-", "--", "-[a-z]")
    assert (done.stdout, done.err, here.names()) == (b"3\t-b\n2\t-a\n", "", ["in"])


def test_each_step_has_the_settings_of_its_own_file(here):
    here.write("in", "b 1\na 2\n")
    xml = ("<configuration><property><name>my.tag</name>"
           "<value>${env.TAG}-%d</value></property></configuration>")
    step = ["-mapper", "sh -c 'cat; echo $my_tag'", "-reducer", "NONE", "--verbatim"]
    here.spark("streaming", "-input", "in", "-output", "out",
               "-conf", here.write("1.xml", xml % 1), *step, "--then",
               "-conf", here.write("2.xml", xml % 2), *step, env=os.environ | {"TAG": "tag"})
    assert here.parts() == [b"b 1\na 2\ntag-1\ntag-2\n"]


def test_bzip2_is_split_and_fails_if_it_is_cut_off(here):
    compressed = bz2.compress(random.Random(1).randbytes(200_000).hex("\n", 2).encode(), 1)
    here.write("in.bz2", compressed)
    local, spark, done = here.both("wordcount", "--max-split", "100k", "in.bz2")
    assert spark == local and done.json["maps"] > 1
    here.write("cut.bz2", compressed[:-8])
    assert "cut.bz2" in here.spark("wordcount", "cut.bz2", "out", status=1).err


def test_a_signal_ends_the_job_and_its_scripts_and_leaves_nothing(here):
    here.write("in", "a")
    job = ["streaming", "-input", "in", "-output", "out", "-mapper", "echo $$ >pid ; exec sleep 99"]
    pid = here.write("pid", "")
    launcher = subprocess.Popen([BUILD / "splitmr-spark", *job], cwd=here.path)
    while not pid.read_text():
        assert launcher.poll() is None
        time.sleep(0.1)
    launcher.terminate()
    assert launcher.wait(timeout=60) == 143
    assert here.names() == ["in", "pid"]
    subprocess.run(["tail", f"--pid={int(pid.read_text())}", "-f", "/dev/null"], timeout=60)
