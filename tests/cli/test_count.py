"""splitmr count, against Python's csv, json and decimal modules."""

import csv
import gzip
import io
import json
import random
from collections import Counter, defaultdict
from decimal import Decimal, getcontext
from fractions import Fraction

import pytest

getcontext().prec = 5000
TOTALS = ("--sum", "n", "--min", "n", "--max", "n", "--mean", "n")


def count(here, *args, **options):
    return here.run("count", *args, "-", **options).stdout.decode()


def refusal(here, *args, status=1, **options):
    return here.run("count", *args, "-", status=status, **options).err


def escaped(text):
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")


def random_number(rng):
    whole = str(rng.randrange(10 ** rng.choice([1, 1, 3, 17, 18, 30])))
    fraction = rng.choice(["", "", ".", ".5", ".10", ".001"])
    exponent = rng.choice([""] * 8 + ["e3", "E-2", "e+30", "e-300"])
    return rng.choice(["", "-"]) + whole + fraction + exponent


def random_settings(rng):
    return ("--max-split", rng.choice([1, 2, 3, 7, 40, 500, 10**6]), "--threads", rng.randint(1, 5),
            *rng.choice([(), (), ("--classic",)]))


def check_totals(output, rows):
    """`rows` are pairs of a key, as a tuple, and a number's text."""
    groups = defaultdict(list)
    for key, number in rows:
        groups[key].append(number)
    lines = output.split("\n")[:-1]
    assert len(lines) == len(groups)
    for line, key in zip(lines, sorted(groups, key=lambda key: [k.encode() for k in key])):
        *fields, rows, total, least, greatest, mean = line.split("\t")
        assert (fields, int(rows)) == ([escaped(k) for k in key], len(groups[key]))
        numbers = [Decimal(n) for n in groups[key] if n]
        if not numbers:
            assert [total, least, greatest, mean] == [""] * 4
            continue
        exact = [Decimal(total), Decimal(least), Decimal(greatest)]
        assert exact == [sum(numbers), min(numbers), max(numbers)]
        assert float(mean) == float(Fraction(sum(numbers)) / len(numbers))


@pytest.mark.parametrize("seed", range(60))
def test_a_table_is_read_as_python_reads_it_at_any_split_size(here, seed):
    rng = random.Random(seed)
    separator = rng.choice(",;\t|")

    def cell():
        text = "".join(rng.choices(f'ab"" {separator}\n\r\\\1é', k=rng.randrange(4)))
        is_bare = not text.startswith('"') and not set(text) & set(f"{separator}\r\n")
        return text if is_bare and rng.random() < 0.8 else '"' + text.replace('"', '""') + '"'

    text, rows = "", []
    for name in ("a.csv", "b.csv.gz")[:rng.randint(1, 2)]:
        order = rng.sample(["x", "y", "n", "pad"], 4)
        text = separator.join(order)
        for _ in range(rng.randrange(30)):
            cells = {"x": cell(), "y": cell(), "pad": cell(),
                     "n": rng.choice(["", random_number(rng), random_number(rng)])}
            text += rng.choice(["\n", "\r\n", "\r", "\n\n"])
            text += separator.join([cells[column] for column in order][:rng.choice([4, 4, 4, 2])])
        text += rng.choice(["", "\n", "\r\n"])
        table = csv.DictReader(io.StringIO(text, newline=""), delimiter=separator, strict=True,
                               restval="")
        rows += [((r["x"], r["y"]), r["n"]) for r in table if "".join(r.values()).strip(" \t")]
        here.write(f"in/{name}", gzip.compress(text.encode()) if ".gz" in name else text)
    args = ("--by", "x,y", *TOTALS, "--bad-rows", "pad", *random_settings(rng))
    check_totals(count(here, *args, "in"), rows)


