"""Jobs on Spark give the parts of a local run. Each run takes many seconds, so each tries much."""

import gzip
import lzma
import os
import random
import sys
import tarfile

from conftest import BUILD, CLUSTER, MANUAL, PROBE, ROOT


def awkward_input(here):
    """Files as people save them, with names that Hadoop would take for globs, lists or URIs."""
    chance = random.Random(3)
    words = [b"a", b"b,", b"b\xff", b"b\xfe", b"caf\xc3\xa9", b"\0", b"!", b"x\ty", b"", b"Zoo"]

    def text(lines, ending):
        return ending.join(b" ".join(chance.choices(words, k=3)) for _ in range(lines))

    here.write("in/z crlf [1],é:%41.txt", b"\xef\xbb\xbf" + text(300, b"\r\n"))
    here.write("in/a.txt", text(500, b"\n") + b"\n\n")
    here.write("in/.a.txt.crc", b"crc\0\0\0\2\0stale")
    here.write("in/empty", b"")
    here.write("in/cr.GZ", gzip.compress(text(50, b"\r")))
    return "--max-split", "2000", "in"


def test_word_count_reads_what_hadoop_cannot_and_ignores_hadoops_limits(here):
    args = awkward_input(here)
    here.write(b"in/caf\xe9.xz", lzma.compress("wide wörds".encode("utf-16")))
    with tarfile.open(here.path / "in/both.tgz", "w:gz") as archive:
        for name in "one", "two":
            archive.add(here.write(name, f"{name} member"), name)
    local, spark, _ = here.both(
        "wordcount", "--reduces=4", "--stop-words", here.write("stop", "Zoo"), *args,
        master=CLUSTER, settings=["spark.hadoop.mapreduce.input.linerecordreader.line.maxlength=2"],
    )
    assert spark == local and len(spark) == 5
    assert all(word in b"".join(spark.values()) for word in (b"b\xff\t", b"member\t2", b"wide\t1"))


def test_a_stable_sort_that_spills_is_one_order_in_even_parts(here):
    chance = random.Random(4)
    here.write("in", "".join(f"{n:080} {chance.randrange(5000)}\n" for n in range(900_000)))
    local, spark, done = here.both(
        "sort", "-s", "-k2,2nr", "--reduces=3", "--max-split=40m", "in", master=CLUSTER,
        settings=["spark.executor.memoryOverhead=290m"],  # It leaves a task 34 MiB.
    )
    assert sorted(spark) == sorted(local)
    assert b"".join(here.parts("spark")) == b"".join(here.parts("local"))
    assert all(270_000 < part.count(b"\n") < 330_000 for part in here.parts("spark"))
    assert done.json["counters"]["SPILLED_RECORDS"] > 900_000


def test_a_cpp_job_has_the_drivers_settings_and_its_values_in_order(here):
    chance = random.Random(5)
    lines = [f"{chance.choice(['Oslo', 'Łódź'])} {chance.uniform(-30, 30):.1f}" for _ in range(400)]
    here.write("in", "\n".join([*lines, "Lima warm"]))
    xml = ("<configuration><property><name>mapred.reduce.tasks</name>"
           "<value>3</value></property></configuration>")
    job = BUILD / "examples" / "secondary_sort"
    here.run("-conf", here.write("job.xml", xml), "--maps", 3, "in", "local", program=job)
    here.spark(job, "-conf", "/dev/stdin", "--maps", 3, "in", "spark", input=xml.encode())
    assert here.files("spark") == here.files("local")
    assert len(here.parts("spark")) == 3 and b"" in here.parts("spark")


def test_a_streaming_job_has_its_files_and_knows_its_attempt(here):
    here.write("scripts/map.sh", """#!/bin/sh
        echo "reporter:counter:Shell,Maps,1" >&2
        echo "$(cat tag)\t$mapreduce_map_input_file $mapreduce_task_partition/$mapreduce_job_maps"
        tr ' ' '\\n'
    """)
    here.write("scripts/reduce.sh", """#!/bin/sh
        side=${mapreduce_task_output_dir#file:}/side
        mkdir "$side" && echo "$mapreduce_task_partition" >"$side/$mapreduce_task_partition"
        case $PWD,$mapreduce_task_attempt_id in */spark-disk/*_r_000001_0) echo torn; exit 3; esac
        echo "$mapreduce_task_attempt_id" >&2
        echo unwanted >litter
        LC_ALL=C uniq -c
    """)
    here.write("scripts/tag.txt", "shipped")
    disk = here.write("spark-disk/.keep", "").parent
    *options, folder = awkward_input(here)
    local, spark, done = here.both(
        "streaming", *options, "-input", folder, "--reduces", 2, "-lazyOutput",
        "-files", "scripts/map.sh,scripts/tag.txt#tag", "-file", "scripts/reduce.sh",
        "-mapper", "map.sh", "-reducer", "scripts/reduce.sh",
        master=CLUSTER, env=os.environ | {"SPARK_LOCAL_DIRS": str(disk)},
    )
    assert spark == local
    assert spark["side/1"] == b"1\n" and b"shipped" in spark["part-00000"] + spark["part-00001"]
    assert "_r_000000_0\n" in done.err and "_r_000001_1\n" in done.err
    assert done.json["failed_attempts"] == 1 and done.err.count("left litter") == 1


