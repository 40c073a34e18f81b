"""--field and --where, and folders such as year=2024."""

import csv
import gzip
import io
import json
import operator
import random
from collections import Counter
from decimal import Decimal

import pytest
from conftest import BUILD, ROOT

DOCS = [{"id": 1, "lang": "fr", "text": "caf\u00e9 one\ntwo"},
        {"id": 2, "lang": "en", "text": 'one\t"two", one\\'},
        {"id": 3, "lang": "en", "text": ""}]


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def counts(words):
    return "".join(f"{word}\t{count}\n" for word, count in sorted(Counter(words).items()))


def printed(here, *args, **options):
    return here.run(*args, "-q", **options).stdout.decode()


@pytest.mark.parametrize("name, data", [
    ("d.jsonl", as_jsonl(DOCS)), ("d.json", as_jsonl(DOCS)), ("d.csv", as_csv(DOCS)),
    ("d.json.gz", gzip.compress(as_jsonl(DOCS))), ("d.csv.gz", gzip.compress(as_csv(DOCS)))])
@pytest.mark.parametrize("split", ["7", "1m"])
def test_a_field_is_its_decoded_text(here, name, data, split):
    here.write(name, data)
    assert printed(here, "wordcount", "--field", "text", "--max-split", split, name) == counts(
        word for doc in DOCS for word in doc["text"].split())


def test_only_a_real_escape_of_half_a_surrogate_pair_is_replaced(here):
    texts = [" " * pad + "\\" * slashes + tail for pad in range(17) for slashes in range(3)
             for tail in ["ud83d", "\ud83d", "\U0001f600\ude00"]]
    here.write("d.jsonl", as_jsonl({"text": text} for text in texts))
    assert printed(here, "wordcount", "--field", "text", "d.jsonl") == counts(
        text.strip().replace("\ud83d", "\ufffd").replace("\ude00", "\ufffd") for text in texts)


def test_every_kind_of_job_takes_a_field(here):
    here.write("d.csv", as_csv(DOCS))
    field = ["--field", "text"]
    assert printed(here, "grep", *field, r"e\st", "d.csv") == "1\te\\nt\n"
    assert printed(here, "wordcount", *field, "--ngram", 3, "--top", 1, "d.csv") == (
        "caf\u00e9 one two\t1\n")
    assert printed(here, "streaming", *field, "--verbatim", "--reduces", 0, "-mapper", "cat",
                   "-input", "d.csv", "-output", "-") == (
        'caf\u00e9 one\\ntwo\none\\t"two", one\\\\\n\n')
    here.write("job.py", "from mrjob.job import MRJob\n"
                         "class Job(MRJob):\n"
                         "    def mapper(self, _, text): yield text, 1\n")
    lines = printed(here, "python", "job.py", *field, "d.csv").splitlines()
    assert [json.loads(line.split("\t")[0]) for line in lines] == [doc["text"] for doc in DOCS]
    index = BUILD / "examples/inverted_index"
    assert "caf\u00e9\t" in printed(here, *field, "d.csv", "-", program=index)


def test_only_the_first_step_reads_the_field(here):
    here.write("d.jsonl", as_jsonl(DOCS))
    job = ROOT / "examples/python/top_words.py"
    assert '"one"' in printed(here, "python", job, "--field", "text", "d.jsonl")


def test_a_numbered_field_of_plain_text(here):
    here.write("log", "a x y\nb x\nc\n")
    done = here.run("wordcount", "-q", "--field", 2, "log")
    assert done.stdout == b"x\t2\n" and "the field 2 is lacking in 1 record" in done.err
    assert printed(here, "wordcount", "--field", 2, "-t", "x", "log") == "y\t1\n"


@pytest.mark.parametrize("options", [[], ["--where", "id=1"], ["--input-format", "jsonl"]])
@pytest.mark.parametrize("name", ["d.jsonl", "d.ndjson"])
def test_the_words_of_json_are_counted_only_on_request(here, name, options):
    here.write(name, as_jsonl(DOCS))
    error = here.run("wordcount", *options, name, "out", status=2).err
    assert "id, lang, text" in error or options[:1] == ["--where"]
    assert "--field" in error and "--input-format text" in error
    assert here.names() == [name]
    assert '"lang":\t3\n' in printed(here, "wordcount", "--input-format", "text", name)