@pytest.mark.parametrize("seed", range(16))
def test_long_tables_with_keys_of_every_length_have_exact_totals(here, seed):
    rng = random.Random(seed)
    is_csv = seed % 2 == 0
    letters = 'ab\1' + (';"\r\n' if is_csv else '"') * (seed % 4 < 2)
    keys = ["k" * rng.choice([0, 14, 30, 70]) + "".join(rng.choices(letters, k=rng.randrange(9)))
            for _ in range(rng.choice([30, 9000]))]
    rows = [((rng.choice(keys),), rng.choice([f"{rng.uniform(-99, 99):.{i % 4}f}", "", "7"]))
            for i in range(12_000)]

    def cell(text):
        is_bare = not is_csv or not (text.startswith('"') or set(text) & set(";\r\n"))
        return text if is_bare else '"' + text.replace('"', '""') + '"'

    endings = rng.choice([["\n"], ["\r\n"], ["\n", "\r", "\r\n"]])
    name = "a.csv" if is_csv else "a.txt"
    here.write(name, "".join(f"x;{cell(key)};{n}{rng.choice(endings)}" for (key,), n in rows))
    totals = [3 if word == "n" else word for word in TOTALS]
    check_totals(count(here, "-t;", "--no-header", "--by", 2, *totals, "--max-split",
                       rng.choice([3000, 10**7]), name), rows)


@pytest.mark.parametrize("header", ["--header", "--no-header"])
@pytest.mark.parametrize("size", [5000, 16384, 100_001])
def test_quotes_are_followed_through_a_long_file(here, size, header):
    rng = random.Random(size)
    cells = ['5" disk', '"' + 'k,1\n' * 9000 + '"', '"a ""b"", c"', '""""', "x"]
    chosen = rng.choices(cells, [50, 1, 50, 50, 50], k=3000)
    rows = [f"k{rng.randrange(3)},{cell}" for cell in chosen]
    here.write("a.csv", "\ufeff" + "\r\n".join(rows))
    keys = [row[:2] for row in rows if header == "--no-header" or row != rows[0]]
    expected = "".join(f"{key}\t{keys.count(key)}\n" for key in sorted(set(keys)))
    assert count(here, "--by", 1, header, "--max-split", size, "--threads", 3, "a.csv") == expected


