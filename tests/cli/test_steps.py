"""Jobs of several steps, in Python and in Streaming."""

import gzip
import json
import re

import pytest
from python_jobs import pairs_of, write_job

STEPS = """
def steps(self):
    return [MRStep(mapper=self.words, reducer=self.count), MRStep(mapper=self.swap),
            MRStep(reducer=self.gather)]
def words(self, _, line):
    for word in line.split():
        self.increment_counter("g", "calls")
        yield word, 1
def count(self, word, ones):
    yield word, sum(ones)
def swap(self, word, count):
    self.increment_counter("g", "calls")
    yield count // (not os.path.exists("broken")), word
def gather(self, count, words):
    yield count, sorted(words)
"""
ANSWER = [(1, ["a", "c"]), (2, ["b"])]
JOB = ("python", "job.py", "in")
COUNT = ("streaming", "-input", "in", "-mapper", "tr ' ' '\\n'", "-reducer", "uniq -c")


@pytest.fixture(autouse=True)
def job(here, monkeypatch):
    here.write("in", "b a\nc b\n")
    write_job(here, STEPS)
    (here.path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(here.path / "temp"))
    yield
    assert here.names("temp") == []


def test_there_is_one_output_one_summary_and_one_report(here):
    done = here.run(*JOB, "out", "--json", "--report", "run.html")
    assert pairs_of(*here.parts()) == ANSWER
    assert here.names() == ["in", "job.py", "out", "run.html", "temp"]
    assert re.findall(r"step \d|wrote 1", done.err) == ["step 1", "step 2", "step 3", "wrote 1"]
    result = json.loads(done.stdout)
    assert result["counters"]["g.calls"] == 7
    assert [(s["step"], s["reduces"], s["counters"].get("g.calls")) for s in result["steps"]] == [
        (1, 1, 4), (2, 0, 3), (3, 1, None)]
    assert (here.path / "run.html").read_text().count('"job.py, step') == 3


def test_a_step_is_mended_without_running_the_one_before(here):
    here.write("broken", "")
    err = here.run(*JOB, "out", "--steps", "kept", status=1).err
    assert "step 2, map 0" in err and "--from-step 2" in err
    assert here.names("kept") == ["step-1"] and "out" not in here.names()
    assert pairs_of(*here.parts("kept/step-1")) == [("a", 1), ("b", 2), ("c", 1)]
    for name in ("broken", "in"):
        (here.path / name).unlink()
    for _ in range(2):
        assert pairs_of(here.run(*JOB, "-", "--steps", "kept", "--from-step", 2).stdout) == ANSWER
    assert here.names("kept") == ["step-1", "step-2"]


def test_a_later_step_is_refused_another_input(here):
    here.write("other", "x y\nz y\n")
    here.run(*JOB, "-", "--steps", "kept")
    later = ("-", "--steps", "kept", "--from-step")
    assert pairs_of(here.run("python", "job.py", here.path / "in", *later, 2).stdout) == ANSWER
    for step in 2, 3:
        for inputs in ["other"], ["in", "other"], ["absent"], ["-"]:
            assert "another input" in here.run(*JOB[:2], *inputs, *later, step, status=1).err
    here.write("in", "d d\nd d\n")
    assert "--from-step 1" in here.run(*JOB, *later, 2, status=1).err
    assert here.names("kept") == ["step-1", "step-2"]
    assert pairs_of(here.run(*JOB, *later, 1).stdout) == [(4, ["d"])]


def test_kept_steps_with_no_record_of_their_input_are_taken(here):
    here.write("kept/step-1/part-00000", '"x"\t5\n')
    here.write("kept/step-1/_SUCCESS", "")
    for step in 2, 3:
        done = here.run(*JOB, "-", "--steps", "kept", "--from-step", step)
        assert pairs_of(done.stdout) == [(5, ["x"])]


def test_a_later_step_says_that_it_does_not_read_a_pipe(here):
    job = ("python", "job.py", "-q", "-", "-", "--steps", "kept")
    here.run(*job, input=b"b a c b")
    done = here.run(*job, "--from-step", 2, input=b"x")
    assert pairs_of(done.stdout) == ANSWER and "does not read the pipe" in done.err


def test_an_input_is_safe_from_a_job_that_starts_later(here):
    here.run(*JOB, "-", "--steps", "kept")
    here.run(*JOB, "-", "--steps", "kept", "--from-step", 1)
    later = ("--steps", "kept", "--from-step", 2, "--overwrite")
    assert "one of the inputs" in here.run(*JOB, "missing", "-o", "in", *later, status=1).err


