"""What an error advises is tried: it must work, and give the whole result."""

import bz2
import gzip
import lzma
import shlex
import zipfile

import pytest
from conftest import SPLITMR

TEXT = b"b a\nb\n"
COUNTS = "a\t1\nb\t2\n"
PNG = b"\x89PNG\r\n\x1a\n"


@pytest.fixture
def shell(here):
    """Runs a line of sh among some files, with this splitmr on PATH."""
    files = {
        "t": TEXT, "d/_t": TEXT, "deep/t": b"b\n", "deep/sub/t": b"b a\n", "-t": TEXT,
        "t.csv": "k,n\nb,2\na,10\n", "table": "k\nb\n", "cr": b"b\ra\nb\n", "paren": "f(x\n",
        "latin": "é\n".encode("latin1"), "wide": "b a\nb\n".encode("utf-16-le"), "a.png": PNG,
        "plain.gz": TEXT + b" " * 20, "other.gz": bz2.compress(TEXT), "t.gz": gzip.compress(TEXT),
        "t.lzma": lzma.compress(TEXT, lzma.FORMAT_ALONE), "like": b"x^\x06 is text\n",
        "long": "b;" * 600_000, "fixed": "ab\nab\n", "word": "b" * 1_000_001,
    }
    for name, data in files.items():
        here.write(name, data)
    with zipfile.ZipFile(here.path / "a.zip", "w") as archive:
        archive.writestr("t", TEXT)
        archive.writestr("u.lzma", files["t.lzma"])

    def run(line, **options):
        path = f"PATH={shlex.quote(str(SPLITMR.parent))}:$PATH"
        return here.run("-c", f"{path}; {line}", program="sh", **options)
    return run


