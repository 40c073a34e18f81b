"""--listing: planning from what `hdfs dfs -ls`, `ls -l` and `aws s3 ls` print."""

import pytest
from cluster_plans import MIB, entry, lengths


def folder(path):
    return f"drwxr-xr-x   - ana staff          0 2024-05-01 09:30 {path}\n"


def paths(plan):
    return [chunk["path"] for split in plan["splits"] for chunk in split["chunks"]]


def test_a_listing_plans_as_the_files_themselves_do(here):
    sizes = {"a b": 250, "c.GZ": 500, "d.bz2": 300, "e": 0, "_SUCCESS": 0, "x.tmp": 9,
             "_logs/f": 5, "_logs/g": 5, "old/h": 7, "sub/.i": 5, "sub/j": 111}
    lines = [folder(f"_in/{name}") for name in ["_logs", "old", "sub"]]
    for name, size in sorted(sizes.items()):
        here.write("_in/" + name, "x" * size)
        lines.append(entry("_in/" + name, size))
    here.write("ls", "".join(lines))
    options = ["--max-split", 100, "--exclude", "{*.tmp,old}"]
    ignore = "-Dmapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs=true"
    for mode in ["-r", ignore]:
        listed = here.json("splits", "--listing", "ls", mode, *options)
        assert listed == here.json("splits", "_in", mode, *options)
        assert "_in/a b" in paths(listed)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_listing_is_read_however_it_was_saved(here, encoding, ending):
    text = (
        "Found 5 items\n\n" + entry("/d/é  2024-01-01 10:00 x ") + entry("/d/acl", 5, "-rw-rwxr--+")
        + "-rw-rw-rw-   1         7 2024-05-01 09:30 /d/no owner\n"
        + "-rw-r--r--   3 ana domain users 1000 2024-05-01 09:30 /d/p.snappy\n"
        + folder("/d/sub").rstrip()
    )
    data = text.replace("\n", ending).encode(encoding)
    plan = here.json("splits", "--listing", "-", "--max-split", 100, input=data)
    assert paths(plan) == ["/d/é  2024-01-01 10:00 x", "/d/acl", "/d/no owner", "/d/p.snappy"]
    assert plan["bytes"] == 1112
    assert [(s["path"], "-R" in s["reason"]) for s in plan["skipped"]] == [("/d/sub", True)]


@pytest.mark.parametrize("line, words", [
    ("ls: `/x': No such file or directory\n", "is not as"),
    (entry(""), "is not as"),
    (entry("/d/b", "296.9 M"), "without -h"),
    (entry("/d/b", "1.5K"), "without -h"),
    (entry("/d/b", -1), "no size"),
    (entry("/d/b", 2**63), "no size"),
    ("-rw-r--r--   3 2024-05-01 09:30 /d/b", "no size"),
    ("\x1b[2J" + "x" * 100000, "is not as"),
], ids=range(8))
def test_a_malformed_listing_names_its_line(here, line, words):
    here.write("ls", "Found 2 items\n" + entry("/d/a") + "\n" + line)
    message = here.run("splits", "--listing", "ls", status=1).err
    assert "line 4 of ls" in message and words in message
    assert "\x1b" not in message and len(message) < 400


@pytest.mark.parametrize("text, sizes", [
    ("2024-05-01 09:30:00  100663296 logs/a b.txt\n2024-05-01 09:30:00          0 logs/d/\n\n"
     "Total Objects: 2\n   Total Size: 100663296\n", [32 * MIB] * 3),
    ("-rw-rw-rw-   1 ana ana 100663296 2024-05-01 09:30 s3a://bucket/a\n", [32 * MIB] * 3),
    ("total 9\n-rw-r--r-- 1 ana ana 100663296 May  1 09:30 a b\n"
     "-rw-r--r--. 1 ana ana 5 Dec 31  2019 c\n-rw-r--r-- 1 ana ana 6  1. Mär 09:30 d\n",
     [96 * MIB, 5, 6]),
    ("-rw-r--r-- 3 ana ana 1073741824 2024-05-01 09:30 /d/b.gz \n", [1024 * MIB]),
    ("-rw-r--r-- 1 ana ana 1073741824 May  1 09:30 \"it's.gz\"\n", [1024 * MIB]),
])
def test_other_listings(here, text, sizes):
    assert lengths(here.json("splits", "--listing", "-", input=text.encode())) == sizes


def test_the_real_ls_gives_the_plan_of_its_files(here):
    for name, size in ("in/a b", 250), ("in/sub/c", 90), ("in/_SUCCESS", 0):
        here.write(name, "\n" * size)
    text = here.run("-lR", "in", program="ls").stdout
    listed = here.json("splits", "--listing", "-", "-r", "--max-split", 100, input=text)
    assert listed["splits"] == here.json("splits", "in", "-r", "--max-split", 100)["splits"]


@pytest.mark.parametrize("text", ["2024-05-01 09:30:00   96.0 MiB a\n",
                                  "-rw-r--r-- 1 ana ana 96M May  1 09:30 a\n"])
def test_rounded_sizes_are_refused(here, text):
    assert "rounded" in here.run("splits", "--listing", "-", input=text.encode(), status=1).err


@pytest.mark.parametrize("options, maps", [
    ("", {"s3a": 32, "gs": 16, "abfss": 4, "hdfs": 8}),
    ("-conf site.xml", {"s3a": 32, "gs": 16, "abfss": 4, "hdfs": 2}),
    ("-D dfs.blocksize=1g -D fs.s3a.block.size=512m", {"s3a": 2, "gs": 16, "abfss": 4, "hdfs": 1}),
    ("--block-size 1g", {"s3a": 1, "gs": 1, "abfss": 1, "hdfs": 1}),
])
def test_each_file_has_its_own_file_systems_block_size(here, options, maps):
    here.write("site.xml", "<configuration><property><name>dfs.blocksize</name>"
               "<value>512m</value></property></configuration>")
    for schemes in [*([scheme] for scheme in maps), maps]:
        here.write("ls", "".join(f"-rw-r--r-- 1 a a {1 << 30} 2024-05-01 09:30 {scheme}://b/a\n"
                                 for scheme in schemes))
        expected = sum(maps[scheme] for scheme in schemes)
        assert here.json("splits", "--listing", "ls", *options.split())["maps"] == expected
        now = here.json("advise", "--listing", "ls", *options.split())["current"]
        assert here.json("splits", "--listing", "ls", *now["options"])["maps"] == expected
