"""How a table is read: its header, its quotes, its bad rows, and what is said about them."""

import csv
import gzip
import io
import json
import random
from collections import Counter

import pytest

SPLIT_SIZES = (1, 7, 10**6)


def run(here, name, text, args, status=0, job="count"):
    """Runs a job at several split sizes, which must all give one result and one message."""
    here.write(name, text)
    runs = [here.run(job, "-q", *args.split(), "--max-split", size, "--threads", 1, name, "-",
                     status=status) for size in SPLIT_SIZES]
    # A failure starts with its map's number and bytes.
    assert len({(done.stdout, done.err.split(") failed: ")[-1]) for done in runs}) == 1
    return runs[0].stdout.decode(), runs[0].err


FILM = 'id\tt\tkind\n1\t"Go now\tfilm\n2\tRain\tshow\n3\tMy 12"\tfilm\n'
NOTE = "id,note,city,n\n1,ok,Oslo,5\n2,two\nlines,Rome,7\n"


@pytest.mark.parametrize("name, text, args, status, said, way_out, result", [
    ("a.csv", "# fields: site, kind, n\nkind,site,n\nx,A,1\n", "--by kind", 2,
     'line 1, "# fields: site, kind, n", or line 2, "kind,site,n"', "--skip-lines 1", "x\t1\n"),
    ("a.csv", "Filter:;Region\nRegion;Item\nNord;Tee\n", "--by Region", 2, "could be line 1",
     "--skip-lines 1", "Nord\t1\n"),
    ("a.csv", "Report,2024\ncity,n\nOslo,1\n", "--by city", 2, "with the fields: Report, 2024",
     "--skip-lines 1", "Oslo\t1\n"),
    ("a.csv", "ID\nid;t\n1;a\n", "--by id", 2, "could be line 1", "--skip-lines 1", "1\t1\n"),
    ("a.csv", "url\na;1\nb;2\n", "--by url", 2, "could be", "--skip-lines 0", "a;1\t1\nb;2\t1\n"),
    ("a.csv", "a,1\na,2\n", "", 2, "--header or", "--no-header", "a,1\t1\na,2\t1\n"),
    ("a.csv", NOTE, "--by id", 1, "line 3: the row has 2 cells", "--bad-rows skip", "1\t1\n"),
    ("a.csv", "k,n\na,1\nb", "--by k --sum n", 1, "line 3", "--bad-rows pad", "a\t1\t1\nb\t1\t\n"),
    ("a.csv", "k,n\na,1\n\nSource: us\n", "--by k", 1, "line 4", "--bad-rows skip", "a\t1\n"),
    ("a.csv", "k,n\na,1\nb,c,2\n", "--by k --bad-rows pad", 1, "has 3 cells", "--bad-rows skip",
     "a\t1\n"),
    ("a.tsv", FILM, "--by kind", 1, "two ways", "--quotes none", "film\t2\nshow\t1\n"),
    ("a.tsv", FILM, "--by kind", 1, "two ways", "--quotes double", "film\t1\n"),
    ("a.tsv", 'n\tt\n1\t"Heroes" (live)\n', "--by t", 1, "line 2", "--quotes none",
     '"Heroes" (live)\t1\n'),
    ("a.tsv", 'n\tt\n1\t"Go\n2\tx\n', "--by t", 1, "never closed", "--quotes none",
     '"Go\t1\nx\t1\n'),
    ("a.csv", 'n,t\n1,"12\\" pan"\n', "--by t", 1, "line 2", "--quotes backslash", '12" pan\t1\n'),
    ("a.csv", 't,n\n"5\\", red",1\n', "--by t", 1, "line 2", "--quotes backslash", '5", red\t1\n'),
    ("a.txt", "a,x\nb,y\n", "--by 2", 2, "no record has the field 2", "-t ,", "x\t1\ny\t1\n"),
    ("a.txt", "a,x\nb,y\n", "--by 2 --no-header", 2, "field 2", "--input-format csv",
     "x\t1\ny\t1\n"),
    ("a.txt", "t\nk,n\na,1\n", "--by k --skip-lines 1", 2, "plain text", "--input-format csv",
     "a\t1\n"),
    ("a.jsonl", '{"k":1}\n{"k":\n', "--by k", 1, "line 2", "--bad-rows skip", "1\t1\n"),
    ("a.csv", "n\n1\n-\n", "--sum n", 1, "not a number", "--missing -", "2\t1\n"),
    ("a.csv", "n\n1,5\n2,5\n", "--sum n --decimal-comma", 1, "one column", "-t \\0", "2\t4.0\n"),
    ("a.csv", "k;n\na;1,5\n", "--sum n", 1, "not a number", "--decimal-comma", "1\t1.5\n"),
])
def test_a_refusal_names_a_way_out_that_works(here, name, text, args, status, said, way_out,
                                              result):
    _, message = run(here, name, text, args, status)
    assert said in message
    assert ("-t" if way_out.startswith("-t ") else way_out) in message
    assert run(here, name, text, f"{args} {way_out}")[0] == result


