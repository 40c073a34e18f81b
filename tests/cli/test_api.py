"""splitmr.run() and splitmr.splits(), called as from the REPL: no file holds the caller's code."""

import ast
import os
import signal
import subprocess
import sys
import textwrap
import time

import pytest
from conftest import BUILD, ROOT, unsanitized

# The sanitizers see these jobs in other tests, and would add nothing about the Python around them.
pytestmark = unsanitized

START = "import splitmr\nfrom splitmr import MRJob, protocol, run, splits\n"


@pytest.fixture
def variables(here):
    here.write("in", "to be or\nnot to be\n")
    (here.path / "tmp").mkdir()
    yield {**os.environ, "PYTHONPATH": str(BUILD / "python"), "TMPDIR": str(here.path / "tmp")}
    assert here.names("tmp") == []


@pytest.fixture
def python(here, variables):
    def python(code, **options):
        return here.run("-B", "-", program=sys.executable, env=variables,
                        input=(START + textwrap.dedent(code)).encode(), **options)

    return python


@pytest.fixture
def value(python):
    """The value of the last line."""

    def value(code):
        *lines, last = textwrap.dedent(code).strip().split("\n")
        done = python("\n".join([*lines, f"print(ascii(({last})))"]))
        return ast.literal_eval(done.stdout.decode())

    return value


@pytest.fixture
def failure(python):
    def failure(code):
        before, found, message = python(code, status=1).err.rpartition("splitmr.refusal.Error: ")
        assert found, message
        return message

    return failure


def test_importing_the_package_loads_nothing_that_only_starts_jobs(here, variables):
    code = "import splitmr.worker, sys; print(*sys.modules)"
    loaded = here.run("-S", "-c", code, program=sys.executable, env=variables).stdout.decode()
    assert not {"splitmr.api", "splitmr.runner", "subprocess", "dis"} & set(loaded.split())


def test_a_built_in_job_gives_rows_and_counters(value):
    assert value("""
        result = run("wordcount", "in", top=2)
        result.rows, result.columns, result.counters["MAP_INPUT_RECORDS"]
    """) == ([("be", 2), ("to", 2)], ["word", "count"], 2)


@pytest.mark.parametrize("call, rows", [
    ('"wordcount", "in", "-x", min_count=2, documents=False', [("be", 2), ("to", 2)]),
    ('"wordcount", "-x"', [("-1", 1), ("\udcff", 1)]),
    ('"wordcount", "in", min_count=9', []),
    ('"grep", "-[0-9]", "-x"', [("-1", 1)]),
    ('"grep", "-o", "-x"', []),
    ('"grep", "-x", e="-1"', [("-1", 1)]),
    ('"wordcount", ["in", "-x"], top=1', [("be", 2)]),
    ('"sort", "in", r=True', ["to be or", "not to be"]),
    ('"count", "t.csv", by=["a", "b"], sum="n", where=["n>1", "n<9"]', [("x\ty", "01", 1, 2.5)]),
    ('"streaming", "in", mapper="tr \' \' \'\\t\'", D={"mapreduce.job.reduces": 0}',
     [("to", "be\tor"), ("not", "to\tbe")]),
    (f'"{ROOT}/examples/python/top_words.py", "in", args=["--count", 1]', [("be", 2)]),
    (f'"{ROOT}/examples/python/top_words.py", "in", args="--count \'1\'"', [("be", 2)]),
])
def test_operands_are_inputs_and_keywords_are_options(here, value, call, rows):
    here.write("-x", b"-1 \xff\n")
    here.write("t.csv", 'a,b,n\n"x\ty",01,2.5\nz,2,1\nz,2,9\n')
    assert value(f"run({call}).rows") == rows


def test_many_rows_read_like_a_list_and_no_file_is_left_meanwhile(here, value):
    here.write("many", "".join(f"{n:07}\n" for n in range(200_000)))
    assert value("""
        import os
        rows = run("sort", "many").rows
        assert rows == open("many").read().split() and os.listdir("tmp") == []
        len(rows), rows[-1], rows[5:7], repr(rows)[-26:]
    """) == (200_000, "0199999", ["0000005", "0000006"], ", ... 200,000 rows in all]")


def test_a_named_output_and_report_are_kept(here, failure):
    assert "output that you named" in failure('run("wordcount", "in", o="w", report="r.html").rows')
    assert (here.path / "w").read_text().startswith("be\t2\n") and "r.html" in here.names()


