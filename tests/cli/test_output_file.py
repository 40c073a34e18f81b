"""-o FILE: one file, whole or absent, and tables that load."""

import csv
import gzip
import io
import json
import os

import pytest

KEYS = ["", "-1.5", "=1+1", "@a", 'a"b', "a,b", "a\\b", "t\tx", "x\r\ny", "é"]


@pytest.fixture
def table(here):
    text = io.StringIO()
    csv.writer(text).writerows([["k", "n"], *([key, "" if key else "2.50"] for key in KEYS)])
    here.write("in.csv", text.getvalue())
    return ("count", "--by", "k", "--sum", "n", "in.csv")


def rows_of(here, name, separator):
    text = (here.path / name).read_bytes().decode()
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))


def test_a_tsv_file_keeps_every_byte(here, table):
    here.run(*table, "-o", "a.tsv", "--reduces", 3)
    header, *rows = rows_of(here, "a.tsv", "\t")
    assert header == ["k", "count", "sum_n"]
    assert sorted(rows) == sorted([key, "1", "" if key else "2.50"] for key in KEYS)


def test_a_csv_file_holds_no_formula(here, table):
    assert "leading '" in here.run(*table, "-o", "a.csv").err
    keys = [row[0] for row in rows_of(here, "a.csv", ",")[1:]]
    assert keys == ["'" + key if key in ("=1+1", "@a") else key for key in KEYS]


def test_json_lines_have_numbers_as_numbers(here, table):
    here.run(*table, "-o", "a.jsonl.gz")
    rows = map(json.loads, gzip.decompress((here.path / "a.jsonl.gz").read_bytes()).splitlines())
    assert list(rows) == [{"k": key, "count": 1, "sum_n": None if key else 2.5} for key in KEYS]


@pytest.mark.parametrize("job, expected", [
    (("wordcount", "in"), 'word\tcount\n"""a"\t2\nb\t1\n'),
    (("wordcount", "--top", 1, "in"), 'word\tcount\n"""a"\t2\n'),
    (("grep", "in", "[ab]"), "match\tcount\na\t2\nb\t1\n"),
    (("count", "--by", "1,1", "in"), "field_1\tfield_1_2\tcount\nb\tb\t1\n"),
    (("sort", "in"), 'b "a "a\n'),
    (("streaming", "-input", "in", "-mapper", "cat", "-reducer", "NONE", "--verbatim", "--maps", 3),
     'b "a "a\n'),
])
def test_every_job_can_write_one_file(here, job, expected):
    here.write("in", 'b "a "a\n')
    here.run(*job, "-o", "new/a.tsv")
    assert here.names("new") == ["a.tsv"] and (here.path / "new/a.tsv").read_text() == expected


def test_a_file_is_replaced_only_when_asked_and_keeps_its_mode(here):
    here.write("in", "b\na\n")
    old = here.write("out", "old\n", 0o600)
    assert "--overwrite" in here.run("sort", "in", "-o", "out", status=1).err
    here.run("streaming", "-input", "in", "-mapper", "false", "-o", "out", "--overwrite", status=1)
    assert old.read_text() == "old\n" and here.names() == ["in", "out"]
    here.run("sort", "in", "-o", "out", "--overwrite")
    assert old.read_text() == "a\nb\n" and old.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("target", ["in", "hard", "link", "folder", "new/"])
def test_an_input_a_link_or_a_folder_is_never_replaced(here, target):
    source = here.write("in", "b\na\n")
    os.link(source, here.path / "hard")
    os.symlink("in", here.path / "link")
    (here.path / "folder").mkdir()
    here.run("sort", "in", "-o", target, "--overwrite", status=1)
    assert source.read_text() == "b\na\n" and here.names() == ["folder", "hard", "in", "link"]


def test_no_input_files_give_an_empty_file(here):
    (here.path / "in").mkdir()
    here.run("wordcount", "--reduces", 0, "in", "-o", "out")
    assert (here.path / "out").read_bytes() == b""


@pytest.fixture
def formats(here):
    here.write("t.csv", "k,n\nb,1\na,2\n")
    here.write("t.tsv", "k\tn\nb\t1\na\t2\n")
    here.write("tabs.csv", "k\tn\nb\t1\na\t2\n")
    here.write("tables/t.csv", "k,n\nb,1\n")
    here.write("t.jsonl", '{"k":"b"}\n{"k":"a"}\n')
    here.write("t.txt", "b\na\n")


@pytest.mark.parametrize("job, name, advised", [
    ("count --by k t.csv", "x.parquet", ".csv"),
    ("count --by k t.csv", "x.json", ".jsonl"),
    ("count --by k t.csv", "x.JSON.gz", ".jsonl"),
    ("wordcount t.txt", "x.xlsx", ".tsv"),
    ("wordcount t.txt", "x.html", ".txt"),
    ("grep t.txt a", "x.xml", ".jsonl"),
    ("sort t.txt", "x.tar.gz", ".txt"),
    ("sort t.txt", "x.json", ".txt"),
    ("sort t.csv", "x.jsonl", ".csv"),
    ("sort --by k t.csv", "x.jsonl", ".csv"),
    ("sort --by k tables", "x.tsv", ".csv"),
    ("sort --by k t.tsv", "x.csv", ".tsv"),
    ("sort --by k t.jsonl", "x.csv", ".jsonl"),
    ("sort --by k t.jsonl", "x.json", ".jsonl"),
    ("streaming -input t.txt -mapper cat", "x.zip", ".txt"),
    ("count --by k t.csv --compress gzip", "x.csv", ".gz"),
    ("count --by k t.csv --compress gzip", "x.zst", ".gz"),
])
def test_a_name_that_promises_another_format_is_refused(here, formats, job, name, advised):
    before = here.names()
    message = here.run(*job.split(), "-o", name, status=2).err
    assert advised in message.partition("End the name with")[2] and here.names() == before
    here.run(*job.split(), "-o", "x" + advised)


@pytest.mark.parametrize("job, name", [
    ("sort t.jsonl", "x.ndjson"),
    ("sort --by k t.jsonl", "x.jsonl"),
    ("sort --by k tabs.csv", "x.csv"),
    ("sort --by k tabs.csv", "x.tsv"),
    ("sort --by k t.csv", "x.txt"),
    ("streaming -input t.jsonl -mapper cat --verbatim", "x.json"),
])
def test_a_name_that_fits_what_is_written_is_taken(here, formats, job, name):
    here.run(*job.split(), "-o", name)
    assert (here.path / name).read_bytes() == here.run(*job.split(), "-o", "-").stdout != b""