@pytest.mark.parametrize("name, text, args, said", [
    ("a.csv", "id,kind\n1,town\n2,city\n3,town\n", "--by city", "with the fields: id, kind"),
    ("a.csv", "id,kind,t\n1,city,\n2,town,b\n", "--by city", "with the fields: id, kind, t"),
    ("a.csv", "t\nk,n\na,1\n", "--by k --skip-lines 0", "no field k. Its fields are: t"),
    ("a.csv", "k,n\na,1\n", "--by k --skip-lines 5", "no header after --skip-lines 5"),
    ("a.csv", "a,1\n", "--by 3 --no-header", "the field 3. The first row has 2 cells"),
    ("a.jsonl", '[{"k":1},{"k":2}]\n', "--by k", "JSON array"),
    ("a.jsonl", '[\n  {"k":1},\n  {"k":2}\n]\n', "--by k", "jq -c '.[]'"),
    ("a.jsonl", '{"k":1}{"k":2}', "--by k", "several objects, with no line ends"),
    ("a.jsonl", '{\n  "k": 1\n}\n', "--by k", "jq -c . FILE"),
    ("a.jsonl", '{"Key":1}\n{"KEY":1}\n', "--by key", "The first lines have: Key, KEY"),
])
def test_what_cannot_be_read_is_explained(here, name, text, args, said):
    here.write(name, text)
    done = here.run("count", *args.split(), name, "-", status=None)
    assert done.returncode in (1, 2) and not done.stdout and said in done.err


@pytest.mark.parametrize("total, cell", [
    ("--sum", '"$2,058.98"'), ("--max", "2024-05-01"), ("--sum", "１２")])
def test_a_cell_with_digits_is_never_called_missing(here, total, cell):
    _, message = run(here, "a.csv", f"k,n\na,{cell}\n", f"{total} n", 1)
    assert "not a number" in message and "--missing" not in message


