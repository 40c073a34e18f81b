"""splitmr advise, against a plain model of a cluster."""

import heapq
import re

import pytest
from cluster_plans import MIB, SPARK, lengths, listing, mixed, pasted

MODEL = "--task-start", "2s", "--rate", "50m"


@pytest.mark.parametrize("planner", ["mapreduce", "mapred", "spark"])
@pytest.mark.parametrize("count, slots", [(1, 3), (30, 7), (400, 50)])
def test_each_plan_of_the_advice_is_what_its_options_give(here, planner, count, slots):
    files = listing(here, mixed(count))
    advice = here.json("advise", *files, "--planner", planner, "--slots", slots, *MODEL)
    for choice in advice["current"], *advice["candidates"]:
        tasks = sorted(lengths(here.json("splits", *files, *choice["options"])), reverse=True)
        ends = [0] * slots
        for length in tasks:
            heapq.heapreplace(ends, ends[0] + 2 + length / (50 * MIB))
        assert (choice["maps"], choice["waves"]) == (len(tasks), -(-len(tasks) // slots))
        assert choice["seconds"] == pytest.approx(max(ends))
    assert advice["best"] == min(advice["candidates"], key=lambda choice: choice["seconds"])
    if advice["best"] != advice["current"]:
        assert advice["best"]["seconds"] < advice["current"]["seconds"]
        options = "--planner", planner, *pasted("\n".join(advice["advice"]))
        assert here.json("splits", *files, *options)["maps"] == advice["best"]["maps"]


@pytest.mark.parametrize("present", [
    f"--planner spark -D{SPARK}maxPartitionNum=10", "--input-format combine", "--block-size 128m",
    "--planner mapred --input-format combine"])
def test_the_advice_holds_beside_the_present_settings(here, present):
    files = listing(here, [("s3a://bucket/a", 10_000 * MIB)])
    advice = here.json("advise", *files, "--slots", 100, *present.split())
    options = *present.split(), *pasted("\n".join(advice["advice"]))
    assert here.json("splits", *files, *options)["maps"] == advice["best"]["maps"] == 100
    now = advice["current"]
    assert here.json("splits", *files, *now["options"])["maps"] == now["maps"]


def test_combine_is_advised_only_where_it_keeps_the_records(here):
    files = listing(here, [(f"/d/{n}.snappy.parquet", MIB) for n in range(500)])
    assert b"combine" not in here.run("advise", *files, "--slots", 5).stdout
    here.write("in/a", "x\n")
    here.write("in/b", "y\n")
    job = "streaming", "-input", "in", "-output", "-", "-mapper", "cat"
    done = here.run(*job, "--maps", 1)
    options = re.search("together: (.*) gives 1 map", done.err)[1].split()
    assert here.run(*job, *options).stdout == done.stdout


@pytest.mark.parametrize("options",
                         ["--slots 8", "--slots 14", "--slots 99 --input-format combine"])
def test_whole_files_are_blamed_for_their_own_time(here, options):
    files = listing(here, [(f"/d/{n}.gz", 10_000 * MIB) for n in range(10)]
                    + [(f"/d/{n}", 10) for n in range(50)])
    text = here.run("advise", *files, *options.split()).stdout.decode()
    assert "These 10 gzip files take up to 13.4 min" in text and "Join" not in text


@pytest.mark.parametrize("slots", range(9, 14))
def test_a_whole_file_is_blamed_though_it_hides_the_cost_of_many_tasks(here, slots):
    files = listing(here, [(f"/d/{n}", 6500 * MIB) for n in range(12)] + [("/d/z.gz", 4096 * MIB)])
    text = here.run("advise", *files, "--slots", slots).stdout.decode()
    assert "/d/z.gz takes 5.49 min, since gzip cannot be split" in text


def test_no_size_is_far_above_the_largest_file(here):
    advice = here.json("advise", *MODEL, "--planner", "mapred", "--input-format", "keyvalue",
                       "--block-size", "1m", "--slots", 2, *["--size", "50m"] * 40)
    assert advice["best"]["maps"] == 40 and "50m" in advice["best"]["options"]


def test_small_files_are_to_be_combined(here):
    files = listing(here, [(f"/d/{n}", MIB) for n in range(5000)])
    advice = here.json("advise", *files, "--slots", 50)
    assert "combine" in advice["best"]["options"] and advice["best"]["waves"] == 1
    assert advice["current"]["waves"] == 100 and advice["stragglers"] == []


def test_gzip_stragglers_are_to_be_recompressed(here):
    files = listing(here, [(f"/d/{n}.gz", 10_000 * MIB) for n in range(10)] + [("/d/plain", MIB)])
    advice = here.json("advise", *files, "--slots", 100, *MODEL)
    assert advice["stragglers"] == [{"path": f"/d/{n}.gz", "seconds": 802} for n in range(10)]
    assert advice["best"] == advice["current"]
    text = here.run("advise", *files, "--slots", 100).stdout.decode()
    for words in "10 gzip files", "Recompress", "estimates", "taken to be 4":
        assert words in text


def test_a_petabyte_needs_no_list_of_tasks(here):
    advice = here.json("advise", "--size", "1p", "--max-split", "1k", "--slots", 1024, *MODEL)
    assert (advice["current"]["maps"], advice["current"]["waves"]) == (1 << 40, 1 << 30)
    assert advice["current"]["seconds"] == pytest.approx((1 << 30) * (2 + 1024 / (50 * MIB)))


@pytest.mark.parametrize("events, time", [
    ("--slow-node", "16 s"), ("--slow-node --speculation", "8 s"), ("--failed-task", "7.2 s"),
    ("--speculation", "4 s")])
def test_what_goes_wrong_is_played_out(here, events, time):
    text = here.run("advise", "--size", "400m", "--max-split", "100m", "--slots", 4, *MODEL,
                    *events.split()).stdout.decode()
    assert f"the present settings take about {time}." in text


@pytest.mark.parametrize("option",
                         ["--slots=0", "--rate=0", "--task-start=soon", "--task-start=nan"])
def test_a_cluster_that_cannot_be_is_refused(here, option):
    assert option.split("=")[0] in here.run("advise", "--size", "1g", option, status=2).err


def test_every_file_that_would_hold_the_job_up_is_to_be_recompressed(here):
    files = [(f"/d/{n}.log", 1000 * MIB) for n in range(50)]
    files += [("/d/a.gz", 9000 * MIB), ("/d/b.gz", 3000 * MIB), ("/d/c.gz", MIB)]
    text = here.run("advise", "--slots", 200, *listing(here, files)).stdout.decode()
    assert "These 2 gzip files" in text and "The slowest is /d/a.gz." in text


def test_a_packed_straggler_is_named_by_its_slowest_file(here):
    files = [("/d/a.log", 900 * MIB), ("/d/b.gz", 800 * MIB), *((f"/d/{n}", MIB) for n in range(9))]
    text = here.run("advise", "--slots", 20, "--input-format", "combine", "--max-split", "1g",
                    *listing(here, files)).stdout.decode()
    assert "/d/b.gz and 1 other chunk\n" in text
