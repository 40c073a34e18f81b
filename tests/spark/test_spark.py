"""Jobs on Spark give the parts of a local run. Each run takes many seconds, so each tries much."""

import gzip
import random

from conftest import BUILD, CLUSTER, PROBE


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


def test_word_count_on_a_cluster(here):
    local, spark, _ = here.both("wordcount", "--reduces=4", *awkward_input(here), master=CLUSTER)
    assert spark == local
    assert len(spark) == 5 and b"b\xff\t" in b"".join(spark.values())


def test_sort_on_a_cluster_is_one_order_in_even_parts(here):
    local, spark, _ = here.both("sort", "--reduces=3", *awkward_input(here), master=CLUSTER)
    assert sorted(spark) == sorted(local)
    assert b"".join(here.parts("spark")) == b"".join(here.parts("local"))
    assert all(250 < part.count(b"\n") < 320 for part in here.parts("spark"))


def test_the_secondary_sort_on_a_cluster(here):
    chance = random.Random(5)
    lines = [f"{chance.choice(['Oslo', 'Łódź'])} {chance.uniform(-30, 30):.1f}" for _ in range(400)]
    here.write("in", "\n".join([*lines, "Lima warm"]))
    here.write("job.xml", "<configuration><property><name>mapred.reduce.tasks</name>"
               "<value>3</value></property></configuration>")
    job = BUILD / "examples" / "secondary_sort"
    local, spark, _ = here.both(job, "-conf", "job.xml", "--maps", 3, "in", master=CLUSTER)
    assert spark == local
    assert len(spark) == 4 and b"" in here.parts("spark")


def test_a_streaming_job_on_a_cluster_with_a_task_that_spark_must_retry(here):
    here.write("scripts/map.sh", """#!/bin/sh
        echo "reporter:counter:Shell,Maps,1" >&2
        echo "$(cat tag)\t$mapreduce_map_input_file $mapreduce_task_partition/$mapreduce_job_maps"
        tr ' ' '\\n'
    """)
    here.write("scripts/reduce.sh", """#!/bin/sh
        if [ -n "$SPARK_EXECUTOR_DIRS" ] && mkdir "$FAILED" 2>/dev/null; then echo torn; exit 3; fi
        LC_ALL=C uniq -c
    """)
    here.write("scripts/tag.txt", "shipped")
    failed = here.path / "scripts" / "failed"
    *options, folder = awkward_input(here)
    local, spark, _ = here.both(
        "streaming", *options, "-input", folder, "--reduces", 2, "-cmdenv", f"FAILED={failed}",
        "-files", "scripts/map.sh,scripts/tag.txt#tag", "-file", "scripts/reduce.sh",
        "-mapper", "map.sh", "-reducer", "reduce.sh", master=CLUSTER,
    )
    assert spark == local
    assert failed.exists() and b"shipped" in b"".join(spark.values())


def test_a_map_only_job_sees_the_same_offsets_and_paths(here):
    local, spark, _ = here.both(PROBE, "--reduces=0", *awkward_input(here))
    assert spark == local
    assert "part-m-00005" in spark


def test_a_failing_task_fails_the_job_with_its_words_and_leaves_nothing(here):
    here.write("in", "a\nfail\n")
    failed = here.spark(PROBE, "--reduces=0", "--max-split=1", "in", "new/out", status=1)
    assert "the probe was told to fail" in failed.err and "Traceback" not in failed.err
    assert here.names() == ["in"]
