"""Which files a folder or a glob stands for, and what is said of the others."""

import os

import pytest
from conftest import SPLITMR, unsanitized

UNFINISHED = ["_temporary", ".spark-staging-9", ".hive-staging_1", ".splitmr-staging-x"]


def listed(here, *args):
    return [split["chunks"][0]["path"] for split in here.json("splits", *args)["splits"]]


@pytest.mark.parametrize(
    "args", ["t/*/*", "t/*/* --hidden", "t/[._d]*/?", "t/** --hidden", "t --recursive --hidden"]
)
def test_uncommitted_output_is_never_found(here, args):
    for folder in ["day=1", *UNFINISHED]:
        here.write(f"t/{folder}/a", folder)
    done = here.run("wordcount", "-q", *args.split(), "-")
    assert done.stdout == b"day=1\t1\n" and "4 files (output that a job has not" in done.err


def test_uncommitted_output_may_be_named_and_other_hidden_folders_match_as_in_hadoop(here):
    here.write("t/_temporary/a", "")
    here.write("t/_other/a", "")
    assert listed(here, "t/_temporary/*") == ["t/_temporary/a"]
    assert listed(here, "t/*/*") == ["t/_other/a"]


@pytest.mark.parametrize(
    "args, expected",
    [
        ("logs/**/*.log", "a.log x/b.log x/y/c.log"),
        ("**/*.log", "a.log x/b.log x/y/c.log"),
        ("logs/**/**/*.log", "a.log x/b.log x/y/c.log"),
        ("logs/**", "a.log x/b.log x/y/c.log x/y/d.txt"),
        ("logs/**/*", "a.log x/b.log x/y/c.log x/y/d.txt"),
        ("logs/**/y/*", "x/y/c.log x/y/d.txt"),
        ("logs/**/[ay]* --exclude up", "a.log x/y/c.log x/y/d.txt"),
        ("logs/**/[cy]* --exclude up", "x/y/c.log x/y/d.txt"),
        ("logs/**/*.log --hidden", ".git/e.log a.log x/b.log x/y/c.log"),
        ("logs/**/*.log --exclude y", "a.log x/b.log"),
        ("logs/**.log", "a.log"),
    ],
)
def test_a_double_star_is_any_depth_and_finds_each_file_once(here, args, expected):
    for name in ["a.log", "x/b.log", "x/y/c.log", "x/y/d.txt", ".git/e.log"]:
        here.write(f"logs/{name}", "")
    os.symlink("x", here.path / "logs/latest")
    os.symlink(".", here.path / "logs/self")
    os.symlink("../..", here.path / "logs/x/y/up")
    assert listed(here, *args.split()) == [f"logs/{name}" for name in expected.split()]


@pytest.mark.parametrize("command", ["wordcount -q {} -", "sort -q {} -", "records -q {}"])
@pytest.mark.parametrize("given", ["in", "in/*"])
def test_skipped_data_is_reported_even_when_quiet(here, command, given):
    for name in ["a.py", "_SUCCESS", ".a.py.crc"]:
        here.write(f"in/{name}", "a")
    args = command.format(given).split()
    assert here.run(*args).err == ""
    assert "_SUCCESS" not in here.run(*(arg for arg in args if arg != "-q")).err
    here.write("in/__init__.py", "wanted")
    os.symlink("gone", here.path / "in/link")
    done = here.run(*args)
    assert all(word in done.err for word in ["in/__init__.py", "--hidden", "in/link"])
    assert b"wanted" not in done.stdout and b"wanted" in here.run(*args, "--hidden").stdout
    assert here.run(*args, "--exclude", "{_*,link}").err == ""


def test_a_glob_of_hidden_names_offers_the_option(here):
    here.write("in/_a", "")
    assert "--hidden" in here.run("splits", "in/*", status=1).err
    assert listed(here, "--hidden", "in/*") == ["in/_a"]


def test_an_include_that_matches_nothing_is_an_error(here):
    here.write("in/a.log", "a")
    for options in (["--include", "log"], ["--include", "*.log", "--include", "log"]):
        message = here.run("wordcount", "-q", *options, "in", "out", status=1).err
        assert "--include log matches no file" in message and here.names() == ["in"]


@unsanitized
@pytest.mark.parametrize("given", ["in", "in/*", "in/**"])
def test_a_listing_stays_within_the_budget_or_is_refused(here, tmp_path_factory, given):
    many = tmp_path_factory.getbasetemp() / "many"
    if not many.exists():
        many.mkdir()
        for n in range(60_000):
            (many / f"{n:0200}").touch()
    os.symlink(many, here.path / "in")

    def run(mebibytes, status):
        job = ["wordcount", "-q", "--memory", f"{mebibytes}m", given, "-"]
        done = here.run("-f", "%M", SPLITMR, *job, program="time", status=status)
        assert int(done.err.split()[-1]) <= (mebibytes + 32) << 10
        return done.err

    assert "the most that --memory has room to list" in run(4, 2)
    run(48, 0)


@pytest.mark.parametrize("options, words", [
    ("", "copying plain"), ("--planner spark", "day plain"),
    ("--planner spark --hidden", "copying day dot plain underscore")])
def test_each_planner_has_its_own_rule_for_hidden_names(here, options, words):
    for name, word in {"_day=1/part.csv": "day", "a.csv._COPYING_": "copying", "b": "plain",
                       ".c=1": "dot", "_d": "underscore"}.items():
        here.write(f"in/{name}", word)
    done = here.run("sort", "-r", "--recursive", *options.split(), "in", "-")
    assert done.stdout.decode().split()[::-1] == words.split()
    assert ("._COPYING_" in done.err) == ("copying" not in words)
    listing = here.run("-lRA", "in", program="ls").stdout
    plan = here.json("splits", "--listing", "-", *options.split(), input=listing)
    assert plan["files"] == len(words.split())
