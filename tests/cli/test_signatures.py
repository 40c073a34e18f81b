"""A file's first bytes choose its codec, or get it refused. Text is never taken for either."""

import bz2
import gzip
import io
import lzma
import random
import shlex
import struct
import subprocess
import zipfile
import zlib

import pytest
from conftest import SPLITMR, unsanitized

TEXT = b"red blue\nred\n"
COUNTS = b"blue\t1\nred\t2\n"


def count(here, *args, **options):
    return here.run("wordcount", *args, "-", **options).stdout


def through(*command):
    return lambda data: subprocess.run(command, input=data, capture_output=True, check=True).stdout


def pzstd(data):
    """A skippable frame gives the next one's size. conda-forge lacks the real pzstd."""
    frame = through("zstd")(data)
    return struct.pack("<3I", 0x184D2A50, 4, len(frame)) + frame


COMPRESSORS = {
    "gzip": gzip.compress, "deflate": zlib.compress, "bzip2": bz2.compress, "xz": lzma.compress,
    "zstd": through("zstd"), "pzstd": pzstd, "lz4": through("lz4"),
}


@pytest.mark.parametrize("codec", COMPRESSORS)
@pytest.mark.parametrize("name", ["a", "a.gz.1", "a.gzip", "a.zstd", "-"])
def test_compressed_data_is_read_under_any_name_as_one_split(here, codec, name):
    data = COMPRESSORS[codec](b"") + COMPRESSORS[codec](TEXT)
    here.write(name, data)
    assert here.json("wordcount", "--max-split", 5, name, "out", input=data)["maps"] == 1
    assert here.parts() == [COUNTS]


def test_a_pipe_may_deliver_its_signature_byte_by_byte(here):
    pipe = subprocess.PIPE
    job = here.start("wordcount", "-", "-", stdin=pipe, stdout=pipe, bufsize=0)
    for byte in bz2.compress(TEXT):
        job.stdin.write(bytes([byte]))
    assert job.communicate()[0] == COUNTS


def test_a_known_suffix_decides_first(here):
    here.write("a.gz", bz2.compress(TEXT))
    assert "take .gz off its name" in here.run("wordcount", "a.gz", "-", status=1).err


def test_damage_is_found_under_any_name(here):
    data = gzip.compress(TEXT)[:-3]
    here.write("cut", data)
    assert "cannot unpack cut" in here.run("wordcount", "cut", "-", status=1).err
    assert "standard input" in here.run("wordcount", "-", "-", input=data, status=1).err


def test_binary_leaves_compressed_bytes_and_marks_alone(here):
    for data in (gzip.compress(b"a", mtime=0), "a".encode("utf-16")):
        here.write("f", data)
        for name in ("f", "-"):
            assert here.run("sort", "--binary", name, "-", input=data).stdout == data + b"\n"


@unsanitized
def test_a_decompressor_on_a_pipe_stays_within_the_budget(here):
    text = (b"x" * 99 + b"\n") * 700_000
    measured = ["-f", "%M", SPLITMR, "wordcount", "-q", "--memory", "4m", "-", "-"]
    for usual in (lzma.compress(text[:100]), through("zstd", "--long=23")(text)):
        done = here.run(*measured, program="time", input=usual)
        assert done.stdout.startswith(b"x" * 99) and int(done.err) <= (4 + 32) << 10
    hungry = through("zstd", "--long=26")(text)
    assert "--memory" in here.run(*measured, program="time", input=hungry, status=1).err
    roomy = ["--memory", "1g", "--threads", 1]
    assert count(here, *roomy, "-", input=hungry) == b"x" * 99 + b"\t700000\n"


def zipped():
    with io.BytesIO() as data:
        with zipfile.ZipFile(data, "w") as archive:
            archive.writestr(zipfile.ZipInfo("word/document.xml"), TEXT)
        return data.getvalue()


