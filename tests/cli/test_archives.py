"""zip and tar files as input: each member is a file."""

import gzip
import io
import lzma
import random
import re
import struct
import subprocess
import tarfile
import zipfile

import pytest
from conftest import unsanitized

BOOKS = {"books/a.txt": b"red blue\nred", "./b.md": "red\n".encode("utf-16"),
         "__MACOSX/._a": b"\0\5\x16\7", "books/empty": b""}
COUNTS = b"blue\t1\nred\t3\n"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def tarred(members, codec=""):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{codec}") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    return data.getvalue()


KINDS = {"a.zip": zipped, "a.tar": tarred, "a.tar.gz": lambda m: tarred(m, "gz"),
         "a.tgz": lambda m: tarred(m, "gz"), "a.tar.bz2": lambda m: tarred(m, "bz2"),
         "a.tar.xz": lambda m: tarred(m, "xz")}


@pytest.mark.parametrize("name", KINDS)
def test_members_are_read_by_any_name_and_filtered_by_their_own(here, name):
    for path in (name, "plain"):
        here.write(path, KINDS[name](BOOKS))
        done = here.run("wordcount", path, "-")
        assert done.stdout == COUNTS and f"{path}/__MACOSX/._a" in done.err
    for options, expected in [("--include *.md", b"red\t1\n"), ("--exclude books", b"red\t1\n"),
                              (f"--include {name}", COUNTS)]:
        assert here.run("wordcount", *options.split(), name, "-").stdout == expected
    assert here.names() == [name, "plain"]


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
@pytest.mark.parametrize("threads", [1, 5])
def test_each_member_has_its_own_format_header_and_codec(here, name, threads):
    members = {f"é{n}.csv": b"k,n\nx,1\n" if n % 2 else b"n;k\n2;x\n" for n in range(200)}
    members["more.jsonl.gz"] = gzip.compress(b'{"k":"y","n":5}\n')
    here.write(name, KINDS[name](members))
    done = here.run("count", "--by", "k", "--sum", "n", "--threads", threads, name, "-")
    assert done.stdout == b"x\t200\t300\ny\t1\t5\n"
    done = here.run("count", "--input-format", "wholefile", "--top", 1, name, "-")
    assert done.stdout == b"k,n\\nx,1\\n\t100\n"


def test_a_bad_member_is_named(here):
    here.write("a.zip", zipped({"t/a.csv": b"n\n1\nx\n", "b.png": b"\x89PNG\r\n\x1a\n"}))
    job = ("count", "--sum", "n", "a.zip", "-")
    assert "a.zip/b.png is a PNG" in here.run(*job, status=1).err
    assert "a.zip/t/a.csv, line 3" in here.run(*job, "--exclude", "b.png", status=1).err


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tgz"])
def test_an_archive_that_is_cut_off_or_damaged_fails(here, name):
    data = KINDS[name]({n: b"".join(b"%d\n" % i for i in range(9000)) for n in "ab"})
    faults = [data[:len(data) // 4], data[:len(data) * 3 // 4]]
    if name == "a.zip":
        faults += [b"plain text\n"]
    if name != "a.tar":  # It has no checksum of its text.
        faults += [data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], data[:-5]]
    for fault in faults:
        here.write(name, fault)
        assert f"cannot unpack {name}" in here.run("wordcount", name, "-", status=1).err


@pytest.mark.parametrize("data", [tarred(BOOKS)[:1024], tarred({"a/" * 400_000: b""}, "gz")],
                         ids=["cut between members", "endless name"])
def test_a_tar_file_that_cannot_be_trusted_is_refused(here, data):
    here.write("a", data)
    assert "cannot unpack a" in here.run("wordcount", "a", "-", status=1).err


def test_an_archive_is_never_replaced_by_the_result(here):
    here.write("a", zipped(BOOKS))
    done = here.run("sort", "a", "-o", "a", "--overwrite", status=1)
    assert "one of the inputs" in done.err


@unsanitized
def test_a_bomb_stays_within_the_memory(here):
    here.write("a.zip", zipped({"a": b"x" * (200 << 20)}))
    done = here.run("wordcount", "--memory", "16m", "a.zip", "-", status=1,
                    prefix=["time", "-f", "%M"])
    assert "Raise --memory" in done.err and int(done.err.split()[-1]) < (16 + 32) << 10


@pytest.mark.parametrize("text", [b"same\n", b"other\n"])
@pytest.mark.parametrize("offset", [0, 1, 10**6])
def test_a_wrong_offset_in_a_zips_directory_loses_no_member(here, offset, text):
    data = bytearray(zipped({"a": b"same\n", "b": text}))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 42, offset)
    here.write("a.zip", data)
    assert "cannot unpack a.zip" in here.run("wordcount", "a.zip", "-", status=1).err
    shipping = ["streaming", "-archives", "a.zip", "-input", "-", "-output", "-", "-mapper", "cat"]
    assert "cannot unpack a.zip" in here.run(*shipping, status=1).err


