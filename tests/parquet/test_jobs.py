"""Every kind of job reads Parquet, and reads each row once."""

import json
import random
from collections import Counter

import pyarrow as pa
import pytest
from conftest import BUILD, ROOT
from parquet_files import lines, records, write

DOCUMENTS = {
    "id": [3, 10, 2, 1],
    "text": ["to be\nor not", "to be café", None, "be\tquick"],
    "lang": ["en", "fr", "en", None],
}
ROWS = [json.dumps(row, separators=(",", ":"), ensure_ascii=False)
        for row in pa.table(DOCUMENTS).to_pylist()]
COUNTS = ["be\t3", "café\t1", "not\t1", "or\t1", "quick\t1", "to\t2"]


@pytest.fixture
def documents(here):
    write(here, "in", DOCUMENTS, row_group_size=2)
    return here


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_every_codec_is_read(here, codec, version):
    write(here, "in", DOCUMENTS, compression=codec, data_page_version=version)
    assert lines(here, "wordcount", "--field", "text", "in") == COUNTS


@pytest.mark.parametrize("name", ["a.parquet", "a.gz.parquet", "a.parquet.gz", "a.csv", "a"])
def test_the_signature_chooses_parquet_whatever_the_name(here, name):
    write(here, name, DOCUMENTS)
    assert lines(here, "wordcount", "--field", "text", name) == COUNTS


def test_wordcount_asks_for_a_field(documents):
    message = documents.run("wordcount", "in", status=2).err
    assert "--field" in message and "id, text, lang" in message


def test_count_sort_and_grep_read_it(documents):
    assert lines(documents, "count", "--by", "lang", "--sum", "id", "in") == [
        "\t1\t1", "en\t2\t5", "fr\t1\t10"]
    assert lines(documents, "sort", "--by", "id:n", "in") == [ROWS[i] for i in (3, 2, 0, 1)]
    assert documents.run("grep", "--field", "text", r"be\s\w", "in").stdout.count(b"1\tbe") == 3
    assert documents.run("grep", '"lang":"e.', "in").stdout == b'2\t"lang":"en\n'


def test_a_streaming_mapper_gets_each_row_or_field_on_one_line(documents):
    job = ["streaming", "-input", "in", "-mapper", "cat", "-reducer", "NONE", "--verbatim"]
    assert lines(documents, *job, "-output") == ROWS
    assert lines(documents, *job, "--field", "text", "-output") == [
        r"to be\nor not", "to be café", "", r"be\tquick"]


def test_a_python_job_gets_each_row_or_field(documents):
    job = ["python", ROOT / "examples/python/word_count.py"]
    for options, texts in ([], ROWS), (["--field", "text"], filter(None, DOCUMENTS["text"])):
        pairs = [line.split("\t") for line in lines(documents, *job, *options, "in")]
        assert {json.loads(word): int(n) for word, n in pairs} == Counter(" ".join(texts).split())


def test_a_cpp_job_gets_each_row_with_its_number(documents):
    probe = BUILD / "tests/probe_job"
    printed = documents.run("--reduces", 0, "in", "-", program=probe).stdout.decode().splitlines()
    assert len(printed) == len(ROWS)
    for number, (line, row) in enumerate(zip(printed, ROWS)):
        assert row in line and line.endswith(f"in\t{number}")


@pytest.mark.parametrize("conditions, kept", [
    (["lang=en"], [0, 2]),
    (["lang != en"], [1, 3]),
    (["id > 2"], [0, 1]),
    (["id>=2", "text ~ caf"], [1]),
])
def test_where_keeps_the_rows_that_meet_it(documents, conditions, kept):
    where = [word for condition in conditions for word in ("--where", condition)]
    assert lines(documents, "sort", *where, "in") == sorted(ROWS[i] for i in kept)
    ids = sorted(f"{DOCUMENTS['id'][i]}\t1" for i in kept)
    assert lines(documents, "count", "--by", "id", *where, "in") == ids
    assert lines(documents, "wordcount", "--field", "id", *where, "in") == ids


def test_where_names_the_row_whose_cell_is_no_number(here):
    write(here, "in", {"n": ["1", "2", "three"]}, row_group_size=2)
    message = here.run("count", "--where", "n>1", "in", status=1).err
    assert "in, row 2" in message and "three" in message


def test_a_folders_name_is_a_field_unless_the_file_has_it(here):
    write(here, "in/year=2023/a", {"text": ["old", "old"]})
    write(here, "in/year=2024/a", {"text": ["new"]})
    write(here, "in/year=2024/b", {"text": ["own"], "year": [1999]})
    assert lines(here, "count", "-r", "--by", "year", "in") == ["1999\t1", "2023\t2", "2024\t1"]
    where = ["--recursive", "--where", "year>2023", "in"]
    assert lines(here, "wordcount", "--field", "text", *where) == ["new\t1"]
    assert lines(here, "sort", *where) == ['{"text":"new"}']


def test_a_file_with_no_rows_gives_no_records(here):
    write(here, "in", {"text": pa.array([], pa.string())})
    assert lines(here, "wordcount", "--field", "text", "in") == []


def every_row(here, *options):
    job = ["streaming", "-input", "in", "-mapper", "cat", "-reducer", "NONE", "--verbatim"]
    return [json.loads(row)["n"] for row in lines(here, *job, *options, "-output")]


@pytest.mark.parametrize("planner", ["mapreduce", "mapred", "spark"])
@pytest.mark.parametrize("size", [1, 37, 400, 1500, 10**6])
def test_each_row_is_read_once_at_any_split_size(here, planner, size):
    write(here, "in/a", {"n": range(40)}, row_group_size=7)
    write(here, "in/b", {"n": range(40, 45)})
    options = ["--planner", planner, *{
        "mapreduce": ["--max-split", size],
        "mapred": ["--block-size", size],
        "spark": ["-D", f"spark.sql.files.maxPartitionBytes={size}"],
    }[planner]]
    read = [(json.loads(row["value"])["n"], row["key"]) for row in records(here, *options, "in")]
    assert sorted(read) == [(n, n % 40) for n in range(45)]
    assert lines(here, "count", "--sum", "n", *options, "in") == [f"45\t{sum(range(45))}"]


@pytest.mark.parametrize("group_rows", [900, 30_000])
def test_rows_keep_their_order_with_any_threads_and_splits(here, group_rows):
    rng = random.Random(1)
    table = {"n": range(30_000), "text": [rng.randbytes(100).hex() for _ in range(30_000)]}
    write(here, "in", table, row_group_size=group_rows)
    for threads, options in [
        (1, []), (8, []), (3, ["--max-split", "700k"]),
        (2, ["--planner", "mapred", "--block-size", "1m"]),
        (4, ["--planner", "spark", "-D", "spark.sql.files.maxPartitionBytes=1m"]),
        (2, ["--classic", "--max-split", "2m"]),
    ]:
        # No row meets the key, so a stable sort gives the order of reading.
        rows = lines(here, "sort", "--stable", "-k", "9", "--threads", threads, *options, "in")
        assert [json.loads(row)["n"] for row in rows] == list(table["n"]), options
    assert every_row(here, "--threads", 4, "--max-split", "1m") == list(table["n"])
