"""A job keeps within its memory budget and its descriptors."""

import lzma
import os
import random
import resource
import subprocess

import pytest
from conftest import SPLITMR, unsanitized
from python_jobs import write_job

MIB = 1 << 20


def peak_memory(here, *args, status=0):
    # A small parent, since a child's peak counts what it had before its exec.
    done = here.run("-f", "%M", SPLITMR, *args, "-q", "--no-sync", program="time",
                    status=status)
    return int(done.err.split()[-1]) * 1024


@pytest.fixture(scope="module")
def distinct(tmp_path_factory):
    """Four million different words, some of them too long for a slot of the front table."""
    path = tmp_path_factory.mktemp("input") / "distinct"
    program = 'BEGIN { for (n = 0; n < 2e6; n++) print n * 7919 % 2e6, "a-much-longer-word-" n }'
    with path.open("w") as file:
        subprocess.run(["awk", program], stdout=file, check=True)
    return path


@unsanitized
@pytest.mark.parametrize(
    "budget, job, lines",
    [
        (16, ["wordcount"], 4_000_000),
        (16, ["wordcount", "--reduces", 500, "--threads", 64], 4_000_000),
        (64, ["wordcount", "--top", 3_000_000, "--threads", 8], 3_000_000),
        (16, ["sort", "--reduces", 300], 2_000_000),
        (16, ["sort", "--classic", "--max-split", "1k"], 2_000_000),
    ],
)
def test_memory_stays_within_the_budget(here, distinct, budget, job, lines):
    assert peak_memory(here, *job, "--memory", f"{budget}m", distinct, "out") <= (budget + 32) * MIB
    assert sum(part.count(b"\n") for part in here.parts()) == lines


@unsanitized
def test_one_key_may_have_more_values_than_fit(here):
    text = here.write("in", b"the same line, again and again\n" * 3_000_000).read_bytes()
    assert peak_memory(here, "sort", "--memory", "16m", "in", "out") <= 48 * MIB
    assert here.parts() == [text]


@unsanitized
def test_many_large_records_stay_within_the_budget(here):
    lines = [b"%d" % (n * 7 % 25) + b"x" * (3 * MIB) + b"\n" for n in range(25)]
    here.write("in", b"".join(lines))
    assert peak_memory(here, "sort", "--memory", "64m", "--threads", 2, "in", "out") <= 96 * MIB
    assert here.parts() == [b"".join(sorted(lines))]


LARGE = {
    "a.jsonl": lambda n: b'{"k":%d,"v":[%s1]}\n' % (n % 3, b"1," * 3_900_000),
    "b.jsonl": lambda n: b'{"k":"%d%s"}\n' % (n, b"\\u00e9\\n" * 950_000),
    "a.txt": lambda n: b"%d%s %d\n" % (n, b"x" * 7_000_000, n),
}


@unsanitized
@pytest.mark.parametrize("name, job, lines", [
    ("a.jsonl", "count --by k", 3), ("b.jsonl", "count --by k", 16), ("a.jsonl", "sort --by k", 16),
    ("a.txt", "count --by 1 --sum 2", 16), ("a.txt", "count --by 1,2", 16),
    ("a.txt", "count --by 1 --top 3", 3), ("a.txt", "sort -k2,2n", 16),
])
def test_what_is_made_of_large_records_stays_within_the_budget(here, name, job, lines):
    here.write(name, b"".join(map(LARGE[name], range(16))))
    options = ["--memory", "64m", "--threads", 16]
    assert peak_memory(here, *job.split(), *options, name, "out") <= 96 * MIB
    assert here.parts()[0].count(b"\n") == lines


@unsanitized
@pytest.mark.parametrize("files, columns, rows", [(3000, 1000, 1), (1, 90_000, 25)])
def test_headers_stay_within_the_budget(here, files, columns, rows):
    for n in range(files):
        header = "k" + "".join(f",{n}_{column}" for column in range(1, columns))
        here.write(f"in/{n}.csv", header + ("\na" + ",1" * (columns - 1)) * rows)
    options = ["--memory", "16m", "--threads", 2]
    assert peak_memory(here, "count", "--by", "k", *options, "in", "out") <= 48 * MIB
    assert here.parts() == [b"a\t%d\n" % (files * rows)]


@unsanitized
def test_the_memory_of_a_fold_follows_its_keys_and_not_its_input(here):
    here.write("in", "".join(f"a-key-too-long-for-a-slot-{n}\n" for n in range(100_000)))
    assert peak_memory(here, "wordcount", "--threads", 2, *["in"] * 200, "out") <= 128 * MIB
    assert here.parts()[0].count(b"\t200\n") == 100_000


def write_large_keys(here):
    """Returns the lines, whose first field has 7 MB. The keys go to several reduces."""
    lines = [b"%02d%s\t%d" % (n, b"x" * 7_000_000, n) for n in range(16)]
    here.write("in", b"\n".join(lines))
    return lines


@unsanitized
@pytest.mark.parametrize("reduces", [1, 8])
def test_a_python_job_with_large_keys_stays_within_the_budget(here, reduces):
    lines = write_large_keys(here)
    write_job(here, """
        def mapper(self, _, line):
            key, value = line.split()
            yield key, int(value)
        def reducer(self, key, values):
            yield key, sum(values)
        """)
    options = ["--reduces", reduces, "--memory", "64m", "--threads", 16]
    assert peak_memory(here, "python", "job.py", *options, "in", "out") <= 96 * MIB
    assert sorted(b"".join(here.parts()).replace(b'"', b"").splitlines()) == lines


