"""The text of each type, and how a field is found."""

import datetime as dt
import uuid
from decimal import Decimal

import pyarrow as pa
import pytest
from parquet_files import lines, records, write

NOON = dt.datetime(2024, 2, 29, 12, 30, 5)
ID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
WIDE = "-" + "9" * 70 + ".000001"

# A type, a value, and its text. In a row's JSON, the first kind is bare and the second is quoted.
BARE = [
    (pa.bool_(), True, "true"),
    (pa.bool_(), False, "false"),
    (pa.int8(), -128, "-128"),
    (pa.int16(), -32768, "-32768"),
    (pa.int32(), -2**31, "-2147483648"),
    (pa.int64(), -2**63, "-9223372036854775808"),
    (pa.uint8(), 255, "255"),
    (pa.uint16(), 65535, "65535"),
    (pa.uint32(), 2**32 - 1, "4294967295"),
    (pa.uint64(), 2**64 - 1, "18446744073709551615"),
    (pa.float16(), 1.5, "1.5"),
    (pa.float32(), 0.1, "0.1"),
    (pa.float64(), 0.1 + 0.2, "0.30000000000000004"),
    (pa.float64(), 3.0, "3.0"),
    (pa.float64(), -0.0, "-0.0"),
    (pa.float64(), 1e300, "1e+300"),
    (pa.float64(), float("nan"), "NaN"),
    (pa.float64(), float("inf"), "Infinity"),
    (pa.float32(), float("-inf"), "-Infinity"),
    (pa.decimal32(5, 2), Decimal("-0.05"), "-0.05"),
    (pa.decimal128(20, 0), Decimal(10**19), "10000000000000000000"),
    (pa.decimal128(20, 10), Decimal(0), "0.0000000000"),
    (pa.decimal256(76, 6), Decimal(WIDE), WIDE),
    (pa.duration("ms"), 1500, "1500"),
    (pa.list_(pa.int32()), [1, None, 3], "[1,null,3]"),
    (pa.large_list(pa.list_(pa.string())), [["a"], [], None], '[["a"],[],null]'),
    (pa.list_(pa.date32()), [NOON.date()], '["2024-02-29"]'),
    (pa.map_(pa.string(), pa.int8()), [("a", 1), ("b", None)], '{"a":1,"b":null}'),
    (pa.map_(pa.int8(), pa.string()), [(7, "x")], '{"7":"x"}'),
    (pa.struct([("a", pa.int8()), ("b", pa.string())]), {"a": 1}, '{"a":1,"b":null}'),
]
QUOTED = [
    (pa.string(), "café 中", "café 中"),
    (pa.large_string(), "large", "large"),
    (pa.string_view(), "a view of more than twelve bytes", "a view of more than twelve bytes"),
    (pa.dictionary(pa.int8(), pa.string()), "category", "category"),
    (pa.binary(), b"bytes", "bytes"),
    (pa.binary(3), b"abc", "abc"),
    (pa.json_(), "[1]", "[1]"),
    (pa.uuid(), ID.bytes, str(ID)),
    (pa.date32(), dt.date(1, 1, 1), "0001-01-01"),
    (pa.date32(), -719_529, "-0001-12-31"),
    (pa.date64(), dt.date(1969, 12, 31), "1969-12-31"),
    (pa.time32("ms"), dt.time(1, 2, 3, 4000), "01:02:03.004000"),
    (pa.time64("ns"), 1, "00:00:00.000000001"),
    (pa.timestamp("s"), NOON, "2024-02-29T12:30:05"),
    (pa.timestamp("ns"), NOON, "2024-02-29T12:30:05"),
    (pa.timestamp("us"), -1, "1969-12-31T23:59:59.999999"),
    (pa.timestamp("ms", "+09:00"), 0, "1970-01-01T00:00:00+00:00"),
]
TYPES = [(*case, case[2]) for case in BARE] + [(*case, f'"{case[2]}"') for case in QUOTED]


@pytest.mark.parametrize("kind, value, text, in_json", TYPES, ids=[case[2][:30] for case in TYPES])
def test_each_type_has_its_text_and_a_null_has_none(here, kind, value, text, in_json):
    write(here, "in", {"v": pa.array([None, value], kind)})
    assert [row["value"] for row in records(here, "in")] == ['{"v":null}', f'{{"v":{in_json}}}']
    assert lines(here, "count", "--by", "v", "in") == ["\t1", f"{text}\t1"]


