"""Parquet's row groups in the laboratory, from sizes alone. Any build passes these."""

import heapq
import random
import re

import pytest
from cluster_plans import MIB, SPARK, listing, pasted
from conftest import unsanitized
from test_lab import serve  # noqa: F401

GIB = 1 << 30
THREE_GROUPS = "--size", "1g", "--row-group", "400m"


def text(here, *arguments):
    return here.run(*arguments).stdout.decode()


def bytes_of_each_map(plan, sizes, group):
    """The rule, by listing every row group."""
    def held(path, start, length):
        lengths = ((at, min(group, sizes[path] - at)) for at in range(0, sizes[path], group))
        return sum(n for at, n in lengths if start <= at + n // 2 < start + length)

    return [sum(held(**chunk) for chunk in split["chunks"]) for split in plan["splits"]]


@pytest.mark.parametrize("seed", range(24))
def test_counting_agrees_with_listing_every_row_group(here, seed):
    rng = random.Random(seed)
    sizes = {f"file{n + 1}": rng.randint(1, 900) for n in range(rng.randint(1, 3))}
    group, split = (rng.choice([1, 2, 7, 30, 64, 101, 250]) for _ in range(2))
    files = [f"--size={size}" for size in sizes.values()] + [f"--row-group={group}"]
    options = [f"--max-split {split}", f"--input-format combine --max-split {split}",
               f"--planner spark -D{SPARK}maxPartitionBytes={split} -D{SPARK}openCostInBytes=1"]
    advice = here.json("advise", *files, *options[seed % 3].split(), "--slots", 5, "--rate", 10)
    for choice in advice["current"], advice["best"]:
        plan = here.json("splits", *files, *choice["options"])
        loads = bytes_of_each_map(plan, sizes, group)
        assert sum(loads) == sum(sizes.values())
        assert plan["empty_maps"] == choice["empty_maps"] == loads.count(0)
        ends = [0] * 5
        for load in sorted(loads, reverse=True):
            heapq.heapreplace(ends, ends[0] + 2 + load / 10)
        assert choice["seconds"] == pytest.approx(max(ends))


def test_splits_draws_row_groups_and_says_why_maps_are_empty(here):
    shown = text(here, "splits", *THREE_GROUPS)
    maps, groups = re.findall(r"^  \[(.{60})\]", shown, re.M)
    assert ["." in piece for piece in maps.split("|")] == [n not in (1, 4, 7) for n in range(8)]
    assert [maps[column] for column, mark in enumerate(groups) if mark == "o"] == ["="] * 3
    assert shown.count("(empty map)") == 5
    assert "5 of 8 maps are empty" in shown and "midpoint" in shown
    assert "No map is empty" in text(here, "splits", "--size", "1g", "--row-group", "1m")


def test_a_map_of_text_is_never_empty(here):
    assert here.json("splits", "--size", "1g", "--size", 0, "--summary")["empty_maps"] == 0
    assert "empty" not in text(here, "splits", "--size", "1g")
    # The last chunk of the Parquet file has no midpoint, but shares its split with the text.
    options = "--row-group", "1g", "--planner", "spark", "--slots", 1
    for other, empty in ("/d/b.txt", 0), ("/d/_hidden", 1):
        files = listing(here, [("/d/a.parquet", 130 * MIB), (other, MIB)])
        plan = here.json("splits", *files, *options)
        assert (plan["maps"], plan["empty_maps"]) == (2, empty)


@pytest.mark.parametrize("split, group, empty", [
    ("1k", "1g", (1 << 40) - (1 << 20)), ("1k", "1", 0), ("1k", "1k", 0), ("1k", "2k", 1 << 39),
    ("1g", "3", 0)])
def test_a_petabyte_is_counted_and_not_listed(here, split, group, empty):
    options = "--size", "1p", "--max-split", split, "--row-group", group
    assert here.json("splits", *options, "--summary")["empty_maps"] == empty
    assert here.json("advise", *options, "--slots", 1000)["current"]["empty_maps"] == empty
    assert "too many to draw" in text(here, "splits", *options)


def test_unknown_row_groups_get_no_verdict(here):
    files = listing(here, [("/d/a.parquet", 10 * GIB)])
    advice = here.json("advise", *files, "--slots", 1000)
    assert advice["candidates"] == [advice["current"]] and advice["stragglers"] == []
    assert "No verdict" in advice["advice"][0] and "--row-group" in advice["advice"][1]
    assert "--row-group" in text(here, "splits", *files)
    assert "--row-group" in here.run("splits", *files, "--json").err
    assert here.json("splits", *files)["empty_maps"] == 0
    assert here.json("splits", *files, "--row-group", "1g")["empty_maps"] == 70


def test_a_file_whose_footer_cannot_be_read_is_still_planned(here):
    here.write("cut. off.parquet", b"PAR1" + bytes(996))
    options = "cut. off.parquet", "--max-split", 100
    done = here.run("splits", *options)
    assert "without a footer" in done.err and "cut. off.parquet" in done.err
    assert "--exclude" not in done.err and b"--row-group" in done.stdout
    assert "No verdict" in text(here, "advise", *options)
    assert here.json("splits", *options, "--row-group", 500)["empty_maps"] == 8


def test_the_advised_row_groups_take_the_time_that_is_promised(here):
    cluster = "--size", "2g", "--slots", 32
    advice = here.json("advise", *cluster, "--row-group", "1g")
    assert advice["best"] == advice["current"] and advice["current"]["empty_maps"] == 14
    assert "(a row group cannot be split)" in text(here, "advise", *cluster, "--row-group", "1g")
    size, seconds = re.search(r"block\.size=(\d+)\).* about (\S+) s", advice["advice"][-1]).groups()
    better = here.json("advise", *cluster, "--row-group", size)
    assert better["best"]["seconds"] == pytest.approx(float(seconds), abs=0.01)
    assert "Write row groups" not in "".join(better["advice"])


def test_a_setting_is_advised_where_empty_maps_fill_the_slots(here):
    files = "--size", "8g", "--row-group", "1g"
    advice = here.json("advise", *files, "--slots", 8, "--max-split", "8m")
    assert (advice["best"]["maps"], advice["best"]["empty_maps"]) == (8, 0)
    assert here.json("splits", *files, *pasted("\n".join(advice["advice"])))["maps"] == 8


@pytest.mark.parametrize("command", [
    "advise --slots 4", "advise --slots 4 --input-format combine", "splits --maps 2",
    "advise --slots 4 --input-format combine --planner mapred",
    "splits --maps 2 --input-format combine"])
def test_no_line_to_paste_reads_parquet_as_text(here, command):
    files = listing(here, [(f"/d/{n}.parquet", 9 * MIB) for n in range(50)])
    assert "TextInputFormat" not in text(here, *command.split(), *files, "--row-group", "1m")


def test_a_row_group_size_that_cannot_apply_is_reported(here):
    for wrong in "--row-group=0", "--row-group=big", "--row-group=1m --input-format=csv":
        assert "--row-group" in here.run("splits", "--size", "1g", *wrong.split(), status=2).err
    here.write("in.txt", "a\n")
    assert "--row-group has no effect" in here.run("splits", "in.txt", "--row-group", "1m").err


@unsanitized
def test_the_live_page_draws_row_groups_and_empty_maps(serve, browser):  # noqa: F811
    def count(selector):
        return browser.value(f"document.querySelectorAll('#splits {selector}').length")

    browser.open(serve(*THREE_GROUPS).url)
    assert (count(".map"), count(".empty"), count(".row-group")) == (8, 5, 3)
    assert "5 empty maps" in browser.text("#head")
    assert browser.text("#commands").count("--row-group 400m") == 2
    browser.click(".knife")
    browser.wait_for("!document.querySelector('#cut').hidden")
    assert re.search("inside row group 0.* Map 1 reads all of it", browser.text("#cut"))
    browser.type("#min", "400m")
    assert (count(".map"), count(".empty")) == (3, 0)
    assert "No map is empty" in browser.text("#splits")


@unsanitized
def test_the_live_page_asks_for_unknown_row_groups(here, serve, browser):  # noqa: F811
    hostile = "<img src=x onerror=alert(1)>.parquet"
    browser.open(serve(*listing(here, [(hostile, GIB)])).url, 390)
    assert hostile in browser.text("#splits .warning")
    assert "--row-group" in browser.text("#splits .warning")
    assert browser.value("document.images.length") == browser.overflow() == 0