NOT_TEXT = [
    ("SequenceFile", b"SEQ\x06\x19org.apache.hadoop.io.Text\x19org.apache.hadoop.io.Text\0\0"),
    ("Parquet", b"PAR1\x15\x04\x15\x10\x15\x14L\x15\x02\x15\0\x12\0\0PAR1"),
    ("ORC", b"ORC\n\x0b\n\x03\0\0\0\x12\x04\x08\x03P\0"),
    ("Avro", b'Obj\x01\x04\x14avro.codec\x08null\x16avro.schema\x10"string"\0'),
    ("PDF", b"%PDF-1.7\r\n%\xe2\xe3\xcf\xd3\r\n"),
    ("PDF", b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n"),
    ("Office", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)),
    ("Office", zipped()),
    ("PNG", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
    ("JPEG", b"\xff\xd8\xff\xe0\0\x10JFIF\0"),
    ("GIF", b"GIF89a\x01\0\x01\0\0\0\0;"),
    ("GIF", b"GIF87a\x20\x03\x58\x02\xf7\0\0" + bytes(range(256))),
    ("BMP", b"BM:\0\0\0\0\0\0\x006\0\0\0(\0\0\0"),
    ("TIFF", b"II*\0\x08\0\0\0"),
    ("WebP", b"RIFF$\0\0\0WEBPVP8 "),
    ("lzop", b"\x89LZO\0\r\n\x1a\n"),
]


@pytest.mark.parametrize("kind, data", NOT_TEXT, ids=[kind for kind, _ in NOT_TEXT])
def test_a_file_that_is_not_text_is_refused_before_any_map(here, kind, data):
    here.write("in/a", TEXT)
    for name, stored in [
        ("b [1]*", data), ("b.tgz", gzip.compress(data)), ("b.bz2", bz2.compress(data)),
    ]:
        file = here.write(f"in/{name}", stored)
        job = ["streaming", "-input", "in", "-output", "out", "-mapper", "touch ran"]
        message = here.run(*job, status=1).err
        assert f"in/{name}" in message and kind in message and here.names() == ["in"]
        way_out = shlex.split(message.split("Add ")[1])[:2]
        assert way_out[0] == "--exclude" and count(here, *way_out, "in") == COUNTS
        assert "--binary" in message and COUNTS != count(here, "--binary", "in")
        assert kind in here.run("wordcount", "-", "-", input=stored, status=1).err
        file.unlink()


def test_a_pipe_is_refused_while_it_is_still_open(here):
    with here.start("wordcount", "-", "out", stdin=subprocess.PIPE, bufsize=0) as job:
        job.stdin.write(b"\x89PNG\r\n\x1a\n")
        assert job.wait(timeout=60) == 1


def test_data_that_is_compressed_twice_is_refused(here):
    here.write("a.gz", gzip.compress(gzip.compress(TEXT)))
    assert "inside gzip, gzip data" in here.run("wordcount", "a.gz", "-", status=1).err


def test_the_fixed_format_reads_anything(here):
    options = ["--input-format", "fixed", "-D", "fixedlengthinputformat.record.length=1"]
    for n, data in enumerate([gzip.compress(TEXT), zipped(), "some text".encode("utf-16-le")]):
        here.write("f", data)
        counters = here.json("sort", *options, "f", "-", f"out{n}", input=data)["counters"]
        assert counters["MAP_INPUT_RECORDS"] == 2 * len(data)


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"])
@pytest.mark.parametrize(
    "line",
    ["hi\n", "Résumé: don’t 😀\r\n" * 99, "привет мир\n", "上海，一个城市。\n" * 99, "unbroken"],
    ids=["short", "Latin", "Russian", "Chinese", "one word"],
)
def test_wide_text_with_no_mark_is_refused_and_its_encoding_named(here, encoding, line):
    expected = count(here, "-", input=line.encode())
    data = line.encode(encoding)
    here.write("f", data)
    here.write("f.gz", gzip.compress(data))
    for name in ("f", "f.gz", "-"):
        message = here.run("wordcount", name, "-", input=data, status=1).err
        assert f"--encoding {encoding}" in message
        assert count(here, "--encoding", encoding, name, input=data) == expected


@pytest.mark.parametrize(
    "text",
    [
        b"SEQ1 ACGT", b"SEQ\tACGT", b"PAR1 x", b"ORC is", b"ORC\nis", b"ORCL\x01170\x012",
        b"GIF89a is a format", b"BZh is bzip2", b"BZh91AY&SY starts a file", b"BMW and BMX bikes",
        b"%PDF-1.4 starts a file", b"%PDF-1.4\nstarts a file", b"Obj\x01x", b"PK is a key",
        b"RIFF is a WEBP", b"x" * 256 + b"mustard", b"./a\0./b c\0./SEQ\0", b"ORC/a\0BM/b\0",
        b"a\0b\0c\0", b"one\n\0two\n\0six\n\0ten\n\0", b"caf\xe9 au lait, \0 no sugar, to go.",
    ],
)
def test_text_that_only_starts_like_something_else_is_text(here, text):
    here.write("f", text)
    for name in ("f", "-"):
        assert here.run("sort", name, "-", input=text).stdout == b"".join(
            line + b"\n" for line in sorted(text.split(b"\n"))
        )


def test_records_that_end_in_nul_are_not_utf_16(here):
    here.write("f", b"a\0b\0 \0" * 9)
    assert count(here, "--delimiter", "\\0", "f") == b"a\t9\nb\t9\n"


def test_random_bytes_are_read(here):
    chance = random.Random(1)
    for n in range(300):
        here.write(f"in/{n}", b"x" + bytes(chance.choices(b"\0\0a \n\xff\x04", k=199)))
        here.write(f"in/{n}r", b"y" + chance.randbytes(1999))
    assert here.json("splits", "in")["files"] == 600


@pytest.mark.parametrize("level", [0, 1, 5, 9])
def test_deflate_is_known_at_every_level(here, level):
    here.write("a", zlib.compress(TEXT, level))
    assert count(here, "a") == COUNTS


def test_one_message_says_how_to_skip_every_file_that_is_not_text(here):
    png = b"\x89PNG\r\n\x1a\n"
    for name, data in {"a.png": png, "b.png": png, "c.log": png, "d.log": TEXT,
                       "e.pyc": b"\xa7\r\r\n\0\0\0\0", "f.pdf": b"%PDF-1.4 Scan\n1 0 obj"}.items():
        here.write(f"in/{name}", data)
    err = here.run("wordcount", "in", "-", status=1).err
    assert "5 files are not text" in err and "'*.png'" in err
    assert count(here, "in", *shlex.split(err.split("all, add")[1])) == COUNTS


def test_a_table_whose_first_column_is_seq_is_text(here):
    here.write("a", b"SEQ,NAME\r\n\x1a")
    assert count(here, "a") == b"\x1a\t1\nSEQ,NAME\t1\n"


def test_a_pipes_decompressor_has_the_same_room_on_any_number_of_threads(here):
    data = lzma.compress(TEXT, preset=9)
    assert count(here, "--memory", "1g", "--threads", 16, "-", input=data) == COUNTS


def with_its_length(data):
    """As 7-Zip writes .lzma: xz leaves the length out."""
    alone = lzma.compress(data, lzma.FORMAT_ALONE)
    return alone[:5] + struct.pack("<Q", len(data)) + alone[13:]


@pytest.mark.parametrize("kind, data, suffix", [
    ("snappy-java", b"\x82SNAPPY\0\0\0\0\1\0\0\0\1\0\0\0\x0f\x0d\x30" + TEXT, ".snappy"),
    ("lz4-java", b"LZ4Block\x16\x0d\0\0\0\x0d\0\0\0\1\2\3\4" + TEXT, ".lz4"),
    ("legacy", through("lz4", "-l")(TEXT), ".lz4"),
    ("lzma", lzma.compress(TEXT, lzma.FORMAT_ALONE), ".lzma"),
    ("lzma", through("xz", "-Flzma", "--lzma1=lc=0,dict=16MiB")(TEXT), ".gz"),
    ("lzma", with_its_length(TEXT), ".lzma"),
], ids=["snappy-java", "lz4-java", "lz4 -l", "lzma", "lzma with options", "lzma with a length"])
def test_a_codec_that_splitmr_lacks_is_refused_under_any_name(here, kind, data, suffix):
    assert kind in here.run("wordcount", "-", "-", input=data, status=1).err
    for name in "a", "a" + suffix:
        here.write(name, data)
        message = here.run("wordcount", name, "-", status=1).err
        assert kind in message and "off its name" not in message
        if "java" not in kind:
            text = here.run("-c", message.split("from: ")[1], program="sh").stdout
            assert count(here, "-", input=text) == COUNTS


@pytest.mark.parametrize("name", ["utf-8", "UTF8", "utf_8"])
def test_utf_8_is_split_though_it_is_named(here, name):
    here.write("a", "\ufeffé ü\n" + "é ü\n" * 9)
    assert here.json("wordcount", "--encoding", name, "--max-split", 5, "a", "out")["maps"] == 13
    assert here.parts() == ["é\t10\nü\t10\n".encode()]
    assert here.json("splits", "--encoding", name, "--size", "1g")["maps"] == 8
