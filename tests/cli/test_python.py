"""A Python job's tasks, in real workers: their roles, state, settings and counters."""

import json
import os
import random
from collections import Counter

import pytest
from python_jobs import WORD_COUNT, pairs, pairs_of, run_job, write_job


@pytest.fixture(autouse=True)
def small_input(here):
    here.write("in", "b a\nc b\n")


@pytest.mark.parametrize("seed", range(6))
def test_word_count_is_the_same_at_any_settings(here, seed):
    rng = random.Random(seed)
    words = rng.choices(["a", "é", '"', "\\", "😀", "x\0", *map(str, range(3000))],
                        [3000] + [1] * 3005, k=rng.choice([50, 150_000]))
    here.write("in", "".join(word + rng.choice([" ", " ", "\n", "\r\n", "\r"]) for word in words))
    write_job(here, WORD_COUNT)
    found = pairs(here, "--maps", rng.choice([1, 5]), "--threads", rng.randint(1, 3), "--reduces",
                  rng.randint(1, 3), "--memory", rng.choice(["12m", "1g"]),
                  *rng.choice([(), ("--no-combiner",)]))
    assert sorted(found) == sorted(Counter(words).items())


def test_init_and_final_run_once_for_each_task_and_may_yield(here):
    write_job(here, "".join(f"""
        def {role}_init(self):
            self.calls = 0
            yield "{role} starts", 0
        def {role}(self, key, value):
            self.calls += 1
            return [(key, v) for v in value] if key else None
        def {role}_final(self):
            yield "{role} calls", self.calls
        """ for role in ("mapper", "combiner", "reducer")))
    assert pairs(here) == [("reducer starts", 0), ("combiner calls", 2), ("combiner starts", 0),
                           ("mapper calls", 2), ("mapper starts", 0), ("reducer calls", 4)]


@pytest.mark.parametrize("threads", [1, 3])
def test_no_task_sees_another_tasks_state(here, threads):
    here.write("helper.py", "seen = []\n")
    here.write("in", "".join(f"{i}\n" for i in range(10)))
    write_job(here, """
        shared = []
        def mapper(self, _, line):
            for place in (self.shared, SEEN, helper.seen):
                place.append(line)
        def mapper_final(self):
            yield "".join(self.shared + SEEN + helper.seen), random.random()
        """, "import helper, random\nrandom.seed(1)\nSEEN = []")
    chance = random.Random(1).random()
    assert sorted(pairs(here, "--max-split", 7, "--threads", threads)) == [
        (lines * 3, chance) for lines in ("0123", "4567", "89")]
    assert here.names() == ["helper.py", "in", "job.py"]


@pytest.mark.parametrize("threads", [1, 2])
def test_each_task_imports_its_own_libraries(here, threads):
    here.write("lib/stop.txt", "x")
    here.write("lib/held.py", """import concurrent.futures, os, random
file = open(os.path.join(os.path.dirname(__file__), "stop.txt"))
chance = random.Random()
pool = concurrent.futures.ThreadPoolExecutor(1)
pool.submit(int).result()
""")
    here.write("in", "1\n2\n3\n4\n")
    here.write("job.py", """import held
from splitmr import MRJob
class Job(MRJob):
    def mapper(self, _, line): pass
    def mapper_final(self):
        yield held.chance.random(), [held.file.read(), held.pool.submit(len, "ab").result(20)]
""")
    found = dict(pairs(here, "--max-split", 2, "--threads", threads,
                       env={**os.environ, "PYTHONPATH": str(here.path / "lib")}))
    assert list(found.values()) == [["x", 2]] * 4


def test_each_task_of_a_job_that_ships_files_has_its_own_folder(here):
    write_job(here, """
        FILES = ["in"]
        def mapper(self, _, line): open(line, "w").close()
        def mapper_final(self): yield None, sorted(os.listdir())
        """)
    assert pairs(here, "--max-split", 3, "--temp-dir", ".")[:2] == [
        (None, ["b a", "in"]), (None, ["c b", "in"])]


def test_a_mapper_alone_prints_in_input_order(here):
    text = "".join(f"{n:06}\n" for n in range(1, 307_001))
    here.write("in", text)
    write_job(here, "OUTPUT_PROTOCOL = protocol.RawValueProtocol\n"
                    "def mapper(self, _, line): yield None, line")
    assert run_job(here).stdout.decode().split() == text.split()


def test_the_default_split_depends_only_on_the_inputs_size(here):
    write_job(here, "def mapper(self, _, line): pass")
    here.write("in", ("x" * 999 + "\n") * 10_000)
    for threads in (1, 5):
        result = here.json("python", "job.py", "in", f"out{threads}", "--threads", threads)
        assert result["maps"] == 8
    assert here.json("python", "job.py", "in", "out", "--block-size", "64m")["maps"] == 1