def test_a_damaged_pax_record_fails(here):
    data = tarred({"x" * 120 + ".txt": b"a\n"})
    here.write("a.tar", data.replace(b"134 path=", b"1x4 path="))
    assert "pax" in here.run("wordcount", "a.tar", "-", status=1).err


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz"])
def test_the_last_copy_of_a_member_counts_as_on_extraction(here, name):
    def tar(*words):
        subprocess.run(["tar", *words], cwd=here.path, check=True)

    for path, text in {"a": "old\n", "b": "kept\n", "c": b"\x89PNG\r\n\x1a\n"}.items():
        here.write(path, text)
    tar("cf", "a.tar", "a", "b", "b", "c")
    here.write("a", "new\n")
    here.write("c", "text\n")
    tar("rf", "a.tar", "./a", "c")
    here.write("a.tar.gz", gzip.compress((here.path / "a.tar").read_bytes()))
    done = here.run("wordcount", name, "-")
    assert done.stdout == b"kept\t1\nnew\t1\ntext\t1\n" and "2 files (an older copy" in done.err


@pytest.mark.parametrize("name", KINDS)
def test_an_empty_archive_is_empty_input(here, name):
    here.write(name, KINDS[name]({}))
    assert here.run("wordcount", name, "-").stdout == b""


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("kind", ["zip64", "streamed", "after a script"])
def test_other_layouts_of_zip_are_read(here, monkeypatch, kind, method):
    if kind == "zip64":
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    data = Unseekable() if kind == "streamed" else io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.comment = b"a comment"
        for n in range(900):
            archive.writestr(f"{n}.txt", f"{n:03}\n")
    here.write("a.zip", b"#!/bin/sh\n" * (kind == "after a script") + data.getvalue())
    assert here.run("sort", "a.zip", "-").stdout == b"".join(b"%03d\n" % n for n in range(900))


@pytest.mark.parametrize("member, compress", [
    ("a.xz", lambda text: lzma.compress(text, preset=9)),
    ("a.zst", lambda text: subprocess.check_output(["zstd", "--long=26"], input=text))])
def test_a_member_gets_the_memory_that_its_header_asks_for(here, member, compress):
    here.write("a.tar", tarred({member: compress(b"a b\n")}))
    assert "Raise --memory" in here.run("wordcount", "--memory", "16m", "a.tar", "-", status=1).err
    assert here.run("wordcount", "--memory", "128m", "a.tar", "-").stdout == b"a\t1\nb\t1\n"


@unsanitized
@pytest.mark.parametrize("name, passes", [("a.tgz", 2.2), ("a.tar", 3), ("a.zip", 3)])
def test_the_threads_share_one_pass_through_an_archive(here, name, passes):
    """The listing makes the other pass."""
    chance = random.Random(1)
    members = {f"{n:02}": chance.randbytes(chance.choice([9, 200_000])).hex("\n", 50).encode()
               for n in range(60)}
    size = here.write(name, KINDS[name](members)).stat().st_size
    trace = ["strace", "-ff", "-otrace", "-etrace=pread64", "-P", here.path / name]
    done = here.run("sort", "-s", "-k2", "--threads", 8, name, "-", prefix=trace)
    assert done.stdout == b"".join(text + b"\n" for text in members.values())
    calls = "".join(file.read_text() for file in here.path.glob("trace.*"))
    assert size < sum(map(int, re.findall(r"= (\d+)$", calls, re.M))) < passes * size


@pytest.mark.parametrize("reduces", [0, 1])
def test_members_that_share_a_pass_keep_their_own_maps(here, reduces):
    members = {f"{n:02}": b"w%02d\n" % n * (n % 5 * 40_000) for n in range(12)}
    for name in "a.tar", "a.tgz":
        here.write(name, KINDS[name](members))
        here.run("wordcount", "--reduces", reduces, "--threads", 5, name, name, f"out-{name}")
    assert here.parts("out-a.tgz") == here.parts("out-a.tar")
    assert len(here.parts("out-a.tgz")) == (1 if reduces else 24)


@unsanitized
def test_many_members_stay_within_the_memory_on_many_threads(here):
    here.write("a.zip", zipped({str(n): b"a\n" for n in range(40_000)}))
    done = here.run("wordcount", "-q", "--memory", "80m", "--threads", 16, "a.zip", "-",
                    prefix=["time", "-f", "%M"])
    assert done.stdout == b"a\t40000\n" and int(done.err) < (80 + 32) << 10