# What fails; its advice; the same with the advice taken ({} is the first); and what that prints.
CASES = [
    ("splitmr wordcount 'd/*' -", "Add --hidden", "{} --hidden", COUNTS),
    ("splitmr wordcount deep -", "Add --recursive", "{} --recursive", COUNTS),
    ("splitmr wordcount deep -", "--exclude sub to skip it", "{} --exclude sub", "b\t1\n"),
    ("splitmr wordcount deep - --exclude deep/sub", "the last part of the path",
     "splitmr wordcount deep - --exclude sub", "b\t1\n"),
    ("splitmr wordcount t, -", "stray comma", "splitmr wordcount t -", COUNTS),
    ("splitmr wordcount '[t' -", "Put \\ before",
     "cp t '[t2'; splitmr wordcount '\\[t*' -", COUNTS),
    ("splitmr wordcount -x -", "put -- before", "splitmr wordcount -- -t -", COUNTS),
    ("splitmr wordcount plain.gz -", "take .gz off", "mv plain.gz x; splitmr wordcount x -",
     COUNTS),
    ("splitmr wordcount other.gz -", "take .gz off", "mv other.gz x; splitmr wordcount x -",
     COUNTS),
    ("splitmr wordcount t.lzma -", "from: xz -dc t.lzma", "xz -dc t.lzma | splitmr wordcount - -",
     COUNTS),
    ("splitmr wordcount a.zip -", "Add --exclude u.lzma to skip it. To read it, extract it",
     "{} --exclude u.lzma", COUNTS),
    ("splitmr sort like -", "add --binary", "{} --binary", "x^\x06 is text\n"),
    ("splitmr sort cr -", "Add --delimiter '\\n'", "{} --delimiter '\\n'", "b\nb\ra\n"),
    ("splitmr sort latin - --encoding ascii", "name its true encoding", "{} --encoding latin1",
     "é\n"),
    ("splitmr count long - --memory 4m", "set --delimiter", "{} --delimiter ';'", "b\t600000\n"),
    ("splitmr wordcount long - --memory 4m", "Raise --memory", "{} --memory 16m | wc -c",
     "1200003\n"),
    ("splitmr wordcount word - --words unicode", "Use --words hadoop",
     "{} --words hadoop | wc -c", "1000004\n"),
    ("splitmr wordcount fixed - --input-format fixed", "Add -D fixedlengthinputformat.record",
     "{} -D fixedlengthinputformat.record.length=3", "ab\t2\n"),
    ("splitmr wordcount table - --header", "Add --input-format csv", "{} --input-format csv",
     "b\t1\n"),
    ("splitmr grep paren - 'f('", "put \\ before it", "splitmr grep paren - 'f\\('", "1\tf(\n"),
    ("splitmr grep paren - 'f('", "grep's -F", "{} -F", "1\tf(\n"),
    ("splitmr count paren - --record-start 'f('", "put \\ before it",
     "splitmr count paren - --record-start 'f\\('", "f(x\t1\n"),
    ("splitmr grep t - b --group 1", "Give --group 0", "{} --group 0", "2\tb\n"),
    ("splitmr grep b t -", "splitmr grep INPUT... OUTPUT b", "splitmr grep t - b", "2\tb\n"),
    ("splitmr sort -kn t.csv -", "use --by", "splitmr sort --by n:n t.csv -", "k,n\nb,2\na,10\n"),
    ("splitmr count t - --reduces 0", "Give --reduces 1", "{} --reduces 1", "b\t1\nb a\t1\n"),
    ("splitmr wordcount t - --top 2 --reduces 0", "Give --reduces 1", "{} --reduces 1",
     "b\t2\na\t1\n"),
    ("splitmr wordcount t -o x.lz4", "End the name with .zst or .gz",
     "splitmr wordcount t -o x.zst && zstd -dc x.zst", COUNTS),
    ("splitmr wordcount t -o /dev/null", "or - to print", "splitmr wordcount t -o -", COUNTS),
    ("splitmr wordcount t t.gz", "It was taken as OUTPUT", "{} -", "a\t2\nb\t4\n"),
    ("splitmr wordcount - - --fail map:0 <t", "Save it in a file",
     "splitmr wordcount t - --fail map:0", COUNTS),
    ("splitmr wordcount t - --planner spark --input-format combine", "Leave out --planner spark",
     "splitmr wordcount t - --input-format combine", COUNTS),
    ("splitmr wordcount t - --report new/r.html", "Make it first", "mkdir new; {}", COUNTS),
    ("splitmr wordcount t - --report-keys", "Add --report FILE.html", "{} --report r.html", COUNTS),
    ("splitmr wordcount t - --stop-words wide", "Give --stop-words a file of plain text, in UTF-8",
     "echo a > stop; splitmr wordcount t - --stop-words stop", "b\t2\n"),
    ("splitmr splits --listing a.png", "Give --listing a file of plain text",
     "ls -l t | splitmr splits --listing - --json | grep -c '\"maps\": *1'", "1\n"),
    ("ln -s t link; ls -l link | splitmr splits --listing -", "List again with ls -lL",
     "ls -lL link | splitmr splits --listing - --json | grep -c '\"bytes\": *6'", "1\n"),
    ("splitmr wordcount t --stream map | sort -r | splitmr wordcount --stream reduce",
     "`LC_ALL=C sort`",
     "splitmr wordcount t --stream map | LC_ALL=C sort | splitmr wordcount --stream reduce",
     COUNTS),
]


@pytest.mark.parametrize("failing, advice, fixed, expected", CASES, ids=[c[1] for c in CASES])
def test_the_advice_works(shell, failing, advice, fixed, expected):
    refused = shell(failing, status=None)
    assert refused.returncode in (1, 2) and advice in refused.err
    assert shell(fixed.replace("{}", failing)).stdout.decode() == expected


@pytest.mark.parametrize("line", ["wordcount a.zip -", "wordcount t - --stop-words a.png",
                                  "splits --listing t.lzma"])
def test_binary_is_not_advised_where_it_would_not_read_the_file(shell, line):
    assert "--binary" not in shell(f"splitmr {line}", status=1).err


def test_advice_to_exclude_a_name_warns_of_text_that_has_it_too(here):
    here.write("a/part-0", PNG)
    here.write("b/part-0", TEXT)
    assert "would skip b/part-0 too" in here.run("wordcount", "a", "b", "-", status=1).err
