"""A Python job that raises, hangs, is killed or outgrows the memory. No worker outlives it."""

import signal
import subprocess
from pathlib import Path

import pytest
from conftest import unsanitized
from python_jobs import WORD_COUNT, pairs, run_job, write_job
from streaming_jobs import wait_for


def workers(here):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (f"{here.path}/job.py".encode() in path.read_bytes())
        except OSError:
            pass
    return found


@pytest.fixture(autouse=True)
def no_worker_is_left(here):
    here.write("in", "one\r\ntwo\r\nthree\r\n")
    yield
    wait_for(lambda: not workers(here))


def failure(here, *args):
    err = here.run("python", "job.py", "in", "out", *args, status=1).err
    assert "out" not in here.names() and not workers(here)
    return err


@pytest.mark.parametrize("more", [(), ("--max-split", 4), ("--input-format", "jsonl"),
                                  ("-Dmapreduce.map.maxattempts=3",)])
def test_an_exception_shows_the_users_traceback_once_with_the_record(here, more):
    here.write("in", "1\r\n2\r\n\"é\"\r\n4\r\n")
    write_job(here, "def mapper(self, _, line):\n    yield parse(line), 1",
              "def parse(line): return int(line)")
    err = failure(here, *more)
    assert err.count("Traceback") == 1 and err.count('  File "') == 2
    assert "in mapper" in err and "in parse" in err and "ValueError: invalid literal" in err
    assert 'at offset 6 of in, was: "\\"é\\""' in err


@pytest.mark.parametrize("role", ["combiner", "reducer"])
@pytest.mark.parametrize("internal", ["JSON", "Repr"])
def test_a_reducers_exception_shows_its_key(here, role, internal):
    write_job(here, WORD_COUNT + f"""
INTERNAL_PROTOCOL = protocol.{internal}Protocol
def {role}(self, word, counts):
    yield word, sum(counts) // (word != "three")
""")
    err = failure(here)
    assert f"the {role} `job.py` raised ZeroDivisionError" in err
    assert "The key was: \"three\"" in err.replace("'", '"')


@pytest.mark.parametrize("statement, message", [
    ("yield line", "yielded 'one', which is not a key and a value"),
    ("yield line, {1}", "set is not JSON serializable"),
    ("return [next(iter([]))]", "StopIteration"),
    ("sys.exit(0)", "SystemExit"),
    ("os._exit(0)", "exited with status 0"),
    ("os.kill(os.getpid(), 9)", "SIGKILL"),
    ("os.kill(os.getppid(), 9); time.sleep(60)", "SIGKILL"),
    ("os.abort()", "in mapper"),
    ("time.sleep(60)", "mapreduce.task.timeout"),
])
def test_any_other_end_fails_the_job(here, statement, message):
    write_job(here, f"def mapper(self, _, line):\n    {statement}")
    patience = ["-Dmapreduce.task.timeout=1500"] * ("timeout" in message)
    assert message in failure(here, *patience)


def test_a_protocols_stop_iteration_is_not_the_end_of_the_input(here):
    write_job(here, "INPUT_PROTOCOL = Stops\n" + WORD_COUNT,
              "class Stops:\n    def read(self, line): return next(iter([]))")
    assert "StopIteration" in failure(here)


def test_a_final_that_raises_blames_no_record(here):
    write_job(here, "def mapper_final(self): raise KeyError('x')")
    err = failure(here)
    assert "in mapper_final" in err and "The record" not in err


def test_a_file_that_is_no_python_or_is_missing(here):
    here.write("job.py", "def broken(:\n")
    assert 'job.py", line 1' in failure(here)
    (here.path / "job.py").unlink()
    assert "job.py" in failure(here)


@pytest.mark.parametrize("lines, body", [
    (10, "time.sleep(0.3)"),
    (1, "for i in range(10): time.sleep(0.3); self.increment_counter('g', 'n')"),
    (1, "for i in range(10): time.sleep(0.3); yield i, i"),
])
def test_a_slow_mapper_that_shows_life_is_not_ended(here, lines, body):
    here.write("in", "x\n" * lines)
    write_job(here, f"def mapper(self, _, line):\n    {body}")
    assert len(pairs(here, "-Dmapreduce.task.timeout=2000")) == 10 * ("yield" in body)


def test_a_worker_that_is_killed_costs_one_attempt(here):
    write_job(here, WORD_COUNT + """
def mapper_final(self):
    if jobconf_from_env("mapreduce.task.attempt.id").endswith("_0"):
        os.kill(os.getpid(), 9)
""")
    result = here.json("python", "job.py", "in", "out", "-Dmapreduce.map.maxattempts=2")
    assert result["failed_attempts"] == 1
    assert here.parts() == [b'"one"\t1\n"three"\t1\n"two"\t1\n']


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_ends_the_workers(here, number):
    write_job(here, "def mapper(self, _, line): open('busy', 'w'); time.sleep(600)")
    job = here.start("python", "job.py", "in", "-", stderr=subprocess.DEVNULL,
                     preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: "busy" in here.names())
    job.send_signal(number)
    assert job.wait() == -number


@pytest.mark.parametrize("value", ["1", "i % 3", "[i]"])
def test_a_reducer_may_leave_a_long_group_unread(here, value):
    write_job(here, f"""
        def mapper(self, _, line):
            for i in range(100_000):
                yield line, {value}
        def reducer(self, key, values):
            yield key, sum(1 for _ in values) if key != "three" else 0
        """)
    assert pairs(here) == [("one", 100_000), ("three", 0), ("two", 100_000)]


@unsanitized
@pytest.mark.parametrize("internal", ["JSON", "Raw"])
def test_a_key_may_have_more_values_than_fit_in_memory(here, internal):
    write_job(here, f"""
        INTERNAL_PROTOCOL = protocol.{internal}Protocol
        def mapper(self, _, line):
            for i in range(50_000):
                yield "k", f"{{i:01000}}"
        def reducer(self, key, values):
            yield sum(map(len, values)), [peak(os.getpid()), peak(parent(os.getppid()))]
        """, """
        def status(pid, name):
            return int(open(f"/proc/{pid}/status").read().split(name)[1].split()[0])
        def peak(pid): return status(pid, "VmHWM:")
        def parent(pid): return status(pid, "PPid:")
        """)
    [(total, peaks)] = pairs(here, "--memory", "16m")
    assert total == 150_000_000 and max(peaks) < 48 * 1024


def test_a_pair_past_the_limit_is_refused(here):
    write_job(here, "def mapper(self, _, line): yield 'k', 'x' * 10_000_000")
    assert "Raise --memory" in run_job(here, "--memory", "16m", status=1).err


def test_a_reducer_that_is_named_reduce_gets_one_warning(here):
    here.write("in", "a\n")
    here.write("job.py", "from splitmr import MRJob\nclass Job(MRJob):\n"
               "    def mapper(self, _, line):\n        yield line, 1\n"
               "    def reduce(self, key, values):\n        yield key, 2\n")
    assert here.run("python", "-q", "job.py", "in").err.count("Did you mean reducer()?") == 1