def test_a_column_of_only_nulls_is_there_and_empty(here):
    write(here, "in", {"v": pa.nulls(2)})
    assert lines(here, "count", "in") == ['{"v":null}\t2']
    assert lines(here, "count", "--by", "v", "in") == ["\t2"]


def test_sparks_old_timestamps_are_read_past_the_year_2262(here):
    times = pa.array([dt.datetime(9999, 12, 31, 1, 2, 3, 4)])
    write(here, "in", {"v": times}, use_deprecated_int96_timestamps=True)
    assert lines(here, "count", "--by", "v", "in") == ["9999-12-31T01:02:03.000004\t1"]


def test_json_escapes_what_it_must_and_a_field_keeps_its_bytes(here):
    write(here, "in", {'a"b': ['"\\\n\r\t\0é'], "raw": [b"a\xff\xc3\xa9"]})
    row = r'{"a\"b":"\"\\\n\r\t\u0000é","raw":"a\\xFF\\xC3\\xA9"}'
    assert records(here, "in")[0]["value"] == row
    assert here.run("wordcount", "--field", "raw", "in").stdout == b"a\xff\xc3\xa9\t1\n"


def test_sums_are_exact_and_leave_out_nulls(here):
    write(here, "in", {"n": [2**63 - 1, None, 2**63 - 1], "d": [Decimal("0.10")] * 3})
    assert lines(here, "count", "--sum", "n", "--sum", "d", "in") == [f"3\t{2**64 - 2}\t0.30"]


PEOPLE = {
    "id": [1, 2, 3],
    "User": [{"name": "b", "home": {"city": "Oslo"}}, None, {"name": "a", "home": None}],
    "a.b": ["z", "y", "x"],
}


@pytest.mark.parametrize("field, cells", [
    ("User.name", ["b", "", "a"]),
    ("user.HOME.city", ["Oslo", "", ""]),
    ("User.home", ['{"city":"Oslo"}', "", ""]),
    ("a.b", ["z", "y", "x"]),
    ("3", ["z", "y", "x"]),
    ("ID", ["1", "2", "3"]),
])
def test_a_field_is_a_column_a_path_or_a_number_in_any_case(here, field, cells):
    write(here, "in", PEOPLE)
    counted = lines(here, "count", "--by", f"id,{field},User.name", "in")
    assert [line.split("\t")[1] for line in counted] == cells
    # sort finds the field in the row's JSON, and count does not.
    done = here.run("sort", "--stable", "--by", field, "in", "-")
    assert [int(row[6:7]) - 1 for row in done.stdout.splitlines()] == sorted(
        range(3), key=cells.__getitem__)
    assert "lack" not in done.err.lower()


def test_of_names_that_differ_only_in_case_the_exact_one_is_taken(here):
    write(here, "in", {"ab": ["lower"], "AB": ["upper"]})
    assert lines(here, "count", "--by", "AB,ab", "in") == ["upper\tlower\t1"]
    assert "both named Ab" in here.run("count", "--by", "Ab", "in", status=2).err


@pytest.mark.parametrize("job", ["count", "sort"])
@pytest.mark.parametrize("field", ["absent", "4", "User.age"])
def test_a_field_that_no_file_has_is_refused_with_those_that_there_are(here, job, field):
    write(here, "in", PEOPLE)
    message = here.run(job, "--by", field, "in", "out", status=2).err
    assert f"the field {field}." in message and "id, User, a.b, User.name" in message
    assert here.names() == ["in"]


def test_files_whose_schemas_differ_are_matched_by_name(here):
    write(here, "in/a", {"key": ["x", "y"], "n": pa.array([1, 2], pa.int8())})
    write(here, "in/b", {"N": [0.5], "more": [True], "key": ["x"]})
    write(here, "in/c", {"key": ["y"]})
    here.write("in/d.jsonl", '{"n": 10, "key": "y"}\n')
    done = here.run("count", "-q", "--by", "key", "--sum", "n", "in", "-")
    assert done.stdout == b"x\t2\t1.5\ny\t3\t12\n"
    assert "1 record" in done.err