@unsanitized
def test_a_streaming_job_with_large_keys_stays_within_the_budget(here):
    lines = write_large_keys(here)
    job = ["streaming", "-input", "in", "-output", "out", "--max-split", "7m", "--reduces", 8,
           "-mapper", "cat", "-combiner", "cat", "-reducer", "cat"]
    assert peak_memory(here, *job, "--memory", "64m", "--threads", 16) <= 96 * MIB
    assert sorted(b"".join(here.parts()).splitlines()) == lines


@unsanitized
def test_a_hungry_pattern_stays_within_the_budget(here):
    here.write("in", random.Random(1).randbytes(60_000).hex("\n", 50))
    options = ["--memory", "64m", "--threads", 16, "--max-split", "5k"]
    pattern = r"[\pL\pN]{1,100}[0-3].{12}a"
    assert peak_memory(here, "grep", *options, "in", "out", pattern) <= 96 * MIB


@unsanitized
def test_unicode_words_of_a_long_line_stay_within_the_budget(here):
    here.write("in", "日本語。é,".encode() * 500_000)
    options = ["--words", "unicode", "--memory", "64m", "--threads", 1]
    assert peak_memory(here, "wordcount", *options, "in", "out") <= 64 * MIB
    assert here.parts() == ["é\t500000\n日本語\t500000\n".encode()]


@pytest.mark.parametrize("letter", ["a", "é"])
def test_an_endless_unicode_word_is_refused(here, letter):
    here.write("in", letter * 1_000_001)
    done = here.run("wordcount", "--words", "unicode", "in", "-", status=1)
    assert "more than 1,000,000 characters" in done.err


XML = {
    "elements": "<a/>x",
    "attributes": "<a" + " b=''" * 1000 + "/>",
    "properties": "<property name='k{n}' value='v'/>",
    "values": "<property><name>k{n}</name><value>" + "v" * 100_000 + "</value></property>",
    "comments": "<!--" + " " * 1000 + "-->",
}


def write_xml(here, name, kind, size):
    body = "".join(XML[kind].format(n=n) for n in range(size // len(XML[kind].format(n=999_999))))
    here.write(name, f"<configuration>{body}</configuration>")


@unsanitized
@pytest.mark.parametrize("kind", XML)
def test_xml_that_would_not_fit_is_refused_within_the_budget(here, kind):
    here.write("in", "a\n")
    write_xml(here, "big.xml", kind, 16_000_000)
    job = ["wordcount", "-conf", "big.xml", "--memory", "16m", "in", "out"]
    assert peak_memory(here, *job, status=2) <= 48 * MIB
    assert "big.xml holds more XML than fits in 16 MiB" in here.run(*job, status=2).err


@unsanitized
@pytest.mark.parametrize("kind, size", [
    ("elements", 2_400_000), ("attributes", 5_000_000), ("properties", 1_600_000),
    ("values", 7_000_000), ("comments", 16_000_000)])
def test_xml_that_just_fits_stays_within_the_budget(here, kind, size):
    here.write("in", "a\n")
    write_xml(here, "a.xml", kind, size)
    job = ["wordcount", "--memory", "64m", "--report", "r.html", "-conf", "a.xml", "in", "out"]
    assert peak_memory(here, *job) <= 96 * MIB
    assert "more XML than fits" in here.run(*job, "-conf", "a.xml", status=2).err


def test_a_clusters_worth_of_settings_loads_in_little_memory(here):
    here.write("site.xml", "<configuration>" + "".join(
        f"<property>\n<name>yarn.some.long.key.{n}</name>\n<value>{n}</value>\n"
        f"<description>{'word ' * 40}</description>\n</property>\n" for n in range(2000)
    ) + "</configuration>")
    here.run("wordcount", "--memory", "4m", "-conf", "site.xml", "-", "-")


@unsanitized
def test_too_many_lines_for_nline_are_refused_in_little_memory(here):
    here.write("in", b"\na\n" * 5_100_000)

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 * MIB, 64 * MIB))

    done = here.run("wordcount", "--input-format", "nline", "in", "-", preexec_fn=limit, status=2)
    assert "linespermap" in done.err


@pytest.mark.parametrize("job", ["wordcount", "sort"])
def test_a_record_too_large_fails_with_its_place_and_the_remedy(here, job):
    here.write("in", b"short\n" + b"x" * (5 * MIB) + b"\n")
    message = here.run(job, "--memory", "16m", "in", "out", status=1).err
    assert "offset 6 of in" in message and "--memory" in message
    here.run(job, "--memory", "64m", "--threads", 1, "in", "out")


def test_the_least_budget_that_a_refusal_names_is_enough(here):
    large_dictionary = [{"id": lzma.FILTER_LZMA2, "dict_size": 32 * MIB}]
    here.write("in.xz", lzma.compress(b"a\n", filters=large_dictionary))
    message = here.run("wordcount", "--memory", "16m", "in.xz", "-", status=2).err
    least = message.split("--memory ")[1].rstrip(".\n")
    assert here.run("wordcount", "--memory", least, "in.xz", "-").stdout == b"a\t1\n"


@pytest.mark.parametrize("reduces", [0, 300])
def test_64_descriptors_are_enough(here, reduces):
    for n in range(300):
        here.write(f"in/{n}", "".join(f"{n}-{m}\n" for m in range(1000)))

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    options = ["--threads", 100, "--reduces", reduces, "--no-sync"]
    here.run("wordcount", *options, "in", "out", preexec_fn=limit)
    assert sum(part.count(b"\n") for part in here.parts()) == 300_000


def test_the_default_threads_obey_cpu_affinity(here):
    def use_one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    assert here.json("wordcount", "-", "out", preexec_fn=use_one_core)["threads"] == 1
