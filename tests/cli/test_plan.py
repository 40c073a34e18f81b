"""`splitmr splits`: explaining a plan, planning without the data, and --maps."""

import bz2
import gzip
import re
import shlex

import pytest
from cluster_plans import MIB, entry
from conftest import ROOT

MIN = "mapreduce.input.fileinputformat.split.minsize"
MAX = "mapreduce.input.fileinputformat.split.maxsize"
PUZZLE = "--min-split 301349250 --max-split 10000 --size 311349250"


def explain(here, options, **more):
    return here.run("splits", *shlex.split(options), **more).stdout.decode()


def test_the_one_map_puzzle_explains_itself(here):
    text = explain(here, PUZZLE)
    assert "max(min 301,349,250, min(max 10,000, block 134,217,728)) = 301,349,250" in text
    assert "the minimum wins; the maximum has no effect\n" in text
    assert "311,349,250 bytes = 1.033 splits, within the 1.1 slop: 1 map" in text
    assert "=++]  + is 10,000,000 bytes of slop" in text


@pytest.mark.parametrize("options, words", [
    ("", "the block size wins\n"),
    ("--min-split 5 --max-split 1g", "size wins; the minimum and the maximum have no effect"),
    ("--max-split 20 --min-split 5", "the maximum wins; the minimum has no effect"),
    ("--max-split 20 --min-split 50", "the maximum has no effect but to rule out the block size"),
    ("--max-split 20 --min-split 20", "the minimum and the maximum agree\n"),
    ("--max-split=-5", "never smaller than 1 byte"),
    ("-D mapred.map.tasks=9", "mapreduce.job.maps has no effect"),
    ("--planner mapred --max-split 20", "the goal wins; the maximum has no effect"),
    ("--planner mapred", "goal = 110 bytes / mapreduce.job.maps 2 = 55"),
    ("--no-split --max-split 20", "the maximum has no effect"),
    ("--input-format combine --max-split 20 --min-split 50", "counts; the minimum has no effect"),
    ("--input-format combine", "all files share one split"),
    ("--max-split 100", "1.100 splits, within the 1.1 slop: 1 map"),
    ("--max-split 99", "1.111 splits, past the 1.1 slop: 2 maps"),
    ("--max-split 54", "the last within the 1.1 slop: 2 maps"),
    ("--max-split 55", "[" + "=" * 30 + "|" + "=" * 29 + "]"),
])
def test_the_plan_says_what_decided(here, options, words):
    assert words in explain(here, "--size 110 " + options)


def test_the_plan_says_what_was_skipped_and_what_cannot_be_split(here):
    for name in ["a", "_b", ".c", "d.tmp"]:
        here.write("in/" + name, "x\n")
    here.write("in/e.gz", gzip.compress(b"x\n"))
    here.write("in/f", "x\n".encode("utf-16"))
    text = explain(here, "in - --exclude *.tmp --max-split 1")
    assert "skipped 2 files (hidden: the name starts with _ or .): in/.c, in/_b" in text
    assert "skipped 1 file (matches --exclude): in/d.tmp" in text
    for cause in ["gzip", "UTF-16LE text", "a pipe"]:
        assert f"{cause} cannot be split: 1 map" in text


def test_a_hundred_million_splits_fit_on_a_screen(here):
    options = ["--size", 10**12, "--max-split", 10000]
    text = here.run("splits", *options).stdout.decode()
    assert "100,000,000 maps" in text and len(text.splitlines()) < 25
    plan = here.json("splits", "--summary", *options)
    assert plan["maps"] == 10**8 and "splits" not in plan
    refused = here.run("splits", "--json", *options, status=2)
    assert "--summary" in refused.err and refused.stdout == b""


@pytest.mark.parametrize("options", ["", "--input-format combine"])
def test_many_files_fit_on_a_screen(here, options):
    here.write("ls", "".join(entry(f"/d/{i}{'.gz' * (i % 2)}", i + 1) for i in range(10000)))
    text = explain(here, "--listing ls " + options)
    assert re.search("5,000 files .* gzip cannot be split", text)
    assert len(text.splitlines()) < 50


def test_a_file_just_past_the_slop_is_not_rounded_onto_it(here):
    text = explain(here, "--size 110001 --max-split 100000")
    assert "1.10001 splits, past the 1.1 slop: 2 maps" in text


