"""`splitmr sort`: its order, and that every line comes out whole."""

import bz2
import gzip
import itertools
import random

import pytest


def joined(lines):
    return b"".join(line + b"\n" for line in lines)


def awkward_lines():
    """Many are empty, equal, or a prefix of another."""
    chance = random.Random(1)
    return [bytes(chance.choices(b"\0\1a\t\xff", k=chance.randrange(5))) for _ in range(3000)]


@pytest.mark.parametrize("options", ["-r", "--reverse --reduces 7", "-r --classic --max-split 99"])
def test_r_reverses_the_order(here, options):
    here.write("f", joined(awkward_lines()))
    here.run("sort", *options.split(), "f", "out")
    assert b"".join(here.parts()) == joined(sorted(awkward_lines(), reverse=True))


def test_r_reverses_the_order_as_a_filter(here):
    mapped = here.run("sort", "-r", "--stream", "map", input=joined(awkward_lines())).stdout
    shuffled = joined(sorted(mapped.split(b"\n")[:-1]))
    reduced = here.run("sort", "-r", "--stream", "reduce", input=shuffled).stdout
    assert reduced == joined(sorted(awkward_lines(), reverse=True))


def test_sub_folders_need_the_long_option(here):
    here.write("in/sub/f", "b\na\nc\n")
    assert "--recursive" in here.run("sort", "-r", "in", "-", status=1).err
    assert here.run("sort", "--recursive", "in", "-").stdout == b"a\nb\nc\n"


@pytest.mark.parametrize("endings", itertools.product([b"\n", b"\r\n", b"\r"], repeat=3))
@pytest.mark.parametrize("how", ["", "--input-format keyvalue"], ids=["blocks", "records"])
def test_a_file_with_both_lf_and_a_lone_cr_is_refused_at_every_split_size(here, endings, how):
    text = b"c%sb%sa%s" % endings
    here.write("f", text)
    is_mixed = 0 < endings.count(b"\r") < 3
    for split in range(1, len(text) + 1):
        done = here.run("sort", *how.split(), "--max-split", split, "f", "-", status=int(is_mixed))
        assert "--delimiter" in done.err if is_mixed else done.stdout == b"a\nb\nc\n"


@pytest.mark.parametrize("name", ["f", "f.gz", "f.bz2", "-"])
def test_one_stray_cr_is_found_anywhere_and_the_way_out_keeps_its_line_whole(here, name):
    lines = [b"%06d" % n for n in range(40_000)]
    lines[33_333] = b"b\rx"
    compress = {"f.gz": gzip.compress, "f.bz2": lambda text: bz2.compress(text, 1)}.get(name, bytes)
    data = here.write(name, compress(joined(lines))).read_bytes()
    job = ["sort", "--max-split", "9k", name, "-"]
    assert "--delimiter '\\n'" in here.run(*job, input=data, status=1).err
    assert here.run(*job, "--delimiter", "\\n", input=data).stdout == joined(sorted(lines))


def test_each_file_may_have_its_own_endings(here):
    here.write("in/mac", "c\ra\r")
    here.write("in/unix", "d\nb\n")
    assert here.run("sort", "--input-format", "combine", "in", "-").stdout == b"a\nb\nc\nd\n"


def test_sort_spreads_one_repeated_line_over_the_parts(here):
    here.run("sort", "--reduces", 4, "-", "out", input=b"z\n" + b"same\n" * 398 + b"\n")
    assert [part.count(b"\n") for part in here.parts()] == [100] * 4
    assert b"".join(here.parts()) == b"\n" + b"same\n" * 398 + b"z\n"


@pytest.mark.parametrize("options", [(), ("-r",), ("--memory", "16m"), ("--classic",)])
def test_every_copy_of_a_short_line_is_kept(here, options):
    lines = [line for n in range(300_000) for line in ("", "}" * (n % 40), str(n * 7919 % 200_003))]
    here.write("in", "\n".join(lines) + "\n")
    output = here.run("sort", *options, "in", "-").stdout.decode().split("\n")[:-1]
    assert output == sorted(lines, reverse="-r" in options)


def test_sort_orders_lines_that_share_ever_longer_starts(here):
    lines = [b"a" * (15 * i) + b"b\n" for i in range(400)]
    for order in (lines, lines[::-1], lines[::2] + lines[1::2]):
        assert here.run("sort", "-", "-", input=b"".join(order)).stdout == b"".join(lines[::-1])


def test_sort_keeps_whole_lines_under_keyvalue(here):
    done = here.run("sort", "--input-format", "keyvalue", "-", "-", input=b"b\t1\nc\na\t2\n\t3\n")
    assert done.stdout == b"\t3\na\t2\nb\t1\nc\n"