@pytest.mark.parametrize("args", [
    ["wordcount", "--field", "body"],
    ["wordcount", "--field", "body", "--where", "lang=en"],
    ["wordcount", "--field", "text", "--where", "body=x"],
    ["count", "--by", "body", "--where", "lang=en"]])
@pytest.mark.parametrize("name, data", [("d.jsonl", as_jsonl(DOCS)), ("d.csv", as_csv(DOCS))])
def test_a_field_that_no_record_has_is_refused(here, args, name, data):
    here.write(name, data)
    assert "field body" in here.run(*args, name, "out", status=2).err
    assert here.names() == [name]


def test_a_field_that_only_dropped_records_lack_is_no_fault(here):
    here.write("e.jsonl", as_jsonl([{"kind": "sale", "n": 2}, {"kind": "note", "n": "none"},
                                    {"kind": "view"}]))
    done = here.run("count", "-q", "--sum", "n", "--where", "kind=sale", "e.jsonl")
    assert (done.stdout, done.err) == (b"1\t2\n", "")
    assert printed(here, "count", "--by", "kind", "--where", "n>1", "--where", "kind=sale",
                   "e.jsonl") == "sale\t1\n"


OPERATORS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
             ">": operator.gt, ">=": operator.ge}


@pytest.mark.parametrize("op", OPERATORS)
def test_where_compares_numbers_exactly_and_text_by_its_bytes(here, op):
    rng = random.Random(op)
    numbers = ["0", "-0", "0.0", "10", "1e1", "9.99", "010.000", "-10", "1e-30", "-1e-30", "1e30",
               "-1e30", "9007199254740993", "9007199254740992", "10." + "0" * 30 + "1", "inf"]
    rows = [{"id": i, "n": rng.choice([*numbers, ""])} for i in range(300)]
    here.write("t.csv", as_csv(rows))
    holds = OPERATORS[op]

    def kept(value):
        lines = printed(here, "count", "--by", "id", "--where", f"n {op} {value}", "--max-split",
                        500, "t.csv").splitlines()
        return sorted(int(line.split()[0]) for line in lines)

    for value in ["10", "0", "-1e-30", "9007199254740993", "-inf"]:
        assert kept(value) == [row["id"] for row in rows if (
            holds(Decimal(row["n"]), Decimal(value)) if row["n"] else op == "!=")]
    for value, text in [('"10"', "10"), ("i", "i"), ("", "")]:
        assert kept(value) == [row["id"] for row in rows if holds(row["n"], text)]


def test_where_in_each_job(here):
    here.write("log", "a GET 200\nb PUT 404\nc GET 404\n" * 500)
    where = ["--where", "3=404", "--where", "2~^G"]
    assert printed(here, "count", "--by", 1, *where, "log") == "c\t500\n"
    assert printed(here, "wordcount", *where, "log") == "404\t500\nGET\t500\nc\t500\n"
    assert printed(here, "grep", "--where", "2 !~ E", "^.", "log") == "500\tb\n"
    assert printed(here, "sort", "-u", *where, "log") == "c GET 404\n"
    assert printed(here, "count", "--pattern", r"(?<who>\w) \w+ (?<status>4..)", "--by", "status",
                   "--where", "who=b", "log") == "404\t500\n"
    here.write("t.csv", "k,n\nb,2\na,3\nc,1\n")
    assert printed(here, "sort", "--where", "n>1", "t.csv") == "k,n\na,3\nb,2\n"
    assert printed(here, "sort", "--by", "n:n", "--where", "k!=b", "t.csv") == "k,n\nc,1\na,3\n"
    assert "--where kept no record" in here.run("sort", "-q", "--where", "k=A", "t.csv").err