@pytest.mark.parametrize("options", [
    "", "a --size 1", "a --listing a", "--size 1 --listing a", "--size=-1", "--size 7e --size 7e",
    "--size 1 --input-format nline", "--size 1 --include x", "a --maps 0", "a --maps two",
    "a --maps 2 --no-split", "a --maps 2 --min-split 1", "a --max-split 1 --maps 2",
    f"a --maps 2 -D {MIN}=1", "a --maps 2 -D mapred.max.split.size=1",
    "a --maps 2 --planner mapred -D mapred.map.tasks=3",
    "a --maps 2 --input-format nline -D mapred.line.input.format.linespermap=3",
])
def test_contradictions_are_refused(here, options):
    here.write("a", "x\n")
    assert explain(here, options, status=2) == ""


@pytest.mark.parametrize("options", [
    "", "--planner mapred", "--input-format combine", "--input-format nline",
])
def test_the_settings_that_maps_prints_give_that_count(here, options):
    here.write("a", "word\n" * 1000)
    text = explain(here, "a --maps 7 " + options)
    assert "exactly 7 maps" in text
    defines = text.split("for Hadoop:")[1].split()
    assert here.json("splits", "a", *options.split(), *defines)["maps"] == 7


def test_maps_solves_the_puzzle(here):
    plan = here.json("splits", "--size", 311349250, "--maps", 2)
    assert plan["maps"] == 2
    assert plan["settings"][MIN] == plan["settings"][MAX] == 155674625


@pytest.mark.parametrize("options, maps, why", [
    ("--size 100 --size 100 --maps 3", 2, "between 2 and 4, and a tie takes fewer"),
    ("--size 9 --size 0 --size 9 --maps 1", 3, "each file takes a map of its own"),
    ("--size 5 --maps 9", 5, "at least one byte"),
    ("a.gz --maps 4", 1, "a.gz (gzip) cannot be split"),
    ("wide.bz2 --maps 4", 1, "wide.bz2 (UTF-16LE text) cannot be split"),
])
def test_maps_says_why_it_missed(here, options, maps, why):
    here.write("a.gz", gzip.compress(b"x\n"))
    here.write("wide.bz2", bz2.compress("x\n".encode("utf-16")))
    assert re.search(f"nearest count is {maps} maps?, .*{re.escape(why)}", explain(here, options))


def test_a_job_takes_maps(here):
    here.write("a", "word\n" * 1000)
    assert here.json("wordcount", "--maps", 7, "a", "out")["maps"] == 7
    assert here.parts() == [b"word\t1000\n"]


def test_a_jobs_command_line_can_be_reused(here):
    here.write("a", "x\n")
    options = "--threads 2 --memory 64m --quiet --reduces 3 --classic --temp-dir . --overwrite"
    for command in ["splits", "records"]:
        assert here.run(command, "a", *options.split()).stdout == here.run(command, "a").stdout


@pytest.mark.parametrize("name", sorted(
    path.name for path in (ROOT / "conf").glob("*.xml") if path.name != "splitmr-default.xml"
))
def test_each_experiment_gives_the_result_that_it_states(here, name):
    text = (ROOT / "conf" / name).read_text()
    command = re.search("splitmr (splits .*)", text)[1].split()
    (here.path / "conf").symlink_to(ROOT / "conf")
    done = here.run(*command)
    result = re.search(r"Result: ([\d,]+ maps?)", text)[1]
    assert re.search(f"^{result}\\b", done.stdout.decode(), re.M) and done.err == ""


def test_a_size_may_have_a_fraction(here):
    assert here.json("splits", "--size", "1.5g")["bytes"] == 1536 * MIB


def test_a_name_in_any_script_stays_text(here):
    here.write("in/a\u3000b\u200cc", "x\n")
    assert "a\u3000b\u200cc" in here.run("splits", "in").stdout.decode()


def test_a_splits_map_is_the_one_that_replay_runs(here):
    here.write("in/a", "short\n")
    here.write("in/b", "the longest\n")
    assert [split["map"] for split in here.json("splits", "in")["splits"]] == [1, 0]
    assert b"split 1 (map 0)  in/b" in here.run("records", "in").stdout
    replay = here.run("streaming", "-input", "in", "-output", "o", "-mapper", "cat",
                      "--replay", "map:0")
    assert b"the longest" in replay.stdout


@pytest.mark.parametrize("option", ["--max-split ", "--block-size ", "-Ddfs.blocksize="])
def test_every_size_may_have_a_fraction(here, option):
    plan = here.json("splits", "--size", "4.5g", "--block-size", "8g", "--memory", ".5g",
                     *(option + "1.5g").split())
    assert (plan["split_size"], plan["maps"]) == (1536 * MIB, 3)
