"""Rules for words, and the options that thin, rank and print a result."""

import random
import re
from collections import Counter, defaultdict
from decimal import Decimal

import pytest
from test_fields import as_csv, as_jsonl, counts, printed

PATTERNS = {
    "gpt2": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\v\p{L}\p{N}]+"
            r"|[\s\v]+(?![^\s\v])|[\s\v]+",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}"
              r"| ?[^\s\v\p{L}\p{N}]++[\r\n]*|[\s\v]*[\r\n]|[\s\v]+(?![^\s\v])|[\s\v]+",
}
PIECES = [*"   \n\n\r\t\v\f\x1c\x85\xa0\u2028\u3000",
          *"''sSdTm\u017f1234\u0663\xbd.,-\\\xe9\u0301\u4e2d",
          "ll", "LL", "ve", "Re", "word", "\U0001f600"]


def tricky_texts():
    rng = random.Random(1)
    return ["".join(rng.choices(PIECES, k=rng.randrange(30))) for _ in range(8000)]


@pytest.mark.parametrize("rule", PATTERNS)
def test_pre_tokens_are_the_matches_of_their_pattern(here, rule):
    here.write("d.jsonl", as_jsonl({"text": text} for text in tricky_texts()))
    job = ["wordcount", "--field", "text", "d.jsonl"]
    tokens = printed(here, *job, "--words", rule)
    assert tokens == printed(here, *job, "--word-pattern", PATTERNS[rule])
    assert tokens.count("\n") > 3000


def test_pre_tokens_are_escaped_and_keep_stray_bytes(here):
    assert here.run("wordcount", "--words", "gpt2", "-", input=b"I'll\tgo  a\xff\\\n").stdout == (
        b"\\t\t1\n \t1\n a\t1\n'll\t1\nI\t1\ngo\t1\n\xff\\\\\t1\n")


@pytest.mark.parametrize("ngram", [1, 2])
@pytest.mark.parametrize("rule", [[], ["--words", "unicode"], ["--word-pattern", r"\w+"]])
def test_documents_counts_a_phrase_once_for_each_record(here, ngram, rule):
    rng = random.Random(2)
    docs = [[f"w{int(3000 ** rng.random())}" for _ in range(rng.choice([0, 1, 9, 900]))]
            for _ in range(100)]
    here.write("in", "".join(" ".join(doc) + "\n" for doc in docs))
    assert printed(here, "wordcount", "--documents", "--ngram", ngram, *rule, "in") == counts(
        phrase for doc in docs
        for phrase in {" ".join(doc[i:i + ngram]) for i in range(len(doc) - ngram + 1)})


@pytest.mark.parametrize("job", [["wordcount"], ["wordcount", "--words", "unicode"], ["count"]])
def test_min_count_and_order_by_count(here, job):
    here.write("in", "c\na\nb\nc\nb\nd\nd\nd\n")
    assert printed(here, *job, "--min-count", 2, "in") == "b\t2\nc\t2\nd\t3\n"
    assert printed(here, *job, "--order", "count", "in") == "d\t3\nb\t2\nc\t2\na\t1\n"
    assert printed(here, *job, "--min-count", 3, "--top", 2, "in") == "d\t3\n"
    assert "Use count" in here.run(*job, "--order", "word", "in", status=2).err
    assert printed(here, "grep", "--min-count", 3, ".", "in") == "3\td\n"


@pytest.mark.parametrize("options", [[], ["--memory", "8m"], ["--classic", "--max-split", "200k"]])
def test_distinct_and_order_by_a_total(here, options):
    rng = random.Random(3)
    rows = [{"k": f"k{int(9000 ** rng.random())}", "who": rng.choice(["", rng.randbytes(2).hex()]),
             "n": rng.choice(["", "", "1", "-2.5", "1e20", "0.10"])} for _ in range(40_000)]
    here.write("t.csv", as_csv(rows))
    groups = defaultdict(list)
    for row in rows:
        groups[row["k"]].append(row)
    table = []
    for key, group in sorted(groups.items()):
        numbers = [Decimal(row["n"]) for row in group if row["n"]]
        table.append([key, len(group), len({row["who"] for row in group} - {""}),
                      sum(numbers) if numbers else None, len({row["n"] for row in group} - {""})])

    def result(*more):
        lines = printed(here, "count", "--by", "k", "--distinct", "who", "--sum", "n", "--distinct",
                        "n", *options, *more, "t.csv").splitlines()
        return [[key, *(Decimal(cell) if cell else None for cell in cells)]
                for key, *cells in (line.split("\t") for line in lines)]

    assert result() == table
    by_sum = sorted(table, key=lambda row: (row[3] is None, -(row[3] or 0)))
    assert result("--order", "sum_n") == by_sum
    assert result("--order", "sum_n", "--top", 500, "--min-count", 2) == [
        row for row in by_sum if row[1] >= 2][:500]
    assert result("--order", "distinct_who", "--top", 9) == sorted(table, key=lambda r: -r[2])[:9]


def test_distinct_alone(here):
    here.write("t.csv", "k,v\na,1\na,1.0\na,1\nb,\n")
    here.run("count", "--by", "k", "--distinct", "v", "t.csv", "-o", "out.csv")
    assert (here.path / "out.csv").read_text() == "k,count,distinct_v\na,3,2\nb,1,0\n"
    assert printed(here, "count", "--distinct", "k", "t.csv") == "4\t2\n"
    assert printed(here, "count", "--distinct", "k", "--where", "k=z", "t.csv") == "0\t0\n"


