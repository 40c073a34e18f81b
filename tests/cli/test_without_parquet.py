"""A program that lacks the Parquet module refuses jobs on Parquet, and still plans them."""

import shutil

import pytest
from conftest import SPLITMR


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """If this build has the module, a copy of its program does not find it."""
    return shutil.copy(SPLITMR, tmp_path_factory.mktemp("alone"))


@pytest.fixture(autouse=True)
def files(here):
    here.write("in/a.parquet", b"PAR1\x15\x04\x15\x10".ljust(996, b"\0") + b"PAR1")
    here.write("in/b", "text\n")


def test_the_refusal_says_how_to_get_the_module_and_what_works_without_it(here, program):
    message = here.run("sort", "in", "out", program=program, status=1).err
    for words in "in/a.parquet", "tarball", "scripts/demo --conda", "plans by size", "--exclude":
        assert words in message
    assert here.names() == ["in"]
    assert here.run("sort", "--exclude", "*.parquet", "in", program=program).stdout == b"text\n"


def test_planning_by_size_still_works(here, program):
    assert here.json("splits", "--max-split", 250, "in/a.parquet", program=program)["maps"] == 4
