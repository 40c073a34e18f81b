"""Streaming's child processes: finding, shipping, failing, retrying and ending them."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from conftest import unsanitized

JOB = ("streaming", "-input", "in", "-output", "out", "--overwrite", "--no-sync")
MEGABYTE = "".join(f"line {i:014}\n" for i in range(50_000))
CAT = "#!/bin/sh\ncat\n"


@pytest.fixture(autouse=True)
def small_input(here):
    here.write("in", "a b\n")


def output(here, *args, **options):
    here.run(*JOB, *args, "--verbatim", **options)
    return b"".join(here.parts()).decode()


def failure(here, *args, status=1, **options):
    err = here.run(*JOB, *args, status=status, **options).err
    assert "out" not in here.names()
    return err


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def survivors(here):
    pids = (here.path / "pids").read_text().split()
    assert pids
    return [pid for pid in pids if Path("/proc", pid).exists()]


# A child, a grandchild, and one that has left the session.
FAMILY = "sleep 60 & a=$!; setsid sleep 60 & echo $$ $a $! >> pids"


def test_a_failure_gives_the_command_its_status_its_split_and_its_stderr(here):
    here.write("in", MEGABYTE)
    err = failure(here, "-mapper", "echo oops >&2; exit 3")
    assert ("map 0 (in, bytes 0 to 1,000,000) failed: the mapper `echo oops >&2; exit 3` exited "
            "with status 3.\n  The end of its stderr:\n    oops\n") in err


@pytest.mark.parametrize("mapper", ["crash", "crash | cat"])
def test_a_signal_is_a_failure_even_if_statuses_are_not(here, mapper):
    here.write("crash", "#!/bin/sh\nkill -KILL $$\n", 0o755)
    assert "SIGKILL" in failure(here, "-mapper", mapper, "-Dstream.non.zero.exit.is.failure=false")


@pytest.mark.parametrize("text", ["1\n2\n3\n", MEGABYTE], ids=["small", "large"])
def test_a_command_may_stop_reading(here, text):
    here.write("in", text)
    for step in "-mapper", "-reducer":
        counters = here.json(*JOB, step, "head -n 1", "--verbatim")["counters"]
        assert here.parts() == [text.splitlines(True)[0].encode()]
        assert counters["MAP_INPUT_RECORDS"] == text.count("\n")


def test_grep_finding_nothing_fails_with_a_hint(here):
    here.write("more/a", "hit\n")
    job = ("-input", "more", "-mapper", "grep hit")
    assert "-D stream.non.zero.exit.is.failure=false" in failure(here, *job)
    assert output(here, *job, "-D", "stream.non.zero.exit.is.failure=false") == "hit\n"


@pytest.mark.parametrize("mapper, result", [
    ('cut -d" " -f2 | tr a-z A-Z', "B\n"),
    ("yes | head -n 1", "y\n"),
    ("(yes | head -n 1)", "y\n"),
    ("python3 -c 'while True: print(1)' | head -n 1", "1\n"),
    ("yes | head -n 1 && cat", "y\na b\n"),
    ("set -e; yes | head -n 1; false && true; echo $?", "y\n1\n"),
    ("yes | head -n 1 && echo b || echo c", "y\nb\n"),
    ("(yes | head -n 1) && echo b || echo c", "y\nb\n"),
    ("x=$(yes | head -n 1) && echo $x || echo none", "y\n"),
    ("set -e; x=$(yes | head -n 1); test -z $x || echo $x", "y\n"),
    ("python3 -c 'while True: print(1)' | head -n 1 && echo b >&2 && cat", "1\na b\n"),
    ("if yes | grep -q y; then cat; fi", "a b\n"),
    ("if diff in /dev/null | grep -q a && true; then cat; fi", "a b\n"),
    ("! yes | head -n 1; echo $?", "y\n1\n"),
    ("yes | head -n 1; echo $?", "y\n0\n"),
    ('[ -n "$x" ] && echo; cat', "a b\n"),
    ("grep -q a in && cat", "a b\n"),
    ("n=$(grep z | wc -l); [ $n = 0 ] && echo none", "none\n"),
    ("true && grep z | cat; exit 0", ""),
    ("cat | cat && echo c && echo $_", "a b\nc\nc\n"),
    ("while read l; do echo $l | grep -q z && echo z || echo $l; done", "a b\n"),
    ("{ grep z || true; } | sort && echo b", "b\n"),
    ("set -ue; yes | head -n 1; cat", "y\na b\n"),
    ("trap 'echo bye' EXIT; yes | head -n 1", "y\nbye\n"),
    ("case a in a|b) cat;; esac", "a b\n"),
    ("[[ a =~ a|b ]] && cat", "a b\n"),
    ("exec 2>&1; yes | head -n 1", "y\n"),
    ("grep z | cat || true", ""),
    ("X='1  2' printenv X # a comment", "1  2\n"),
    ("sed \"s/a/\\$'\\\\\\\\/\" ", "$'\\ b\n"),
    ('while read -r x y; do echo "$y$#"; done', "b0\n"),
    ("f() { cat; }; f 2>&1", "a b\n"),
    ("cat <<E\nit's\nE", "it's\n"),
    ("< in wc -l", "1\n"),
    ("exec cat", "a b\n"),
    ("tee >(sleep 0.2; echo late) > /dev/null", "late\n"),
])
def test_a_command_runs_as_a_shell_would_run_it(here, mapper, result):
    assert output(here, "-mapper", mapper, "-reducer", "NONE") == result


@pytest.mark.parametrize("mapper, message", [
    ("sh -c 'exit 3' | cat", "status 3 in stage 1 of 2"),
    ("sh -c 'exit 3' | yes | head -n 1", "status 3 in stage 1 of 3"),
    ("yes | sh -c 'exit 3' | cat", "status 3 in stage 2 of 3"),
    ("python3 -c 'while True: print(1)' | false | cat", "status 1 in stage 2 of 3"),
    ("yes | head -n 1; exit 5", "status 5"),
    ("sh -c 'exit 3' | cat && echo more", "status 3"),
    ("cat | cat && sh -c 'exit 3' | cat", "status 3"),
    ("sh -c 'exit 3' | cat && echo b || echo c", "status 3 in stage 1 of 2"),
    ("sh -c 'exit 3' | cat || exit 1", "status 3 in stage 1 of 2"),
    ("sh -c 'exit 3' | X=1 cat && exit 0", "status 3 in stage 1 of 2"),
    ("(sh -c 'exit 3' | cat) && echo b", "status 3 in stage 1 of 2"),
    ("{ sh -c 'exit 3' | cat; } && echo b", "status 3 in stage 1 of 2"),
    ("(sh -c 'exit 3' | cat)", "status 3"),
    ("if true; then sh -c 'exit 3' | cat; fi", "status 3 in stage 1 of 2"),
    ("set -e; sh -c 'exit 3' | cat; echo b", "status 3 in stage 1 of 2"),
    ("IFS=,; yes | sh -c 'exit 3' | yes | head -n 1", "status 3 in stage 2 of 4"),
    ("trap 'echo bye' EXIT; true && sh -c 'exit 3' | cat", "status 3 in stage 1 of 2"),
    ("cat | cat && exit 4", "status 4"),
    ("cat; no-such-program", "status 127"),
])
def test_a_failure_in_any_stage_fails_the_task(here, mapper, message):
    assert message in failure(here, "-mapper", mapper)


def test_a_stage_whose_status_is_ignored_skips_nothing(here):
    assert output(here, "-mapper", "grep z | cat && echo b",
                  "-Dstream.non.zero.exit.is.failure=false") == "b\n"


def test_file_names_and_data_never_become_shell_text(here):
    here.write("odd/$(touch x); 'a\n`touch y`", "$(touch z)\n")
    here.write("lib/$(touch w)", "")
    assert output(here, "-input", "odd", "-file", "lib/$(touch w)", "-mapper", "cat | cat") == (
        "$(touch z)\na b\n")
    assert here.names() == ["in", "lib", "odd", "out"]


def test_children_get_default_signals(here):
    def spoil():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    lines = output(here, "-mapper", "grep -E 'Sig(Blk|Ign)' /proc/self/status", preexec_fn=spoil)
    assert [int(line.split()[1], 16) for line in lines.splitlines()] == [0, 0]


@pytest.mark.parametrize("script, mode, cause", [
    ("#!/bin/sh\r\ncat\r\n", 0o755, "CRLF"),
    ("import sys\n", 0o755, "no #! line"),
    ("\ufeff#!/bin/sh\ncat\n", 0o755, "byte order mark"),
    ("#!/no/such/python\n", 0o755, "/no/such/python, which is not installed"),
    ("#!/usr/bin/env python0\n", 0o755, "python0, which is not installed"),
    (CAT, 0o644, "chmod +x job.py"),
    (None, None, "there is no job.py"),
])
@pytest.mark.parametrize("command", ["job.py -x", "cat | job.py"])
def test_a_script_that_cannot_run_is_refused_before_any_map(here, script, mode, cause, command):
    if script is not None:
        here.write("job.py", script, mode)
    assert cause in failure(here, "-mapper", "touch ran", "-reducer", command, status=2)
    assert "ran" not in here.names()


def test_a_command_that_names_a_file_is_that_program(here):
    here.write("my course/map (1).sh", CAT, 0o755)
    assert output(here, "-mapper", "my course/map (1).sh") == "a b\n"


@pytest.mark.parametrize("mapper", ["tac", "cat | tac"])
def test_a_name_is_found_in_shipped_files_then_here_then_on_path(here, mapper):
    here.write("tac", "some notes\n")
    assert output(here, "-mapper", mapper) == "a b\n"
    here.write("tac", "#!/bin/sh\necho here\n", 0o755)
    assert output(here, "-mapper", mapper) == "here\n"
    here.write("lib/tac", "#!/bin/sh\necho shipped\n")
    assert output(here, "-mapper", mapper, "-file", "lib/tac") == "shipped\n"
    assert (here.path / "tac").read_text() == "#!/bin/sh\necho here\n"


@pytest.mark.parametrize("option, path, mapper", [
    ("-file", "map.sh", "map.sh"), ("-files", "map.sh", "./map.sh | cat"),
    ("-file", "src/map.sh", "src/map.sh"),
])
def test_a_shipped_script_needs_no_execute_bit_and_gains_none(here, option, path, mapper):
    script = here.write(path, CAT, 0o644)
    assert output(here, option, path, "-mapper", mapper) == "a b\n"
    assert script.stat().st_mode & 0o777 == 0o644


def test_scripts_open_shipped_and_local_files_and_make_new_ones_here(here):
    job = type(here)(here.path / "job")
    job.write("in", "a\n")
    job.write("log", "old\n")
    job.write("words", "mine\n")
    here.write("above", "above\n")
    here.write("far/list.txt", "shipped\n")
    here.write("far/data/x", "folder\n")
    here.write("far/other/helper.py", "NAME = 'module'\n")
    here.write("far/map.py", """#!/usr/bin/env python3
