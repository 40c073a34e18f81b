"""splitmr check catches each classic mistake, and passes its corrected twin."""

import gzip
import json

import pytest
from conftest import BUILD
from python_jobs import WORD_COUNT, write_job

READINGS = "city,t\n" + "".join(f"{'abcde'[i * i % 7 % 5]},{i * 37 % 101 / 10}\n"
                                for i in range(40))
PARSE = """
def mapper(self, _, line):
    if line != "city,t":
        yield line[0], float(line[2:])
"""
MEAN = "def mean(self, key, values): values = list(values); yield key, sum(values) / len(values)\n"
PYTHON = {
    "a mean as combiner": ("combiner", PARSE + MEAN + "combiner = reducer = mean", """
def mapper(self, _, line):
    if line != "city,t":
        yield line[0], (float(line[2:]), 1)
def combiner(self, key, values):
    yield key, [sum(column) for column in zip(*values)]
def reducer(self, key, values):
    total, count = map(sum, zip(*values))
    yield key, total / count
"""),
    "a combiner that counts": ("combiner", WORD_COUNT + """
def mapper(self, _, line): yield line[0], 1
def combiner(self, word, ones): yield word, len(list(ones))
""", WORD_COUNT),
    "a header dropped by position": ("maps", """
def mapper(self, _, line):
    if hasattr(self, "started"):
        yield line, 1
    self.started = True
""", PARSE),
    "a reliance on value order": (
        "value_order", PARSE + "def reducer(self, key, values): yield key, next(values)",
        PARSE + "def reducer(self, key, values): yield key, next(values)\nSORT_VALUES = True"),
    "a total kept in each mapper": ("maps", *["""
total = 0
def mapper(self, _, line): self.total += 1
def mapper_final(self): yield "lines", self.total
""" + end for end in ("", "def reducer(self, key, values): yield key, sum(values)")]),
    "a ranking across keys": ("reduces", *[PARSE + """
best = (0, "")
def reducer(self, key, values): self.best = max(self.best, (max(values), key))
def reducer_final(self): yield self.best
""" + end for end in ("", "JOBCONF = {'mapreduce.job.reduces': 1}")]),
    "chance": ("nothing", "def mapper(self, _, line): yield line, os.urandom(8).hex()", """
def mapper(self, _, line): self.best = max(getattr(self, "best", ""), line)
def mapper_final(self): yield None, self.best  # It needs a record in each split.
def reducer(self, key, values): yield key, max(values)
"""),
    "a total in a later step": ("maps", *[PARSE + f"""
total = 0
def steps(self): return [MRStep(mapper=self.mapper), MRStep(mapper=self.add, mapper_final=self.end,
                                                            reducer={reducer})]
def add(self, key, value): self.total += value
def end(self): yield None, self.total
def join(self, key, values): yield key, sum(values)
""" for reducer in ("None", "self.join")]),
}
SUM = "$1 != k && NR > 1 { print k, n; n = 0 } { k = $1; n += $2 }"
STREAMING = {
    "a reducer that forgets its last group": (
        "reduces", ("-mapper", "tr , '\\t'", "-reducer", f"awk '{SUM}'"),
        ("-mapper", "tr , '\\t'", "-reducer", f"awk '{SUM} END {{ print k, n }}'")),
    "a header dropped by position": (
        "maps", ("-mapper", "tail -n +2"), ("-mapper", "tail -n +2", "--input-format", "csv")),
    "a reliance on value order": ("value_order", *[
        ("-mapper", "tr , '\\t'", "-reducer", "awk '$1 != k { print } { k = $1 }'", *more)
        for more in ((), ("--value-order", "sorted"))]),
}


@pytest.fixture(autouse=True)
def readings(here, monkeypatch):
    here.write("in", READINGS)
    (here.path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(here.path / "temp"))
    yield
    assert here.names("temp") == []


def check(here, *args):
    done = here.run("check", "--json", *args, status=None)
    assert done.stdout, done.err
    result = json.loads(done.stdout)
    assert done.returncode == (0 if result["passed"] else 1)
    assert result["passed"] == (not result["findings"])
    return result


def varied(here, *args):
    return [finding["varied"] for finding in check(here, *args)["findings"]]