@pytest.mark.parametrize("name, text, args, result, notice", [
    ("a.csv", "# note\n" * 25 + "year,ppm\n2020,7\n", "--by year", "2020\t1\n",
     "skipped 25 lines above the header"),
    ("a.csv", "Sales,,\nk,n,x\na,1,2\n", "--by k", "a\t1\n", "skipped 1 line above"),
    ("a.csv", "\n,\nk,n\na,1\n", "--by k", "a\t1\n", ""),
    ("a.csv", 'a"\r\n"b\rk,n\na,1\n', "--by k --skip-lines 2", "a\t1\n", ""),
    ("a.csv", "title\na,1\nb,1\n", "--by 2 --no-header --skip-lines 1", "1\t2\n", ""),
    ("a.csv", "city,n\nOslo,1\ncity,n\nOslo,2\n\ufeffcity,n\n", "--by city", "Oslo\t2\n",
     "skipped 2 rows that repeated the header"),
    ("a.csv", '"a, x",b\n1,2\n\ufeff"a, x",b\n3,2\n', "--by b", "2\t2\n", "repeated the header"),
    ("a.csv", 'k,n\na,1\n"k","n"\nk,n,\nk,2\n', "--by k", "a\t1\nk\t1\n", "2 rows that repeated"),
    ("a.csv", "Sales,Q1,2024\nk,n,\na,1,\n", "--by k", "a\t1\n", "skipped 1 line above"),
    ("a.csv", "sep=;\nk;n\na;1\n" * 2, "--by k", "a\t2\n", "repeated the header"),
    ("a.csv", "1,2\n3,4,5\n6\n", "--by 1 --no-header --bad-rows skip", "1\t1\n", "2 bad rows"),
    ("a.csv", "word\nword\n", "--by word", "word\t1\n", ""),
    ("a.csv", "city,n\nOslo,1,\nOslo,2, ,\n", "--by city", "Oslo\t2\n", ""),
    ("a.csv", "city,n,\nOslo,1\n", "--by city", "Oslo\t1\n", ""),
    ("a.csv", 'score\n1\n""\n\n1\n', "--by score", "\t1\n1\t2\n", ""),
    ("a.csv", NOTE, "--by city --bad-rows pad", "\t1\n7\t1\nOslo\t1\n", "read 2 short rows"),
    ("a.csv", "a,1\nb\n", "--by 2 --no-header", "\t1\n1\t1\n", "field 2 is lacking in 1 record"),
    ("a.tsv", 'k\tt\na\t"one\ntwo"\n', "--by t", "one\\ntwo\t1\n", ""),
    ("a.txt", "a 1\nb\n", "--by 2 --sum 2", "\t1\t\n1\t1\t1\n", "field 2 is lacking in 1 record,"),
    ("a.txt", "x=1\nnone\n", "--pattern x=(.) --by 1", "1\t1\n", "skipped 1 record that --pattern"),
    ("a.jsonl", '{"t":1,"T":5000}\n{"T":7000}\n', "--sum t", "2\t1\n", "t is lacking in 1 record"),
    ("a.jsonl", '{"x":0}\n{"T":5}\n{"T":7}\n', "--sum t", "3\t12\n", "t is lacking in 1 record"),
    ("a.jsonl", '{"n":NaN}\n{"n":1.5}\n', "--sum n --mean n", "2\t1.5\t1.5\n", ""),
    ("a.jsonl", '{"n":-Infinity}\n{"n":1.5}\n', "--sum n --min n --max n --mean n",
     "2\t-Infinity\t-Infinity\t1.5\t-Infinity\n", ""),
    ("a.jsonl", '{"n":-Infinity}\n{"n":Infinity}\n', "--sum n", "2\tNaN\n", ""),
    ("a.jsonl", '{"n":NaN}\n{"n":Infinity}\n', "--by n", "Infinity\t1\nNaN\t1\n", ""),
    ("a.jsonl", r'{"t":"caf\u00e9 \ud83d \ude00\ud83d\ude00\\ud83d"}', "--by t",
     "café \ufffd \ufffd😀\\\\ud83d\t1\n", ""),
    ("a.jsonl", '{"a":{"b":1},"a":{"c":2}}\n{"a":{"b":1},"a":{"b":3}}\n{"a.b":4,"a":{}}',
     "--by a.b", "\t1\n3\t1\n4\t1\n", "lacking in 1 record"),
    ("a.jsonl", 'title\n{"K":1}\n', "--by k --skip-lines 1", "1\t1\n", ""),
])
def test_a_table_gives_its_result_and_q_hides_no_notice(here, name, text, args, result, notice):
    output, said = run(here, name, text, args)
    assert output == result
    assert notice in said and bool(notice) == bool(said)
    here.write(name + ".gz", gzip.compress(text.encode()))
    assert here.run("count", *args.split(), name + ".gz", "-").stdout.decode() == result


@pytest.mark.parametrize("name, text, args, result", [
    ("a.csv", "tag\nred\nprice|tag\ngreen\n", "--by tag", "tag\ngreen\nprice|tag\nred\n"),
    ("a.jsonl", '{"text":"a"}\n{"body":"b"}\n{"text":"a"}\n{"body":"c"}\n', "-u --by text",
     '{"body":"b"}\n{"body":"c"}\n{"text":"a"}\n'),
    ("a.jsonl", '{"n":Infinity}\n{"n":1e9999}\n{"n":NaN}\n{"n":-Infinity}\n', "--by n:n",
     '{"n":NaN}\n{"n":-Infinity}\n{"n":1e9999}\n{"n":Infinity}\n'),
])
def test_sort_keeps_every_row(here, name, text, args, result):
    assert run(here, name, text, args, job="sort")[0] == result


def test_each_file_of_json_has_its_own_spelling(here):
    here.write("in/a.jsonl", '{"Key":"x"}\n')
    here.write("in/b.jsonl", '{"KEY":"x"}\n' * 200_000 + '{"key":"y"}\n')
    assert here.run("count", "--by", "key", "in", "-").stdout == b"\t1\nx\t200001\n"


