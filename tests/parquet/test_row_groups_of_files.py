"""Row groups in the laboratory, from the footers of real files."""

import json
import re

import pytest
from cluster_plans import listing
from conftest import unsanitized
from test_lab import serve  # noqa: F401

pq = pytest.importorskip("pyarrow.parquet")
pa = pytest.importorskip("pyarrow")

CUT = "in.parquet", "--max-split", 3000


@pytest.fixture(autouse=True)
def three_row_groups(here):
    table = pa.table({"text": [f"row {n} " * 10 for n in range(300)]})
    pq.write_table(table, here.path / "in.parquet", row_group_size=100, compression="none")


def splits_with_rows(here, *options):
    lines = here.run("records", *options, "--json").stdout.splitlines()
    return {json.loads(line)["split"] for line in lines}


@pytest.mark.parametrize("options", [
    "--max-split 100", "--max-split 3000", "--max-split 9000", "--no-split",
    "--input-format combine --max-split 5000",
    "--planner spark -Dspark.sql.files.maxPartitionBytes=4000 -Dspark.sql.files.openCostInBytes=1"])
def test_the_empty_maps_are_those_that_read_no_row(here, options):
    options = "in.parquet", "in.parquet", *options.split()
    plan = here.json("splits", *options)
    assert plan["empty_maps"] == plan["maps"] - len(splits_with_rows(here, *options))
    assert here.json("advise", *options)["current"]["empty_maps"] == plan["empty_maps"]


def test_records_names_the_row_groups_of_each_chunk(here):
    chunks = here.run("records", *CUT).stdout.decode().split("\n\n")
    held = [re.findall(r"^  holds row group (\d): .* 100 rows$", text, re.M) for text in chunks]
    assert sum(held, []) == ["0", "1", "2"]
    assert {n for n, groups in enumerate(held) if groups} == splits_with_rows(here, *CUT)
    assert ["holds no row group" in text for text in chunks] == [not groups for groups in held]
    assert not re.search("skips|past its end", "".join(chunks))


def test_a_footer_wins_over_the_option_but_not_in_a_listing(here):
    done = here.run("splits", *CUT, "--row-group", 10)
    assert b" 3 row groups" in done.stdout and "--row-group has no effect" in done.err
    assert b"unknown" in here.run("splits", *listing(here, [("in.parquet", 10**9)])).stdout


def test_a_file_with_no_rows_is_planned(here):
    pq.write_table(pa.table({"text": pa.array([], pa.string())}), here.path / "none.parquet")
    for command in "splits", "records", "advise":
        assert here.run(command, "none.parquet", "--max-split", 50).err == ""


def details(browser, selector):
    return browser.value(f"[...document.querySelectorAll('{selector}')].map(n => n.dataset.detail)")


@unsanitized
def test_the_report_draws_row_groups_and_empty_maps(here, browser):
    here.run("wordcount", *CUT, "out", "--field", "text", "--report", "r.html")
    browser.open((here.path / "r.html").as_uri())
    empty = here.json("splits", *CUT)["empty_maps"]
    assert len(details(browser, "#splits .empty")) == empty > 0
    assert re.search(rf"{empty} of \d+ maps are empty", browser.text("#splits"))
    for selector, ending in (".row-group", ", 100 rows"), (".map:not(.empty)", "read 100 records"):
        found = details(browser, f"#splits {selector}")
        assert [detail.endswith(ending) for detail in found] == [True] * 3


@unsanitized
def test_a_cut_on_the_live_page_shows_its_row_group(serve, browser):  # noqa: F811
    browser.open(serve(*CUT, "--", "wordcount", "--field", "text").url)
    assert len(details(browser, "#splits .row-group")) == 3
    browser.click(".knife")
    browser.wait_for("!document.querySelector('#cut').hidden")
    assert "inside row group 0" in browser.text("#cut")