def test_kept_steps_are_replaced_only_when_asked_and_never_go_stale(here):
    here.run(*JOB, "-", "--steps", "kept")
    err = here.run(*JOB, "-", "--steps", "kept", status=1).err
    assert "--from-step 2 to use it, or --overwrite" in err
    here.write("broken", "")
    here.run(*JOB, "-", "--steps", "kept", "--overwrite", status=1)
    err = here.run(*JOB, "-", "--steps", "kept", "--from-step", 3, status=1).err
    assert "step-2 is not a finished step's output" in err


@pytest.mark.parametrize("args, status, message", [
    (("-", "--from-step", 2), 2, "--steps"),
    (("-", "--from-step", 4, "--steps", "kept"), 2, "no step 4"),
    (("out", "--steps", "out/kept"), 2, "inside it"),
    (("temp", "--steps", "kept"), 1, "exists already"),
    (("-o", "in", "--overwrite", "--steps", "kept"), 1, "one of the inputs"),
    (("-", "--stream", "map"), 2, "is no filter"),
])
def test_what_is_wrong_is_refused_before_any_step(here, args, status, message):
    assert message in here.run(*JOB, *args, status=status).err
    assert here.names() == ["in", "job.py", "temp"]


def test_input_options_are_the_first_steps_and_output_options_the_lasts(here):
    here.write("in", "b a;c b;".encode("utf-16-le"))
    here.run(*JOB, "--encoding", "utf-16le", "--delimiter", ";", "--reduces", 2, "-o", "out.gz")
    assert sorted(pairs_of(gzip.decompress((here.path / "out.gz").read_bytes()))) == ANSWER
    piped = here.run("python", "job.py", "-", "-", input=b"b a c b")
    assert pairs_of(piped.stdout) == ANSWER
    assert here.run("python", "job.py", "-", "-").stdout == b""


def test_each_step_is_explained_and_kept(here):
    text = here.run(*JOB, "out", "--explain", "--keep", "stages").stdout.decode()
    assert re.findall("== Step . of 3", text) == [f"== Step {n} of 3" for n in (1, 2, 3)]
    assert '"b" [1, 1]' in text.replace('\\"', "")
    kept = here.path / "stages/step-2/map-00000-output.txt"
    assert kept.read_text() == '1\t"a"\n2\t"b"\n1\t"c"\n'


def test_a_sweep_runs_every_step(here):
    result = here.json("sweep", "--maps", "1,2", *JOB)
    assert result["outputs_agree"] and [run["maps"] for run in result["runs"]] == [1, 2]


def test_streaming_steps_have_their_own_settings_and_share_their_files(here):
    here.write("lib/swap.awk", '{ print $1 "\\t" $2 ENVIRON["my_mark"] }')
    done = here.run(*COUNT, "-numReduceTasks", 2, "-Dmy.mark=?", "-file", "lib/swap.awk",
                    "--compress", "gzip", "--then", "-mapper", "awk -f swap.awk", "-output", "out",
                    "--then", "-reducer", "cut -f2", "--verbatim", "--json")
    assert [gzip.decompress(part) for part in here.parts()] == [b"a\nc\nb\n"]
    assert [step["reduces"] for step in json.loads(done.stdout)["steps"]] == [2, 1, 1]


def test_a_streaming_step_fails_by_name_and_is_replayed(here):
    failing = (*COUNT, "-output", "out", "--steps", "kept", "--then", "-mapper", "cat ; exit 3")
    assert "step 2, map 0" in here.run(*failing, status=1).err
    err = here.run(*failing, "--from-step", 2, status=1).err
    replayed = here.run("-c", err.splitlines()[-1], program="bash", status=1)
    assert replayed.stdout.split() == b"1 a 2 b 1 c".split()


@pytest.mark.parametrize("rest, message", [
    (("--then",), "no step follows"),
    (("--then", "-output", "b"), "given twice"),
    (("--then", "-mapper", "no-such-program"), "no-such-program"),
    (("--then", "-mapper", "cat", "--stream", "map"), "does not go with --stream"),
])
def test_a_wrong_later_step_is_refused_first(here, rest, message):
    assert message in here.run(*COUNT, "-output", "out", "--steps", "kept", *rest, status=2).err
    assert here.names() == ["in", "job.py", "temp"]