def test_the_first_mib_is_searched_whatever_the_memory(here):
    here.write("a.jsonl", '{"Name":"early"}\n' + '{"z":1}\n' * 120_000 + '{"name":"late"}\n')
    here.write("a.csv", "# note\n" * 130_000 + "name,n\nlate,1\n")
    for name in "a.jsonl", "a.csv":
        output = here.run("count", "--by", "name", "--memory", "5m", name, "-").stdout
        assert b"late\t1" in output and b"early" not in output


def test_a_job_that_reads_no_field_also_fails_at_bad_json(here):
    job = ("wordcount", "--input-format", "jsonl", "-", "-")
    assert "not valid JSON" in here.run(*job, input=b"1\nbad\n", status=1).err
    assert here.run(*job, "--bad-rows", "skip", input=b"1\nbad\n").stdout == b"1\t1\n"


def test_q_hides_no_notice_about_files_or_formulas(here):
    here.write("a", "=1+1\n")
    here.write("e.gz", "")
    said = here.run("wordcount", "-q", "a", "./a", "e.gz", "-o", "x.csv").err
    assert all(text in said for text in ("read again 1 file", "took as empty", "a formula"))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl"])
def test_a_table_that_count_wrote_reads_back_whole(here, suffix):
    keys = ["", " ", "k", "count", 'a "b"', "a,b", "a\tb", "two\nlines", "\\", "é"]
    here.write("in.jsonl", "".join(json.dumps({"k": key}) + "\n" for key in keys))
    here.run("count", "--by", "k", "in.jsonl", "-o", f"out.{suffix}")
    again = here.run("count", "--by", "k", "--sum", "count", f"out.{suffix}", "-").stdout
    assert again == here.run("count", "--by", "k", "in.jsonl", "-").stdout.replace(b"\n", b"\t1\n")


@pytest.mark.parametrize("seed", range(72))
def test_every_kind_of_quoting_and_bad_row_is_read_as_python_reads_it(here, seed):
    rng = random.Random(seed)
    quotes = ["double", "backslash", "none"][seed % 3]
    bad_rows = ["fail", "pad", "skip"][seed // 3 % 3]
    separator = rng.choice(",;\t|")

    def cell():
        text = "".join(rng.choices(f'ab""\\ {separator}\n\ré', k=rng.randrange(5)))
        bare = "".join(c for c in text if c not in f"{separator}\r\n")
        if quotes == "none":
            return bare
        if rng.random() < 0.5:  # Python's escapechar, unlike ours, works outside quotes too.
            return bare.lstrip('"\\').replace("\\", "" if quotes == "backslash" else "\\")
        if quotes == "backslash":
            text = text.replace("\\", "\\\\")
        escaped = rng.choice(['""', '\\"']) if quotes == "backslash" else '""'
        return '"' + text.replace('"', escaped) + '"'

    widths = [3] * 20 + rng.choice([[], [1, 2], [1, 2, 4, 5]])
    text = separator.join("xyz") + "".join(
        rng.choice(["\n", "\r\n", "\r"]) + separator.join(cell() for _ in range(rng.choice(widths)))
        for _ in range(rng.choice([20, 3000])))
    dialect = {"double": {}, "backslash": {"escapechar": "\\"}, "none": {"quoting": csv.QUOTE_NONE}}
    _, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True,
                          **dialect[quotes])
    rows = [row for row in rows if "".join(row).strip(" \t")]
    long = [row for row in rows if "".join(row[3:]).strip(" \t")]
    short = [row for row in rows if len(row) < 3]
    fails = {"fail": long + short, "pad": long, "skip": []}[bad_rows]
    kept = [(row + ["", ""])[:3] for row in rows if bad_rows == "pad" or row not in long + short]

    here.write("a.csv", text)
    size = rng.choice([1, 2, 5, 40] if len(text) < 1000 else [700, 20_000, 10**6])
    done = here.run("count", "-q", "--by", "x,y,z", "--quotes", quotes, "--bad-rows", bad_rows,
                    "--max-split", size, "a.csv", "-o", "out.jsonl", status=1 if fails else 0)
    if fails:
        assert "--bad-rows" in done.err
        return
    written = map(json.loads, (here.path / "out.jsonl").read_bytes().splitlines())
    assert {(r["x"], r["y"], r["z"]): r["count"] for r in written} == Counter(map(tuple, kept))
    if bad_rows == "skip" and long + short:
        assert f"skipped {len(long + short):,} bad row" in done.err