@pytest.mark.parametrize("sample, cells, refused", [
    ("$1,234.50", {"$1,234,567.89": "1234567.89", "1234": "1234", "-$5": "-5", "$-5": "-5",
                   "($1,000.10)": "-1000.10", " $ (5) ": "-5", "$.5": "0.5", "1e3": "1000",
                   "$1,000,000,000,000,000,000,001": "1000000000000000000001"},
     ["1,23", "1,2345", "1234,567", "0,123", "5$", "\u20ac5", "(5", "(-5)", "$", "1,000,"]),
    ("1.234,50 \u20ac", {"1.234,5 \u20ac": "1234.5", "1.234": "1234", "-7,25\xa0\u20ac": "-7.25"},
     ["1.5", "1,234.5"]),
    ("1 234,5", {"1 234 567,5": "1234567.5", "1\xa0000": "1000", "1\u202f000": "1000"}, ["1 23"]),
    ("CHF 1'234.50", {"CHF 12'000": "12000"}, ["12,000"])])
def test_number_format(here, sample, cells, refused):
    job = ["count", "--by", "k", "--sum", "n", "--number-format", sample, "t.csv"]
    here.write("t.csv", as_csv([{"k": i, "n": cell} for i, cell in enumerate(cells)]))
    assert re.findall(r"\S+$", printed(here, *job), re.M) == list(cells.values())
    ranked = sorted(range(len(cells)), key=lambda i: Decimal(list(cells.values())[i]))
    assert re.findall(r"^\d+", printed(here, "sort", "--by", "n:n", *job[-3:]), re.M) == [
        str(i) for i in ranked]
    assert printed(here, *job, "--where", "n>1200").count("\n") == Counter(
        Decimal(value) > 1200 for value in cells.values())[True]
    for cell in refused:
        here.write("t.csv", as_csv([{"k": 1, "n": cell}]))
        assert "line 2: the field n is" in here.run(*job, status=1).err


@pytest.mark.parametrize("sample", [",234.50", "1,234", "#,##0.00", "1.234.5", "1,000.00"])
def test_a_sample_must_show_the_one_number(here, sample):
    assert "1234.5" in here.run("count", "--number-format", sample, "-", status=2).err


def test_a_format_never_rereads_a_plain_point(here):
    here.write("t.jsonl", '{"typed": 1.125, "text": "1.125,5"}\n')
    german = ["--number-format", "1.234,5", "t.jsonl"]
    assert printed(here, "count", "--sum", "text", *german) == "1\t1125.5\n"
    for job in ["count", "--sum=typed"], ["sort", "--by=typed:n"], ["sort", "--where=typed>2"]:
        assert "may be a plain number" in here.run(*job, *german, status=1).err
    both = ["--number-format=1,234.5", "--decimal-comma"]
    for options in both, both[::-1]:
        assert "Leave out --decimal-comma" in here.run("count", *options, "-", status=2).err


def test_the_advice_for_a_padded_cell_works(here):
    here.write("t.csv", "k,v\na,1\nb, n/a\n")
    assert "--missing ' n/a'" in here.run("count", "--sum", "v", "t.csv", status=1).err
    assert printed(here, "count", "--sum", "v", "--missing", " n/a", "t.csv") == "2\t1\n"


def test_one_input_prints(here):
    here.write("a", "b a\na\n")
    assert printed(here, "wordcount", "a") == "a\t2\nb\t1\n"
    assert printed(here, "sort", "a") == "a\nb a\n"
    assert printed(here, "grep", "a", "a") == printed(here, "grep", "a", "-", "a") == "2\ta\n"
    assert printed(here, "grep", "-e", "-?b", "a", "a") == "2\tb\n"
    assert here.names() == ["a"]
    here.run("grep", "a", "b", "-o", "old.txt")
    here.run("grep", "-e", "b", "a", "-o", "new.txt")
    assert (here.path / "old.txt").read_text() == (here.path / "new.txt").read_text() == "1\tb\n"


@pytest.mark.parametrize("args, nearest", [
    (["wordcuont"], "wordcount"), (["word-count"], "wordcount"), (["split"], "splits"),
    (["wordcount", "--feild", "text"], "--field"), (["wordcount", "--min_count=2"], "--min-count"),
    (["wordcount", "--stopwords", "f"], "--stop-words"), (["count", "--dist", "k"], "--distinct"),
    (["splits", "--max-split-size", "1"], "--max-split")])
def test_an_unknown_name_gets_its_nearest_relative(here, args, nearest):
    assert f"Did you mean {nearest}?" in here.run(*args, status=2).err


def test_notices_come_last(here):
    here.write("in/a", "x\n")
    here.write("in/_b", "y\n")
    lines = here.run("wordcount", "in", "out").err.splitlines()
    assert lines[0].startswith("wordcount: ") and lines[-1].startswith("splitmr: skipped 1 file")


@pytest.mark.parametrize("cells, total", [("inf inf 1", "Infinity"), ("-inf 1 -inf", "-Infinity"),
                                          ("inf -inf inf", "NaN"), ("1 -1 1", "1")])
def test_a_sum_of_infinities_does_not_depend_on_asking_for_extremes(here, cells, total):
    here.write("in", cells.replace(" ", "\n"))
    assert printed(here, "count", "--sum", 1, "in") == f"3\t{total}\n"
    assert printed(here, "count", "--sum", 1, "--max", 1, "in").startswith(f"3\t{total}\t")