@pytest.mark.parametrize("call, words", [
    ('run("wordcount", "absent")', "absent"),
    ('run("wordcount", "in", tpo=1)', "--tpo"),
    ('run("sort", "in", compress="gzip")', "gz"),
    ('run("lab", "in")', "'lab' is not a job"),
    ('run(dict, "in")', "extends splitmr.MRJob"),
    ('splits(size="huge")', "huge"),
])
def test_a_failure_raises_the_programs_message(failure, call, words):
    assert words in failure(call)


def test_a_plan_has_its_maps_and_lists_its_splits_when_asked(value):
    assert value("""
        one = splits(size=311349250, min_split=301349250, max_split=10000)
        vast, two = splits(size="1t", max_split=100), splits("in", max_split=10)
        one.maps, vast.maps, two.split_size, [each["chunks"][0]["start"] for each in two.splits]
    """) == (1, 10_995_116_278, 10, [0, 10])


def test_a_class_takes_along_all_that_it_uses(here, value):
    here.write("beside.py", "ONE = 1\n")
    here.write("skipped", "or\n")
    assert value("""
        import collections, dataclasses, functools, re, xml.sax.saxutils, beside
        WORD = re.compile(r"\\w+")
        split = open("in")  # The job has only an attribute of this name.
        Pair = collections.namedtuple("Pair", "word n")
        @dataclasses.dataclass
        class Total:
            n: int = 0
        @functools.lru_cache(None)
        def depth(n):
            return n and 1 + depth(n - 1)
        class Base(MRJob):
            FILES = ["skipped"]
            INTERNAL_PROTOCOL = protocol.PickleProtocol
            JOBCONF = {"mapreduce.output.fileoutputformat.compress": True}
            def mapper(self, _, line):
                for word in set(WORD.findall(line)) - set(open("skipped").read().split()):
                    yield xml.sax.saxutils.escape(word), Pair(word, depth(beside.ONE))
        def times(factor):
            class Job(Base):
                OUTPUT_PROTOCOL = protocol.ReprProtocol
                @staticmethod
                def total(pairs):
                    return Total(sum(pair.n for pair in pairs) * factor)
                def mapper(self, key, line):
                    return super().mapper(key, line)
                def reducer(self, word, pairs):
                    yield (word,), dataclasses.asdict(self.total(pairs))
            return Job
        sorted(run(times(10), "in", maps=2).rows)
    """) == [(("be",), {"n": 20}), (("not",), {"n": 10}), (("to",), {"n": 20})]


def test_a_class_may_be_generic(value):
    assert value("""
        from typing import Generic, TypeVar
        T = TypeVar("T", bound=str)
        class Box(Generic[T]):
            def __init__(self, item):
                self.item = item
        class WordBox(Box["WordBox"]):
            pass
        class Job(MRJob):
            def mapper(self, _, line):
                yield WordBox(line).item, Box[int](1).item
        sorted(run(Job, "in").rows)
    """) == [("not to be", 1), ("to be or", 1)]


def test_a_modules_own_object_is_each_tasks_own(value):
    rows = value("""
        from os import environ
        from random import random, uniform
        class Job(MRJob):
            def mapper(self, _, line):
                yield environ["mapreduce_task_partition"], (random(), uniform(0, 1))
        run(Job, "in", max_split=8).rows
    """)
    assert [task for task, _ in rows] == ["0", "1"]
    assert len({number for _, numbers in rows for number in numbers}) == 4


def test_a_class_may_have_the_name_of_its_module(here, value):
    here.write("Sizes.py", START + "class Sizes(MRJob):\n mapper = lambda _, k, v: [(len(v), 1)]")
    assert value("from Sizes import Sizes\nrun(Sizes, 'in').rows") == [(8, 1), (9, 1)]


def test_what_cannot_be_copied_is_named_with_the_way_out(failure):
    message = failure("""
        log = open("in")
        class Job(MRJob):
            def mapper(self, _, line):
                yield log.name, 1
        run(Job, "in")
    """)
    assert "Job uses 'log'" in message and "mapper_init()" in message


@pytest.mark.parametrize("statement, words", [
    ("return line, 1", "with yield and not return"),
    ("yield line, {1}", "which its protocol cannot write"),
])
def test_a_bad_pair_is_explained_with_no_traceback(failure, statement, words):
    message = failure(f"class Job(MRJob):\n def mapper(self, _, line): {statement}\nrun(Job, 'in')")
    assert words in message and "Traceback" not in message


def test_a_script_with_no_main_guard_runs_once(here, variables):
    here.write("script.py", START + textwrap.dedent("""
        class Job(MRJob):
            OUTPUT_PROTOCOL = protocol.RawValueProtocol
            def mapper(self, _, line):
                yield None, line[:2]
        print(run(Job, "in").rows, run("script.py", "in").rows)
    """))
    printed = here.run("script.py", program=sys.executable, env=variables).stdout.decode()
    assert printed == "[(None, 'to'), (None, 'no')] [(None, 'to'), (None, 'no')]\n"