def test_a_python_job_of_two_steps_takes_its_modules_and_files_along(here):
    here.write("code/stop.txt", "a")
    library = here.write("library/tools.py", "def clean(word):\n    return word.lower()\n")
    (here.path / "code/helper.py").symlink_to(library)
    here.write("code/job.py", """
import sys
import helper
from mrjob.job import MRJob
from mrjob.step import MRStep

class Commonest(MRJob):
    FILES = ["stop.txt"]

    def steps(self):
        return [MRStep(mapper_init=self.load, mapper=self.words, combiner=self.add,
                       reducer=self.enter), MRStep(reducer=self.rank)]

    def load(self):
        self.stop = open("stop.txt").read().split()
        print("from", helper.__file__, "under", sys.executable, file=sys.stderr)

    def words(self, _, line):
        yield from ((helper.clean(word), 1) for word in line.split() if word not in self.stop)

    def add(self, word, counts):
        yield word, sum(counts)

    def enter(self, word, counts):
        yield None, (sum(counts), word)

    def rank(self, _, pairs):
        yield from sorted(pairs)[-3:]

Commonest.run()
""")
    (here.path / "theirs").mkdir()
    python = here.path / "theirs/python3"
    python.symlink_to(os.path.realpath(sys.executable))
    local, spark, done = here.both(
        "python", "code/job.py", "--reduces=2", "--fail=map:1", *awkward_input(here),
        master=CLUSTER, settings=[f"spark.executorEnv.SPLITMR_PYTHON={python}"],
    )
    assert spark == local and b"".join(here.parts("spark")).count(b"\n") == 3
    assert len(done.json["steps"]) == 2 and done.json["failed_attempts"] == 1
    assert f"under {python}\n" in done.err and f"from {here.path}/code" not in done.err


def test_a_map_only_job_sees_the_same_offsets_and_paths(here):
    *_, folder = awkward_input(here)
    planner = ["--planner=spark", "--conf", "spark.sql.files.maxPartitionBytes=1000"]
    local, spark, _ = here.both(PROBE, "--reduces=0", *planner, folder)
    assert spark == local
    assert "part-m-00007" in spark


def test_a_failing_task_fails_the_job_with_its_words_and_leaves_nothing(here):
    here.write("in", "a\nfail\n")
    failed = here.spark(PROBE, "--reduces=0", "--max-split=1", "in", "new/out", status=1)
    assert "the probe was told to fail" in failed.err and "Exception" not in failed.err
    assert here.names() == ["in"]


def test_a_field_that_no_task_has_found_fails_the_job(here):
    here.write("a.jsonl", '{"city": "Oslo"}\n')
    here.write("b.jsonl", '{"town": "Rome"}\n')
    failed = here.spark("count", "--by", "city,town,cty", "*.jsonl", "out", status=2)
    assert "has the field cty" in failed.err and here.names() == ["a.jsonl", "b.jsonl"]


def test_the_manuals_commands_print_what_it_shows(here):
    (here.path / "data").symlink_to(ROOT / "examples/data")
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    MANUAL["check"](ROOT / "docs/scaling-out.md", here.path, environment)


def test_tables_of_every_dialect_and_their_notices_are_those_of_a_local_run(here):
    rows = "".join(f'{n % 3},"a \\"{n}\\"\n, b",{n}\n' for n in range(60))
    here.write("in/a.csv", f"k,t,n\nk,t,n\n{rows}k,t,n\ncut,off\n")
    here.write("in/b.jsonl", 'title\n{"K":"0","n":NaN}\nnot json\n{"n":1}\n')
    local, spark, done = here.both(
        "count", "--by=k", "--sum=n", "--skip-lines=1", "--quotes=backslash", "--bad-rows=skip",
        "--max-split=9", "in")
    assert spark == local
    assert here.parts("spark") == [b"\t1\t1\n0\t21\t570\n1\t20\t590\n2\t20\t610\n"]
    assert "skipped 2 bad rows" in done.err and "k is lacking in 1 record" in done.err