def test_jobconf_reaches_the_engine_and_the_tasks(here):
    write_job(here, """
        JOBCONF = {"my.a": 1, "my.b": True, "my.c": "job", "mapred.reduce.tasks": 2}
        def steps(self):
            return [MRStep(mapper=self.show, reducer=self.keep, jobconf={"my.c": "step"})]
        def show(self, _, line):
            names = "my.a my.b my.c my.d map.input.file mapreduce.map.input.start".split()
            yield None, [jobconf_from_env(name, "none") for name in names]
        def keep(self, key, values):
            yield key, next(values)
        """)
    here.run("python", "job.py", "-Dmy.a=2", "-Dmy.c=3", "in", "out")
    assert len(here.parts()) == 2
    assert pairs_of(b"".join(here.parts())) == [
        (None, ["2", "true", "step", "none", "file://in", "0"])]


def test_counters_status_and_prints(here):
    write_job(here, """
        def mapper(self, _, line):
            print("printed\\033", end="")
            os.system("echo ' by a child'; cat")
            self.increment_counter("my, group", "lines", 2)
            self.set_status("busy")
            yield line, 1
        """)
    done = here.run("python", "job.py", "in", "out", "--json")
    assert json.loads(done.stdout)["counters"]["my; group.lines"] == 4
    assert here.parts() == [b'"b a"\t1\n"c b"\t1\n']
    assert all(word in done.err for word in ("printed", "by a child", "busy"))
    assert "\033" not in done.err


def test_mapper_raw_gets_a_copy_of_each_file_whatever_it_holds(here):
    (here.path / "in").unlink()
    here.write("in/a.png", b"\x89PNG\r\n\x1a\n")
    here.write("in/b.gz", b"")
    write_job(here, """
        def mapper_raw(self, path, uri):
            yield uri, len(open(path, "rb").read())
            os.remove(path)
        """)
    assert pairs(here) == [(f"{here.path}/in/a.png", 8), (f"{here.path}/in/b.gz", 0)]
    assert here.names("in") == ["a.png", "b.gz"]


def test_commands_stand_in_for_any_role(here):
    write_job(here, """
        def mapper_cmd(self): return "awk \\"{ print $1; print $2 }\\""
        def combiner_cmd(self): return "uniq"
        def reducer_cmd(self): return ["paste", "-s", "-d", " "]
        """)
    assert run_job(here).stdout == b"a b c\n"


def test_the_advice_for_a_command_that_finds_nothing_works(here):
    write_job(here, "def mapper_cmd(self): return 'grep z'")
    advice = run_job(here, status=1).err.split("return: ")[1].splitlines()[0]
    for pattern, found in ("z", b""), ("c", b"c b\n"):
        write_job(here, f"def mapper_cmd(self): return {advice.replace('PATTERN', pattern)}",
                  "import mrjob.util")
        assert run_job(here).stdout == found


@pytest.mark.parametrize("role, command, expected", [
    ("mapper", "grep c", [("b", 1), ("c", 1)]),
    ("mapper", "grep nothing", []),
    ("combiner", "grep -v b | cat", [("a", 1), ("c", 1)]),
    ("reducer", "grep 2", [("b", 2)]),
    ("mapper", "cat; exit 2", None),
    ("reducer", "sh -c 'kill -9 $$' | cat", None),
])
def test_a_pre_filter_may_match_nothing_but_may_not_fail(here, role, command, expected):
    write_job(here, WORD_COUNT + f"def {role}_pre_filter(self): return {command!r}")
    if expected is None:
        assert "the pre-filter" in run_job(here, status=1).err
    else:
        assert pairs(here) == expected


def test_a_task_does_not_see_the_variables_of_the_task_before(here):
    here.write("in", "a\n")
    write_job(here, """
        def mapper(self, _, line):
            yield "map_input_file" in os.environ, os.environ["mapreduce_task_ismap"]
        def reducer(self, key, values):
            yield [key, *values], ["map_input_file" in os.environ,
                                   os.environ["mapreduce_task_ismap"]]
        """)
    assert pairs(here, "--threads", 1) == [([True, "true"], [False, "false"])]


def test_keys_with_equal_values_get_objects_of_their_own(here):
    here.write("in", "a\nb\n")
    write_job(here, """
        def mapper(self, _, line):
            yield line, []
        def reducer(self, key, values):
            for value in values:
                value.append(key)
                yield key, value
        """)
    assert pairs(here) == [("a", ["a"]), ("b", ["b"])]


def test_a_total_of_no_records_is_given_once(here):
    write_job(here, """
        def reducer(self, key, values): pass
        def reducer_final(self): yield "total", 0
        """)
    assert pairs(here, "--reduces", 4) == [("total", 0)]
    here.write("in", "")
    assert pairs(here) == [("total", 0)]


def test_a_file_that_a_task_leaves_open_is_written(here):
    write_job(here, """
        def mapper_init(self): self.log = open("log", "w")
        def mapper(self, _, line): self.log.write(line)
        """)
    run_job(here)
    assert (here.path / "log").read_text() == "b ac b"