def test_an_interrupt_ends_the_tasks_and_leaves_no_file(here, variables):
    code = START + textwrap.dedent("""
        import os, signal, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        class Slow(MRJob):
            def mapper(self, _, line):
                os.symlink(str(os.getpid()), "task")
                time.sleep(600)
        run(Slow, "in")
    """)
    with subprocess.Popen([sys.executable, "-Bc", code], cwd=here.path, env=variables,
                          stderr=subprocess.PIPE) as caller:
        while "task" not in here.names():
            assert caller.poll() is None, caller.stderr.read()
            time.sleep(0.01)
        caller.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in caller.communicate(timeout=60)[1]
    assert here.names() == ["in", "task", "tmp"]

    def is_running():
        try:
            with open(f"/proc/{os.readlink(here.path / 'task')}/stat") as status:
                return status.read().rpartition(") ")[2][0] not in "ZX"
        except OSError:
            return False

    deadline = time.monotonic() + 60
    while is_running():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_plans_report_replaces_no_input(here):
    here.write("in", "a\n")
    assert "it is an input" in here.run("splits", "in", "--report", "in", status=1).err


def test_outputs_share_a_notebook_on_a_phone_and_text_stays_text(here, value, browser):
    here.write("<i>&amp;\".txt", "<script>alert(1)</script> </td><b>bold a a\n")
    outputs = value("""
        shown = [run("wordcount", "<i>*"), splits("<i>*", max_split=16)]
        [each._repr_html_() for each in shown]
    """)
    page = here.write("notebook.html", "<!DOCTYPE html><meta charset=utf-8><h1>Notebook</h1>")
    browser.open(page.as_uri(), width=360)
    # Jupyter adds each output to a page that is open already.
    browser.value(f"for (const output of {outputs!r})"
                  "document.body.insertAdjacentHTML('beforeend', output)")
    # Each frame takes the height of its own page, once it is in view.
    for index, low, high in (0, 600, 3000), (1, 200, 470):
        frame = f"document.querySelectorAll('iframe')[{index}]"
        browser.value(f"{frame}.scrollIntoView()")
        browser.wait_for(f"{frame}.offsetHeight != 480 && {frame}.offsetHeight > 100")
        assert low < browser.value(f"{frame}.offsetHeight") < high
    assert browser.value("document.querySelector('iframe').offsetHeight") > 600
    assert browser.text("table") == "word count </td><b>bold 1 <script>alert(1)</script> 1 a 2"
    assert browser.value("document.querySelectorAll('b, script, style').length") == 0
    assert browser.overflow() <= 0
    here.write("notebook.png", browser.picture())

    # The sandbox hides the frames' pages from this one, so each is opened alone. On a phone,
    # JupyterLab leaves a frame 236 pixels.
    pages = browser.value("[...document.querySelectorAll('iframe')].map((frame) => frame.srcdoc)")
    for text, title, maps in zip(pages, ["splitmr run: wordcount", "splitmr splits"], [1, 3]):
        browser.open(here.write("frame.html", text).as_uri(), width=236)
        assert browser.text("h1") == title and browser.text(".file code") == '<i>&amp;".txt'
        assert browser.value("document.querySelectorAll('#splits .block.map').length") == maps
        assert browser.overflow() <= 0


def test_outputs_print_whole_though_they_were_never_in_view(here, value, browser):
    outputs = value("""
        shown = [run("wordcount", "in", classic=True, reduces=2, max_split=8), splits("in")]
        [each._repr_html_() for each in shown]
    """)
    above = "<!DOCTYPE html><meta charset=utf-8><h1 style='height: 9000px'>Notebook</h1>"
    browser.open(here.write("notebook.html", above + "".join(outputs)).as_uri())
    frames = "[...document.querySelectorAll('iframe')]"
    browser.wait_for(f"{frames}.every((frame) => frame.offsetHeight != 480)")
    # This much is left where Jupyter does not trust the notebook, and removes the frames.
    assert browser.text("body").endswith("4 rows 1 map")
    for page, height in browser.value(f"{frames}.map((f) => [f.srcdoc, f.offsetHeight])"):
        browser.open(here.write("frame.html", page).as_uri(), width=560)  # of A4, beside a prompt
        browser.call("Emulation.setEmulatedMedia", media="print")
        printed = browser.value("document.documentElement.offsetHeight")
        assert 0.7 * height < printed <= height and browser.overflow() <= 0