@pytest.mark.parametrize("seed", range(12))
def test_nearby_quotes_never_mislead_a_reader(here, seed):
    """Each kind of cell fills a stretch of the file. The last four read as rows in either state."""
    rng = random.Random(seed)
    kinds = ["x", '"a, b"', '"' + 'k,""x""\n' * 3000 + '"', '5" disk', '"\\\\"',
             '""', '","', '"\nk,"', '"' + 'k,""\n' * 5000 + '"']
    rows = [(f"k{rng.randrange(3)}", cell) for cell in rng.choices(kinds, k=12)
            for _ in range(rng.randrange(40_000) // len(cell + "k0,\n") + 1)]
    here.write("a.csv", "".join(f"{key},{cell}\n" for key, cell in rows))
    expected = sorted(Counter(key for key, _ in rows).items())
    output = count(here, "--by", 1, "--no-header", "-t,", "--max-split", rng.choice([3000, 17_000]),
                   "--quotes", rng.choice(["double", "backslash"]), "a.csv")
    assert output == "".join(f"{key}\t{rows}\n" for key, rows in expected)


@pytest.mark.parametrize("fault", ['"b"c', '"b'])
def test_of_many_bad_quotes_the_first_is_named(here, fault):
    rows = '1,"a, b"\n' * 4000
    here.write("a.csv", "n,t\n" + rows + f"2,{fault}\n{rows}" * 30)
    message = refusal(here, "--sum", "n", "--max-split", 20_000, "--threads", 16, "a.csv")
    assert "a.csv, line 4002: the row has text after a closing quote" in message


def test_a_bad_quote_is_named_though_it_misleads_a_later_reader(here):
    """The bad row is valid only inside quotes, so the second split seems to start in a cell."""
    here.write("a.csv", "k,a\n" + "x,1\n" * 262_044 + '""y,1\n' + "x,1\n" * 200
               + 'x,"\nr,s,t\nu"\n' + "x,1\n" * 100_000)
    message = refusal(here, "--by", "k", "--threads", 2, "--max-split", 1_048_580, "a.csv")
    assert "line 262046: the row has text after a closing quote" in message


def test_a_row_that_is_just_too_long_is_named_in_any_split(here):
    row = '"x","y"\n'
    here.write("a.csv", "k,a\n" + row * 132_422 + '"x","' + "z" * 1_108_576 + '"\n' + row * 40_000)
    message = refusal(here, "--by", "k", "--memory", "8m", "--threads", 1, "--max-split", 1_058_576,
                      "a.csv")
    assert "line 132424: the row has a quote that is not closed within 1 MiB" in message


@pytest.mark.parametrize("seed", range(8))
def test_a_sum_is_the_same_with_and_without_the_extremes(here, seed):
    rng = random.Random(seed)
    long = ["1" + "0" * 18, "-" + "9" * 1000, "0." + "0" * 40, "-" + "0" * 30 + "7e9999", "inf"]
    here.write("a.csv", "k,n\n" + "".join(
        f"{rng.randrange(60)},{rng.choice([random_number(rng), rng.choice(long)])}\n"
        for _ in range(150)))
    lines = count(here, "--by", "k", "--sum", "n", "--max", "n", "a.csv").splitlines()
    assert count(here, "--by", "k", "--sum", "n", "a.csv").splitlines() == [
        line.rpartition("\t")[0] for line in lines]


def test_a_line_of_json_is_taken_only_if_python_takes_it(here):
    rng = random.Random(0)
    good = '{"a.b":"x", "a" : {"b":[1.5e3, "\\u00e9\\"", {}], "":null}, "c":[[], true, -0]}'
    pieces = [*'{}[]",:\\ \t0-.e\x01\0', "", "", "null", "\\ud800", "\\udc00", '"a"']
    lines = []
    for _ in range(20_000):
        at = rng.randrange(len(good))
        lines.append(good[:at] + rng.choice(pieces) + good[at + rng.choice([0, 1, 1, 2, 9]):])

    def is_valid(line):
        try:
            json.loads(line)
        except ValueError:
            return False
        return True

    here.write("a.jsonl", "\n".join([good, *lines]))
    kept = here.run("sort", "--by", "a.b", "--bad-rows", "skip", "a.jsonl", "-").stdout.decode()
    assert sorted(kept.split("\n")[:-1]) == sorted(filter(is_valid, [good, *lines]))


@pytest.mark.parametrize("seed", range(25))
def test_json_lines_are_read_as_python_reads_them(here, seed):
    rng = random.Random(seed)
    lines, rows = [], []
    spelling = rng.choice(["city", "City"])
    for i in range(rng.randint(1, 30)):
        city = rng.choice(["a", "é", 'q"\\\t\n', "😀", "", None, True, 12, [1, {"b": []}], {}])
        user = {"other": [{"city": 1}], spelling: city}
        if i > 0 and rng.random() < 0.2:
            user, city = rng.choice([{}, None, [], "text"]), None
        number = str(Decimal(random_number(rng)))
        user_text = json.dumps(user, ensure_ascii=rng.random() < 0.5)
        lines.append(f' {{"user" : {user_text} , "n": {number} }}' + rng.choice(["", "\n", "\r"]))
        key = city if isinstance(city, str) else "" if city is None else json.dumps(city)
        rows.append(((key,), number))
    here.write("a.jsonl", "\n".join(lines))
    check_totals(count(here, "--by", "user.city", *TOTALS, *random_settings(rng), "a.jsonl"), rows)


@pytest.mark.parametrize("line", [
    '{"a":1', '{"a":1}}', '{"a":1} {"a":2}', '{"a":1},{"a":2}', '{"a":1}][', '{"a":1,}', "{a:1}",
    '{"a":1,"b":[1 2]}', '{"a":1,"b":tru}', '{"a":01}', '{"a":1,"b":"\\x"}', '{"a":"b":1}',
    "]", ",", '{"a":1.}', '{"a":.5}', '{"a":1.2.3}', '{"a":00.5}', '{"a":1234567890123456x}',
    '{"a":nan}', '{"a":}', '{"a":1,"b":{"c"}}', '{"a":1,"b":[}]}',
    pytest.param("[" * 100_000, id="open"),
    pytest.param("[" * 100_000 + "]" * 100_000, id="deep"),
])
def test_a_bad_line_of_json_fails_with_its_place(here, line):
    here.write("a.jsonl", '{"a":1}\n\n' + line + '\n{"a":1}\n')
    assert "a.jsonl, line 3: the line is not valid JSON" in refusal(here, "--by", "a", "a.jsonl")


@pytest.mark.parametrize("lines", [
    ['{"a":1', '"b":2}'], ['{"a":"x', 'y"}'], ["[1", "2]"], ['{"a":1},{"a":[2', "3]}"],
])
def test_lines_that_are_json_only_together_are_each_bad(here, lines):
    here.write("a.jsonl", "\n".join(['{"a":1}'] * 3 + lines + ['{"a":1}'] * 3))
    assert "a.jsonl, line 4: the line is not valid JSON" in refusal(here, "--by", "a", "a.jsonl")
    assert count(here, "--by", "a", "--bad-rows", "skip", "a.jsonl") == "1\t6\n"


CLEAN = 'id,t\n1,"a\nb"\n2,"c ""d"", e"\n1,5" disk\n'


@pytest.mark.parametrize("size", [1, 9, 1000])
@pytest.mark.parametrize("data", [
    CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace(",", ";"),
    CLEAN.replace(",", "\t"), '"Q1" report, by id\n\n' + CLEAN, "sep=;\n" + CLEAN.replace(",", ";"),
    ",\n" + CLEAN.replace("\n2", "\n\n,\n ,\n2"), CLEAN.replace("id", " ID "),
    CLEAN.encode("utf-16"), CLEAN.replace("id,t", '"id","t"'), CLEAN.rstrip("\n"),
    "# note\n" * 25 + CLEAN, CLEAN + "\ufeffid,t\n",
])
def test_a_table_as_people_save_it_gives_the_clean_result(here, data, size):
    here.write("a.CSV", data)
    assert count(here, "--by", "id", "--max-split", size, "a.CSV") == "1\t2\n2\t1\n"
    assert count(here, "--by", "id", "--input-format", "csv", "-",
                 input=(here.path / "a.CSV").read_bytes()) == "1\t2\n2\t1\n"


def test_what_is_skipped_is_counted(here):
    here.write("a.csv", "Title\n\nid,t\n1,a\n\n,\n")
    counters = here.json("count", "--by", "id", "--max-split", 2, "a.csv", "out")["counters"]
    assert counters["INPUT.LINES_ABOVE_HEADER"] == counters["INPUT.BLANK_ROWS"] == 2
    assert counters["MAP_INPUT_RECORDS"] == 1


@pytest.mark.parametrize("size", [2, 1000])
@pytest.mark.parametrize("text, message", [
    ('n,t\n1,a\n2,"b\n3,c\n', "a.csv, line 3: the row has a quote that is never closed"),
    ('n,t\n1,"a\nb"\n2,b,c\n', "a.csv, line 4: the row has 3 cells"),
    ('n,t\n1,a\n2,"b"c\n3,"d\n', "a.csv, line 3: the row has text after a closing quote"),
    ("n\n1\nn/a\n2\n", 'a.csv, line 3: the field n is "n/a", which is not a number. If it stands '
                       "for none, add --missing n/a"),
    ("n;t\r\n1,5;a\r\n", "add --decimal-comma"), ("n\n1e99999\n", "not a number"),
    ('n\n"1,200.00"\n', "--number-format"),
])
def test_a_bad_row_fails_with_its_place(here, text, message, size):
    here.write("a.csv", text)
    assert message in refusal(here, "--sum", "n", "--max-split", size, "a.csv")


def test_a_quote_that_is_never_closed_stays_within_the_memory(here):
    here.write("a.csv", 'n\n"' + "1\n" * 3_000_000)
    assert "line 2: the row has a quote" in refusal(here, "--sum", "n", "--memory", "16m", "a.csv")


@pytest.mark.parametrize("name, text, args, message", [
    ("a.csv", "Title\nid;city\n", ("--by", "town"), "no field town. Its fields are: id, city"),
    ("a.csv", "id,city\n", ("--by", 3, "--header"), "no field 3"),
    ("a.csv", "id,city\n", ("--by", 1), "--header or --no-header"),
    ("a.csv", "id,2\n", ("--by", 2, "--header"), "Write =2"),
    ("a.csv", "ID,Id\n", ("--by", "id"), "both named"),
    ("a.csv", "1,5;2,5\n", ("--by", 1, "--no-header"), "Say which with -t"),
    ("a.csv", "Title\na;b\n1;2\n", ("--by", 1, "--header"), "--skip-lines 1 for the second"),
    ("a.csv", "a;b\n", ("--by", "a", "--delimiter", ";"), "use -t"),
    ("a.txt", "id,city\n", ("--by", "id"), "--input-format csv"),
    ("a.txt", "id city\n", ("--by", 1, "--header"), "--input-format csv"),
    ("a.txt", "a\n", ("--by", 0), "not a field"),
    ("a.txt", "a\n", ("--by", "b", "--pattern", "(?P<a>.)(.)"), "Its groups are: a, 2"),
    ("a.jsonl", '{"user":{"city":1}}\n', ("--by", "city"), "lines have: user, user.city"),
])
def test_a_field_that_is_unknown_or_ambiguous_is_refused(here, name, text, args, message):
    here.write(name, text)
    assert message in refusal(here, *args, name, status=2)


@pytest.mark.parametrize("name, text, args, expected", [
    ("a.csv", "n\n0.1\n0.2\n", ("--sum", "n"), "2\t0.3\n"),
    pytest.param("a.csv", "n\n1e9999\n-1e-9999\n", ("--sum", "n"),
                 f"2\t{'9' * 9999}.{'9' * 9999}\n", id="huge and tiny"),
    ("a.csv", "n\n", ("--sum", "n"), "0\t\n"),
    ("a.csv", "n\n1\nN/A\n2\n", ("--sum", "n", "--missing", "n/a"), "3\t3\n"),
    ("a.csv", "k;n\na;1,5\na;2\n", ("--mean", "n", "--decimal-comma"), "2\t1.75\n"),
    ("a.csv", "sep=;\r\na;b\r\n1,5;2\r\n", ("--by", 1, "--header"), "1,5\t1\n"),
    ("a.jsonl", '{"t":"\\ud83d","a":"x\\u0041"}\n', ("--by", "a"), "xA\t1\n"),
    ("a.csv", "2024,n\nx,1\n", ("--by", "=2024"), "x\t1\n"),
    ("a.csv", '"a,b",n\nx,1\n', ("--by", "a\\,b"), "x\t1\n"),
    ("a.tsv", "a,b\tn\nx,y\t1\n", ("--by", 1, "--header"), "x,y\t1\n"),
    ("a.txt", "b\na\tc\nb\n\n", (), "\t1\na\\tc\t1\nb\t2\n"),
    ("a.txt", " a  1\nb\t2\na 3\nc\n", ("--by", 1, "--max", 2), "a\t2\t3\nb\t1\t2\nc\t1\t\n"),
    ("a.txt", "a::1\nb::2\nb::\n", ("-t", "::", "--by", 1, "--top", 1, "--sum", 2), "b\t2\t2\n"),
    ("a.txt", "é=1 x=2\nnone\né=3\n", ("--pattern", r"(?P<k>\w)=(\d)", "--by", "k", "--sum", 2),
     "é\t2\t4\n"),
    ("a.jsonl", '[1,["x"]]\n7\n', ("--by", "2.1"), "\t1\nx\t1\n"),
])
def test_examples(here, name, text, args, expected):
    here.write(name, text)
    assert count(here, *args, name) == expected


@pytest.mark.parametrize("seed", range(6))
def test_fields_of_plain_text_are_those_of_a_split_at_whitespace(here, seed):
    rng = random.Random(seed)
    gaps = [" "] * rng.choice([1, 50]) + ["", "  ", "\t", " \f"]
    edges = [""] * rng.choice([1, 50]) + [" ", "\t"]
    lines = [rng.choice(edges) + rng.choice(gaps).join(rng.choices("abc", k=rng.randrange(5)))
             + rng.choice(edges) for _ in range(20_000)]
    here.write("in", "".join(line + rng.choice(["\n", "\r\n"]) for line in lines))
    done = here.run("count", "--by", "1,3", "in", "-")
    keys = Counter("\t".join((line.split() + [""] * 3)[:3:2]) for line in lines)
    assert done.stdout.decode() == "".join(f"{key}\t{n}\n" for key, n in sorted(keys.items()))
    assert f"field 1 is lacking in {sum(not line.split() for line in lines):,} " in done.err


def test_keys_may_exceed_the_memory(here):
    here.write("a.txt", "".join(f"{n % 100_000:040} {n}.5\n" for n in range(200_000)))
    output = count(here, "--by", 1, "--sum", 2, "--memory", "8m", "a.txt")
    assert output == "".join(f"{n:040}\t2\t{2 * n + 100_001}.0\n" for n in range(100_000))