@pytest.mark.parametrize("name", PYTHON)
def test_mistakes_in_python(here, name):
    kind, wrong, mended = PYTHON[name]
    write_job(here, wrong)
    assert varied(here, "python", "job.py", "in") == [kind]
    write_job(here, mended)
    assert varied(here, "python", "job.py", "in") == []


@pytest.mark.parametrize("name", STREAMING)
def test_mistakes_in_streaming(here, name):
    kind, wrong, mended = STREAMING[name]
    assert varied(here, "streaming", "-input", "in", *wrong) == [kind]
    assert varied(here, "streaming", "-input", "in", *mended) == []


@pytest.mark.parametrize("job", [
    ("wordcount", "--top", 3, "in"),
    ("grep", "in", "[0-9]"),
    ("sort", "-t,", "-k1,1", "-u", "in"),
    ("sort", "--input-format", "csv", "--by", "t:n", "in"),
    ("count", "--input-format", "csv", "--by", "city", "--mean", "t", "in"),
    (BUILD / "examples/inverted_index", "in"),
], ids=lambda job: str(job[0]).rpartition("/")[2])
def test_correct_jobs_pass(here, job):
    assert varied(here, *job) == []


def test_a_program_of_ones_own_is_checked_and_any_other_is_refused(here):
    program = BUILD / "tests/faulty_job"
    assert varied(here, program, "in") == ["value_order"]
    assert "is not a job" in here.run("check", "/bin/true", "in", status=2).err
    assert "check python job.py" in here.run("check", "job.py", "in", status=2).err


@pytest.mark.parametrize("line, message", [
    ("bad map", 'The record, at offset 4 of in, was: "bad map"'),
    ("bad-reduce,1", "The key was: bad-reduce"),
])
def test_a_cpp_job_that_throws_is_shown_its_record_or_key(here, line, message):
    here.write("in", f"a,1\n{line}\nb,2\n")
    err = here.run("in", "-", program=BUILD / "tests/faulty_job", status=1).err
    assert message in err and err.count("it is bad") == 1


def test_the_text_shows_the_smallest_difference_and_the_lesson(here):
    here.write("in", "head\none\ntwo\nsix\nten\033\nend\n")
    text = here.run("check", "streaming", "-input", "in", "-mapper", "tail -n +2", status=1).stdout
    assert b"FAIL  other maps" in text and b"with 2 maps" in text and b"header by its text" in text
    assert b"Only as the job was given: 1 line\n          \"ten" in text and b"\033" not in text


@pytest.mark.parametrize("expected, more, passes", [
    ("a\t1\t\r\n\r\nb\t0.30000000001\r\n", (), True),
    ("b\t3e-1\na\t1.0", (), True),
    ("b\t0.3001\na\t1", (), False),
    ("b\t0.3001\na\t1", ("--tolerance", "1e-3"), True),
    ("a\t1", (), False),
    ("a\t1\na\t1\nb\t0.3", (), False),
    ("a 1\nb 0.3", (), False),
])
def test_an_answer_is_graded(here, expected, more, passes):
    here.write("in", "b\t0.3\na\t1\n")
    here.write("answer/part-00000.gz", gzip.compress(expected.encode()))
    assert varied(here, "--expect", "answer", *more, "streaming", "-input", "in") == (
        [] if passes else ["expected"])


def test_integers_must_be_equal_and_near_floats_need_not_sort_alike(here):
    here.write("in", "1700000000123\n")
    here.write("answer", "1700000000124\n")
    assert varied(here, "--expect", "answer", "sort", "in") == ["expected"]
    here.write("in", "0.3 7\n0.30000000000000004 5\n")
    here.write("answer", "0.30000000000000004 7\n0.3 5\n")
    assert varied(here, "--expect", "answer", "sort", "in") == []


@pytest.mark.parametrize("given, expected", [
    ("10.1.0.10\t5", "10.10.0.1\t5"), ("v3.10", "v3.1"), ("2023\t5", "2024\t5"), ("1e-12", "1e-13"),
])
def test_no_tolerance_joins_two_keys_or_names(here, given, expected):
    here.write("in", given)
    here.write("answer", expected)
    assert varied(here, "--expect", "answer", "--tolerance", 0.01, "sort", "in") == ["expected"]


