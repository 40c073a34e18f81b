"""sort -k against GNU sort, and sort --by."""

import os
import random
import subprocess

import pytest

PIECES = ["a", "B", "b", "_", "é", " ", "  ", "\t", ";", ";", "0", "00", "1", "10", "9", "-", ".",
          ".50", "e2", "+", "inf", "0x1f", "1" * 25, "\0"]


SIZES = ["0", "00", "1", "2", "10", "1023", ".", ".5", "-", "K", "k", "M", "m", "G", "T", "Y", "B",
         " ", ";"]
VERSIONS = ["0", "00", "1", "01", "2", "10", "1" * 25, ".", ".", "~", "a", "B", "b", "rc", "-", "_",
            ".tar", ".gz", "é", " ", ";", "\0"]


def random_key(rng, orders):
    def position(least):
        character = rng.choice(["", "", f".{rng.randint(least, 3)}"])
        return f"{rng.randint(1, 3)}{character}" + "".join(rng.sample("bfr", rng.choice([0, 0, 1])))

    end = rng.choice(["", "," + position(0), "," + position(0)])
    return "-k" + position(1) + end + rng.choice(["", "", *orders])


@pytest.mark.parametrize("seed, orders", [
    *((seed, "ng") for seed in range(150)), *((seed, o) for seed in range(60) for o in "hV")])
def test_the_result_is_gnu_sorts(here, seed, orders):
    rng = random.Random(seed)
    pieces = {"ng": PIECES, "h": SIZES, "V": VERSIONS}[orders]
    lines = ["".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(80)]
    here.write("in", "\n".join(lines))
    letters = "".join(rng.sample("bfrsu", rng.randrange(3)))
    letters += rng.choice(["", "", "n", "g"]) if orders == "ng" else orders
    options = [random_key(rng, orders) for _ in range(rng.randrange(3))]
    options += ["-" + letters] * bool(letters) + rng.choice([[], ["-t;"], ["-t", " "]])
    expected = subprocess.run(["sort", *options, "in"], cwd=here.path, capture_output=True,
                              check=True, env={**os.environ, "LC_ALL": "C"}).stdout
    done = here.run("sort", *options, "--binary", "--max-split", rng.choice([9, 100, 10**6]),
                    "--reduces", rng.randint(1, 3), "--threads", rng.randint(1, 4), "in", "-")
    assert done.stdout == expected, options


def test_h_is_the_help_only_when_there_is_nothing_to_sort(here):
    sizes = b"900K\ta\n1.5G\tb\n12M\tc\n"
    assert here.run("sort", "-rh", "-", "-", input=sizes).stdout == b"1.5G\tb\n12M\tc\n900K\ta\n"
    assert here.run("sort", "-h", input=sizes).stdout.startswith(b"Usage: splitmr sort")
    assert b"Usage" not in here.run("sort", "-h", "--stream", "map", input=sizes).stdout


def test_a_column_is_sorted_as_sizes_or_versions(here):
    here.write("a.csv", "v,size\n1.10,2K\n1.9,1G\n1.9~rc1,512\n")
    for by, rows in [("v:V", "1.9~rc1,512 1.9,1G 1.10,2K"),
                     ("size:hr", "1.9,1G 1.10,2K 1.9~rc1,512")]:
        done = here.run("sort", "--by", by, "a.csv", "-")
        assert done.stdout.decode().split()[1:] == rows.split()


TABLE = 'Title\r\ncity;amount\r\n"b\nb";1e1\r\nc;9.5\r\na;10\r\nd;\r\nc;9.50\r\n'
SORTED = [b"a;10\n", b'"b\nb";1e1\n', b"c;9.5\n", b"c;9.50\n", b"d;\n"]


@pytest.mark.parametrize("size", [3, 1000])
def test_rows_are_sorted_by_name_under_one_header(here, size):
    here.write("a.csv", TABLE)
    job = ("sort", "--by", "amount:nr,City", "--max-split", size, "--reduces", 2, "a.csv")
    assert here.run(*job, "-").stdout == b"city;amount\n" + b"".join(SORTED)
    here.run(*job, "out")
    headers, rows = zip(*(part.split(b"\n", 1) for part in here.parts()))
    assert headers == (b"city;amount",) * 2 and b"".join(rows) == b"".join(SORTED)


def test_json_lines_are_sorted_by_a_path(here):
    here.write("a.jsonl", '{"a":{"n":10}}\n{"a":{"n":9}}\n')
    done = here.run("sort", "--by", "a.n:n", "a.jsonl", "-")
    assert done.stdout == b'{"a":{"n":9}}\n{"a":{"n":10}}\n'


def test_a_table_with_no_rows_keeps_its_header(here):
    here.write("a.csv", "a,b\n")
    assert here.run("sort", "--by", "a", "a.csv", "-").stdout == b"a,b\n"


@pytest.mark.parametrize("other", ["b,a\n1,2\n", "a;b\n1;2\n"])
def test_tables_that_differ_are_not_mixed(here, other):
    here.write("in/1.csv", "a,b\n1,2\n")
    here.write("in/2.csv", other)
    assert "different headers" in here.run("sort", "--by", "a", "in", "out", status=1).err


def test_a_cell_that_is_no_number_fails_with_its_place(here):
    here.write("a.csv", "n\n1\n12 kg\n")
    assert "a.csv, line 3" in here.run("sort", "--by", "n:n", "a.csv", "-", status=1).err


@pytest.mark.parametrize("options", ["-k0", "-k1.0", "-k1x", "-kcity", "-k1,", "-ng", "-k1 -t::",
                                     "-k1 --by a", "--decimal-comma -n", "-hn", "-k1Vg",
                                     "--by a:h --decimal-comma"])
def test_a_key_that_makes_no_sense_is_refused(here, options):
    assert here.run("sort", *options.split(), "-", "-", status=2).stdout == b""