import os, helper
print(helper.NAME, *(open(name).read().strip() for name in ["words", "data/x", "in", "../above"]))
open("log", "a").write("new\\n")
os.mkdir("made")
open("made/file", "w").write("made")
""")
    (here.path / "temp").mkdir()
    files = f"../far/list.txt#words,../far/data/,file://{here.path}/far/other/helper.py"
    assert output(job, "-files", files, "-file", "../far/map.py", "-mapper", "map.py",
                  "--temp-dir", "../temp") == "module shipped folder a above\n"
    assert job.names() == ["in", "log", "made", "out", "words"]
    assert [(job.path / name).read_text() for name in ("log", "words", "made/file")] == [
        "old\nnew\n", "mine\n", "made"]
    assert here.names("temp") == [] and here.names() == ["above", "far", "in", "job", "temp"]


def test_shipped_python_modules_leave_no_cache(here):
    here.write("helper.py", "")
    here.write("lib/other.py", "")
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    output(here, "-files", "helper.py,lib", "-mapper", "python3 -c 'import helper, lib.other'",
           env=env)
    assert here.names() == ["helper.py", "in", "lib", "out"] and here.names("lib") == ["other.py"]


def test_a_file_that_a_shipped_script_renames_keeps_its_text(here):
    here.write("log", "old\n")
    here.write("lib/map.sh", "#!/bin/sh\nmv log log.1; echo new > log\n")
    output(here, "-file", "lib/map.sh", "-mapper", "map.sh")
    assert [(here.path / name).read_text() for name in ("log", "log.1")] == ["new\n", "old\n"]


@pytest.mark.parametrize("files, cause", [
    ("absent", "cannot ship absent"), ("in#a/b", "plain name"), ("in,lib/in", "both shipped as in"),
])
def test_files_that_cannot_be_shipped_are_refused(here, files, cause):
    here.write("lib/in", "")
    assert cause in failure(here, "-files", files, "-mapper", "cat", status=2)


def test_stderr_is_shown_marked_escaped_and_capped(here):
    err = here.run(*JOB, "-mapper", r"printf 'seen\n\033[2J\n' >&2; cat",
                   "-reducer", "seq 100000 >&2").err
    assert "[map 0] seen\n" in err and "\033" not in err
    assert "[reduce 0] 100\n[reduce 0] ... and 99,900 more lines" in err


def test_no_amount_on_any_pipe_can_deadlock(here):
    here.write("in", MEGABYTE * 2)
    noisy = "head -c 3000000 /dev/zero >&2; seq 200000; tee /dev/stderr"
    assert output(here, "-mapper", noisy, "-reducer", "tee /dev/stderr").count("\n") == 300_000


def test_a_line_longer_than_the_budget_allows_fails_by_name(here):
    err = failure(here, "-mapper", "cat /dev/zero", "--memory", "16m")
    assert "the mapper `cat /dev/zero` printed a line of more than" in err and "--memory" in err


@unsanitized
def test_memory_stays_within_the_budget(here):
    wide = "x" * 200
    job = here.start(*JOB, "-q", "--memory", "16m", "-mapper", f"yes {wide} | head -n 400000",
                     "-reducer", "wc -l; grep VmHWM /proc/$PPID/status")
    assert job.wait() == 0
    count, peak = here.parts()[0].decode().splitlines()
    assert int(count) == 400_000
    assert int(peak.split()[1]) < (16 + 32) * 1024


def test_a_silent_task_is_ended_with_all_its_processes(here):
    err = failure(here, "-mapper", f"{FAMILY}; sleep 60", "-D", "mapreduce.task.timeout=500")
    assert "map 0" in err and "mapreduce.task.timeout" in err
    assert survivors(here) == []


@pytest.mark.parametrize("mapper", [
    "for i in 1 2 3 4 5 6; do echo reporter:status:$i >&2; sleep 0.2; done; echo done",
    "while read -r line; do sleep 0.2; done; echo done",
], ids=["reporting", "reading"])
def test_a_slow_task_that_shows_life_is_not_ended(here, mapper):
    here.write("in", "x\n" * 6)
    assert output(here, "-mapper", mapper, "-D", "mapreduce.task.timeout=900") == "done\n"


def test_waiting_for_input_or_for_the_reader_of_the_output_is_not_silence(here):
    job = here.start("streaming", "-input", "-", "-output", "-", "-reducer", "NONE", "-q",
                     "-mapper", "cat; seq 300000", "-D", "mapreduce.task.timeout=600",
                     stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    time.sleep(0.8)
    job.stdin.close()
    time.sleep(0.8)
    assert job.stdout.read().count(b"\n") == 300_000 and job.wait() == 0


def test_a_failure_ends_the_other_tasks_and_their_processes(here):
    here.write("in", "a\nb\n")
    here.write("pids", "")
    mapper = f"{FAMILY}; grep -q a && sleep 60; until [ $(wc -l < pids) = 2 ]; do :; done; exit 3"
    assert "status 3" in failure(here, "-mapper", mapper, "--threads", 2,
                                 "--input-format", "nline")
    assert survivors(here) == []


def test_processes_left_in_the_background_do_not_hold_up_the_job(here):
    done = here.run(*JOB, "-mapper", f"{FAMILY}; cat")
    assert here.parts() == [b"a b\t\n"] and "left a process in the background" in done.err
    assert survivors(here) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_process_and_no_shipped_file(here, number):
    pids = here.write("pids", "")
    here.write("lib/map.sh", f"#!/bin/sh\ntouch made; {FAMILY}; wait\n")
    (here.path / "temp").mkdir()
    job = here.start(*JOB, "-file", "lib/map.sh", "-mapper", "map.sh", "--temp-dir", "temp",
                     preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    wait_for(pids.read_text)
    job.send_signal(number)
    assert job.wait() == -number
    assert survivors(here) == []
    assert here.names() == ["in", "lib", "made", "pids", "temp"] and here.names("temp") == []


FLAKY = "cat; echo reporter:counter:G,N,1 >&2; [ ${mapreduce_task_attempt_id##*_} = 2 ]"
TRIES = ("-Dmapreduce.map.maxattempts=3", "-Dmapred.reduce.max.attempts=3")


@pytest.mark.parametrize("steps", [
    ("-mapper", FLAKY), ("-mapper", FLAKY, "-reducer", "NONE"), ("-reducer", FLAKY),
    ("-combiner", FLAKY),
], ids=["map", "map only", "reduce", "combine"])
def test_a_retry_drops_the_records_and_counters_of_failed_attempts(here, steps):
    here.write("in", MEGABYTE)
    assert "status 1" in failure(here, *steps)
    counters = here.json(*JOB, *steps, *TRIES, "--verbatim")["counters"]
    assert here.parts() == [MEGABYTE.encode()]
    assert (counters["G.N"], counters["MAP_OUTPUT_RECORDS"]) == (1, 50_000)


@pytest.mark.parametrize("source, target", [("-", "out"), ("in", "-")])
def test_piped_input_and_printed_output_are_never_retried(here, source, target):
    here.write("in", MEGABYTE)
    done = here.run("streaming", "-input", source, "-output", target, "-mapper", FLAKY, *TRIES,
                    "-reducer", "NONE", input=b"a\n", status=1)
    assert "starts again" not in done.err and done.stdout.count(b"line 00000000000000") <= 1


@pytest.mark.parametrize("step, more", [
    ("-mapper", ()), ("-mapper", ("-reducer", "NONE")), ("-reducer", ()), ("-combiner", ()),
])
def test_the_replay_command_gives_the_task_the_same_records_and_environment(here, step, more):
    here.write("in", "".join(f"it's {i}\r\n" for i in range(40)))
    here.write("lib/step", """#!/bin/sh
        records=$(cat); echo "$records"
        echo "$records" "$(env | grep -E '^(map|X=)' | sort)" > "$SEEN/$mapreduce_task_id"
        case $records in *17*) echo "$mapreduce_task_id" > "$SEEN/failed"; exit 7; esac""")
    seen = here.path / "seen"
    seen.mkdir()
    err = failure(here, step, "step", "-file", "lib/step", "--max-split", 100, "--reduces", 3,
                  "-cmdenv", "X=it's $HOME", "-cmdenv", f"SEEN={seen}", "--compress", "gzip", *more)
    task = (seen / "failed").read_text().strip()
    first = (seen / task).read_text()
    for name in here.names("seen"):
        os.remove(seen / name)

    replay = here.run("-c", err.splitlines()[-1], program="bash", status=1)
    assert "status 7" in replay.err
    assert here.names("seen") == ["failed", task] and (seen / task).read_text() == first
    assert b"it's 17" in replay.stdout
    assert "out" not in here.names()


def test_the_replay_command_of_a_sweep_has_the_split_setting_that_failed(here):
    here.write("in", "a\nb\nc\nd\n")
    err = here.run("sweep", "--max-split", "8,4", "streaming", "-input", "in", "-mapper",
                   "cat; [ $mapreduce_map_input_start = 0 ]", status=1).err
    assert here.run("-c", err.splitlines()[-1], program="bash", status=1).stdout == b"d\n"