def test_a_sum_that_cancels_and_a_dict_in_another_order_pass(here):
    here.write("in", "0.1\n0.2\n-0.3\n0.7\n-0.7\n")
    write_job(here, """
        def reducer(self, key, lines):
            lines = list(lines)
            yield dict.fromkeys(lines), sum(map(float, lines))
        """)
    assert varied(here, "python", "job.py", "in") == []


def test_a_mean_of_means_is_caught_in_input_that_cannot_be_cut(here):
    here.write("in.gz", gzip.compress(READINGS.encode()))
    write_job(here, PYTHON["a mean as combiner"][1])
    assert varied(here, "python", "job.py", "in.gz") == ["combiner"]


@pytest.mark.parametrize("scale", ["1e-12", "1e-200"])
def test_a_mean_of_means_is_caught_on_tiny_values(here, scale):
    for code, expected in zip(PYTHON["a mean as combiner"][1:], (["combiner"], [])):
        write_job(here, code.replace("float(line[2:])", f"float(line[2:]) * {scale}"))
        assert varied(here, "python", "job.py", "in") == expected


@pytest.mark.parametrize("mapper, warning", [("cat", "no tab"), ("tr , '\\t'", None)])
def test_a_mapper_that_prints_no_separator_is_warned_of(here, mapper, warning):
    result = check(here, "streaming", "-input", "in", "-mapper", mapper)
    assert result["passed"] and [warning in w for w in result["warnings"]] == [True] * bool(warning)


def test_a_combiner_that_writes_nothing_is_named(here):
    result = check(here, "streaming", "-input", "in", "-combiner", "true", "-reducer", "cat")
    assert not result["passed"] and "the combiner wrote nothing" in result["warnings"][0]


@pytest.mark.parametrize("job, reason", [
    (("in.gz", "-mapper", "tail -n +2"), "could not be cut"),
    (("in", "-mapper", "true"), "printed or emitted nothing"),
    (("in", "-reducer", "true"), "the reducer wrote nothing"),
    (("empty",), "no records"),
])
def test_a_check_that_could_not_have_failed_does_not_pass(here, job, reason):
    here.write("in.gz", gzip.compress(READINGS.encode()))
    here.write("empty", "")
    findings = check(here, "streaming", "-input", *job)["findings"]
    assert {found["varied"] for found in findings} == {"could_not_tell"}
    assert reason in findings[0]["message"]
    text = here.run("check", "streaming", "-input", *job, status=1).stdout.decode()
    assert reason in text and text.endswith("\ncould not tell\n")


@pytest.mark.parametrize("splits", [("--no-split",), ("--input-format", "wholefile"),
                                    ("--input-format", "nline")])
def test_a_job_that_chooses_its_own_splits_can_pass(here, splits):
    here.write("in", "a\t1\nb\t2\n")
    assert varied(here, "streaming", "-input", "in", "-mapper", "cat", *splits) == []


@pytest.mark.parametrize("before, body, status, cause", [
    ("import no_such_module", WORD_COUNT, 1, "no_such_module"),
    ("def broken(:", WORD_COUNT, 1, "SyntaxError"),
    ("", "def mapper(self, _, line): 1 / 0", 1, "ZeroDivisionError"),
    ("", "LIBJARS = ['a.jar']", 2, "LIBJARS"),
])
def test_the_json_tells_of_a_job_that_cannot_run(here, before, body, status, cause):
    write_job(here, body, before)
    result = here.json("check", "python", "job.py", "in", status=status)
    [finding] = result["findings"]
    assert not result["passed"] and finding["varied"] == "as_given" and cause in finding["message"]


def test_input_that_cannot_be_cut_is_warned_of(here):
    here.write("in.gz", gzip.compress(READINGS.encode()))
    result = check(here, "wordcount", "in.gz")
    assert result["passed"] and "could not be cut" in result["warnings"][0]


@pytest.mark.parametrize("args, status, message", [
    (("wordcount", "-"), 2, "only once"),
    (("wordcount", "in", "-o", "x"), 2, "single run"),
    (("--tolerance", "x", "wordcount", "in"), 2, "not a share"),
    (("--expect", "missing", "wordcount", "in"), 1, "missing"),
    (("streaming", "-input", "in", "-mapper", "false"), 1, "status 1"),
    ((), 2, "too few"),
])
def test_what_cannot_be_checked(here, args, status, message):
    assert message in here.run("check", *args, status=status).err