@pytest.mark.parametrize("condition, cause", [
    ("amount", "FIELD OP VALUE"), ("> 5", "FIELD OP VALUE"), ("a==5", "no operator =="),
    ("a<>5", "no operator <>"), ("a=~x", "no operator =~"), ("a='x'", "double quotes"),
    ("a>1 and a<4", "its own --where"), ("a=x OR b=y", "its own --where"),
    ("a>1,000", "--number-format"), ("a<=$5", "--number-format"), ("a>5%", "--number-format")])
def test_a_condition_that_cannot_be_parsed_says_why(here, condition, cause):
    error = here.run("count", "--where", condition, "-", status=2).err
    assert cause in error and "--where" in error


@pytest.mark.parametrize("typed", " T")
def test_a_time_may_follow_its_date_after_a_space_or_a_t(here, typed):
    here.write("t.csv", "k,at\na,2024-05-01T09:00\nb,2024-05-01T13:00\n"
                        "c,2024-05-01 09:00\nd,2024-05-01 13:00\n")
    assert printed(here, "count", "--by", "k", "--where", f"at>=2024-05-01{typed}12:00",
                   "t.csv") == "b\t1\nd\t1\n"


def test_a_pre_filter_cannot_cut_a_field_into_lines(here):
    here.write("d.jsonl", as_jsonl(DOCS))
    here.write("job.py", "from mrjob.job import MRJob\n"
                         "class Job(MRJob):\n"
                         "    def mapper_pre_filter(self): return 'grep o'\n"
                         "    def mapper(self, _, text): yield text, 1\n")
    assert "mapper_pre_filter" in here.run("python", "job.py", "--field", "text", "d.jsonl",
                                           status=2).err


def test_a_cell_that_is_no_number_says_where_it_is(here):
    here.write("t.csv", "k,n\na,1\nb,n/a\n")
    args = ["wordcount", "--field", "k", "--where", "n>0", "t.csv"]
    assert 't.csv, line 3: the field n is "n/a"' in here.run(*args, status=1).err
    assert printed(here, *args, "--missing", "n/a") == "a\t1\n"


def test_a_folder_gives_its_files_a_field_unless_they_have_it(here):
    here.write("t/year=2023/a.csv", "A title\n\nk,n\na,1\n" + "a,0\n" * 5000)
    here.write("t/year=2024/place=a%2Fb/b.jsonl", as_jsonl([{"k": "b", "n": 2}]))
    here.write("t/year=2025/c.csv", "k,Year,n\nc,1999,4\n")
    here.write("t/year=__HIVE_DEFAULT_PARTITION__/d.csv", "k,n\nd,8\n")
    assert printed(here, "count", "-r", "--by", "year,k", "--sum", "n", "t") == (
        "\td\t1\t8\n1999\tc\t1\t4\n2023\ta\t5001\t1\n2024\tb\t1\t2\n")
    assert printed(here, "wordcount", "-r", "--field", "k", "--where", "year>2023", "t") == "b\t1\n"
    assert printed(here, "count", "-r", "--by", "place,year", "t/year=2024") == "a/b\t2024\t1\n"
    assert printed(here, "count", "--by", "year,k", "t/*=2023/*.csv") == "2023\ta\t5001\n"
    assert "below an INPUT" in here.run("count", "--by", "year", "t/year=2024/place=a%2Fb",
                                        status=2).err
    assert printed(here, "count", "--by", "year", "t/year=2025") == "1999\t1\n"
    assert "--header" in here.run("count", "--by", "year", "t/year=2023", status=2).err
    here.write("j/year=1/a.jsonl", as_jsonl([{"year": 2}, {}]))
    assert printed(here, "count", "-r", "--by", "year", "j") == "\t1\n2\t1\n"


def test_a_folder_gives_plain_text_a_field_too(here):
    here.write("logs/day=1/a.log", "x 1\ny 2\n" * 2000)
    here.write("logs/day=2/a.log.gz", gzip.compress(b"x 3\n"))
    assert printed(here, "count", "-r", "--by", "day", "--sum", 2, "logs") == (
        "1\t4000\t6000\n2\t1\t3\n")
    assert printed(here, "sort", "-r", "-u", "--recursive", "--where", "day=2", "logs") == "x 3\n"
