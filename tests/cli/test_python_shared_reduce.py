"""Several processes share a reduce, but only if its reducer can keep nothing from key to key."""

import pytest
from python_jobs import pairs, pairs_of, run_job, write_job

KEYS = 30_000
MAPPER = f"""
def mapper(self, _, line):
    for n in range({KEYS}):
        yield f"a key that is long enough {{n:05}}", n % 7
"""
NOTE_LOADS = """
if os.environ.get("mapreduce_task_ismap") == "false":
    with open("loads", "a") as file:
        file.write("x")
"""


@pytest.fixture(autouse=True)
def one_line(here):
    here.write("in", "x\n")


def reducer_processes(here):
    count = len((here.path / "loads").read_text())
    (here.path / "loads").unlink()
    return count


def test_a_stateless_reducer_is_shared_and_writes_the_same_bytes(here):
    write_job(here, MAPPER + """
    for n in range(100_000):
        yield f"a key that is long enough {n % 2}5000", [n]
def reducer(self, key, values):
    for n, value in enumerate(values):
        yield key.upper(), [n, value]
""", NOTE_LOADS)
    alone = run_job(here, "--threads", 1).stdout
    assert reducer_processes(here) == 1
    assert len(pairs_of(alone)) == KEYS + 100_000
    assert run_job(here, "--threads", 3).stdout == alone
    assert reducer_processes(here) == 3
    assert run_job(here, "--threads", 3, "--classic").stdout == alone
    assert reducer_processes(here) == 1


@pytest.mark.parametrize("before, body", [
    ("", "n = 0\ndef reducer(self, k, v):\n self.n += 1; yield k, self.n"),
    ("", "s = []\ndef reducer(self, k, v):\n yield k, [self.s.append(k) for _ in 'x']"),
    ("seen = []", "def reducer(self, k, v):\n seen.append(k); yield k, len(seen)"),
    ("seen = []", "def reducer(self, k, v):\n yield k, (lambda: seen.append(k))()"),
    ("", "def reducer(self, k, v):\n global last; last = k; yield k, 1"),
    ("", "def reducer(self, k, v, seen=[]):\n seen.append(k); yield k, len(seen)"),
    ("", "def reducer(self, k, v, *, seen=[]):\n seen.append(k); yield k, len(seen)"),
    ("", "def reducer(*args):\n args[0].last = args[1]; yield args[1], 1"),
    ("", "def reducer(self, k, v):\n import random; yield k, random.random()"),
    ("max = [].append", "def reducer(self, k, v):\n yield k, max(k)"),
    ("def counted(seen):\n return lambda self, k, v: [(k, seen.append(k))]",
     "reducer = counted([])"),
    ("", "def reducer_init(self):\n yield 0, 0\ndef reducer(self, k, v):\n yield k, 1"),
    ("", "def reducer_final(self):\n yield 0, 0\ndef reducer(self, k, v):\n yield k, 1"),
    ("class Own(protocol.JSONProtocol): pass",
     "OUTPUT_PROTOCOL = Own\ndef reducer(self, k, v):\n yield k, 1"),
])
def test_a_reducer_that_could_keep_state_has_one_process(here, before, body):
    write_job(here, MAPPER + body, NOTE_LOADS + before)
    assert len(pairs(here, "--threads", 3)) >= KEYS
    assert reducer_processes(here) == 1


def test_the_first_key_that_fails_is_the_one_shown(here):
    write_job(here, MAPPER + """
def reducer(self, key, values):
    yield key, 1 / (int(key[-5:]) < 20_000)
""")
    error = run_job(here, "--threads", 3, status=1).err
    assert 'The key was: "a key that is long enough 20000"' in error
    assert error.count("Traceback") == 1


def test_counters_do_not_depend_on_threads(here):
    write_job(here, MAPPER + """
def __init__(self, args=None):
    super().__init__(args)
    if self.is_task():
        self.increment_counter("job", "LOADS")
def reducer(self, key, values):
    yield key, sum(values)
""", NOTE_LOADS)
    summary = here.run("python", "job.py", "--threads", 3, "in", "out").err
    assert reducer_processes(here) == 3
    assert [line.split()[-1] for line in summary.splitlines() if "LOADS" in line] == ["2"]
