"""Streaming's commands: how they are cut and found, and when they fail."""

import random
import shlex

import pytest

from streaming_jobs import CAT, JOB, MEGABYTE, failure, output


@pytest.fixture(autouse=True)
def small_input(here):
    here.write("in", "a b\n")
    here.write("bad", "#!/bin/sh\ntrap '' PIPE\necho 1\nexit 3\n", 0o755)


def test_a_failure_gives_the_command_its_status_its_split_and_its_stderr(here):
    here.write("in", MEGABYTE)
    err = failure(here, "-mapper", "echo oops >&2 ; exit 3")
    assert ("map 0 (in, bytes 0 to 1,000,000) failed: the mapper `echo oops >&2 ; exit 3` "
            "exited with status 3.\n  The end of its stderr:\n    oops\n") in err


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


@pytest.mark.parametrize("mapper", [
    "grep hit", "grep -E hit|x$", "grep -e 'hit s' -e *", """grep -e "it's$" -e "\\$" -e hit""",
    """grep -e '"' -e hit""", "tac",
])
def test_the_advice_for_a_grep_that_finds_nothing_excuses_nothing_else(here, mapper):
    here.write("more/a", "hit $x\nhit s\n")
    here.write("tac", "#!/bin/sh\ngrep hit\n", 0o755)
    expected = here.run("streaming", "-input", "more", "-output", "-", "--verbatim",
                        "-mapper", mapper).stdout.decode()
    err = failure(here, "-input", "more", "-mapper", mapper)
    advice = shlex.split(err.split("as with grep, write:\n")[1].splitlines()[0])
    assert "the reducer" in failure(here, "-input", "more", *advice, "-reducer", "cat ; exit 1")
    assert output(here, "-input", "more", *advice) == expected != ""


def test_the_advice_for_a_pipeline_excuses_one_status_of_one_stage(here):
    stage = failure(here, "-mapper", "grep z | sort").split("that stage as: ")[1].splitlines()[0]
    failure(here, "-mapper", stage.replace("PATTERN", "z absent") + " | sort")
    failure(here, "-mapper", stage.replace("PATTERN", "z") + " | false")
    assert output(here, "-mapper", stage.replace("PATTERN", "z") + " | sort") == ""


@pytest.mark.parametrize("words, expected", [
    (r"$HOME * ~ a\tb #", ["$HOME", "*", "~", r"a\tb", "#"]),
    ("a|b c;d >e &", ["a|b", "c;d", ">e", "&"]),
    ("""'|' ";" "it's" 'a  "b"' """, ["|", ";", "it's", 'a  "b"']),
    ("""-d" " '' x'y'z 'open end""", ["-d", " ", "x", "y", "z", "open end"]),
])
def test_words_are_cut_as_hadoop_cuts_them(here, words, expected):
    mapper = r"printf %s\n " + words
    assert output(here, "-mapper", mapper, "-reducer", "NONE").splitlines() == expected


@pytest.mark.parametrize("mapper, result", [
    ('cut -d" " -f2 | tr a-z A-Z', "B\n"),
    ("yes | head -n 1", "y\n"),
    ("yes | sed s/y/\\;/ | awk '{ print; }' | head -n 1", ";\n"),
    ("grep -q a in && cat", "a b\n"),
    ("{ grep z || true; } | sort && echo b", "b\n"),
    ("grep z | cat || true", ""),
    ("X='1  2' printenv X | cat # a | comment", "1  2\n"),
    ('while read -r x y ; do echo "$y$#" ; done', "b0\n"),
    ("< in wc -l", "1\n"),
    ("cat in absent 2>/dev/null || echo none", "a b\nnone\n"),
    ("cd . ; exec cat", "a b\n"),
    ("tee >(sleep 0.2; echo late) > /dev/null", "late\n"),
])
def test_a_command_with_an_operator_standing_alone_goes_to_bash(here, mapper, result):
    assert output(here, "-mapper", mapper, "-reducer", "NONE") == result


def test_a_sort_may_be_cut_short_by_head(here):
    here.write("in", MEGABYTE)
    assert output(here, "-mapper", "sort -r | head -n 1") == "line 00000000049999\n"


@pytest.mark.parametrize("mapper, status", [
    ("./bad | { grep 1 || true; }", 3),
    ("(./bad | grep -v authentication)", 3),
    ("cd . && (./bad | sort)", 3),
    ("./bad | yes | head -n 1", 3),
    ("yes | ./bad | cat", 3),
    ("./bad ; cat", 3),
    ("./bad | cat && echo more", 3),
    ("if true ; then ./bad | cat ; fi", 3),
    ("echo $unset_name | cat", 1),
    ("cat ; no-such-program", 127),
    ("python3 -c 'while True: print(1)' | head -n 1", 1),
    # SIGPIPE would hide the failure of ./bad, or that the rest was never run.
    ("(./bad | yes) | head -n 1", 141),
    ("{ ./bad | yes; } | head -n 1", 141),
    ("yes | head -n 1; echo rest", 141),
    ("yes | head -n 1&&echo rest", 141),
    ("yes | head -n 1\necho rest", 141),
    ("cat | sh -c 'kill -PIPE $$'", 141),
])
def test_a_failure_in_any_stage_fails_the_task(here, mapper, status):
    assert f"exited with status {status}" in failure(here, "-mapper", mapper)


def test_a_script_that_dies_of_a_broken_pipe_of_its_own_fails(here):
    here.write("m.py", "#!/usr/bin/env python3\nprint(1)\nraise BrokenPipeError()\n", 0o755)
    assert "status 1" in failure(here, "-mapper", "./m.py | sort")


@pytest.mark.parametrize("seed", range(12))
def test_a_failing_stage_anywhere_in_a_random_pipeline_fails_the_task(here, seed):
    rng = random.Random(seed)
    here.write("in", MEGABYTE if seed % 2 else "a\n")
    stages = {"pass": "cat", "sorts": "exec sort", "first": "head -n 1", "floods": "exec seq 99999",
              "fails": rng.choice(["exit 1", "cat; exit 120", "echo BrokenPipeError >&2; exit 1"]),
              "crashes": "trap '' PIPE; echo 1; kill -SEGV $$"}
    for name, script in stages.items():
        here.write(name, f"#!/bin/sh\n{script}\n", 0o755)
    words = ["then", "done", "EXIT", "true", "set -e", "errexit", "'||'", "'|| true'", '"&&"',
             "'; exit 0'", "141", "!", "{}", r"\;", r"\|", "$?", '"it\'s"', r"\'", "a#b"]

    def stage(name):
        return " ".join([rng.choice([name, f"./{name}"]), *rng.sample(words, rng.randrange(3))])

    sound = [stage(rng.choice(["pass", "sorts", "first"])) for _ in range(rng.randint(1, 3))]
    if seed % 3 == 0:
        sound += [stage("floods"), stage("first")]
    for place in range(len(sound) + 1):
        broken = [*sound[:place], stage(rng.choice(["fails", "crashes"])), *sound[place:]]
        pipeline = " | ".join(["cat", *broken])
        wrapped = rng.choice(["{}", "{}", "({})", "cd . && {}", "{{ {} ; }} | head -n 1"])
        assert "exited with status" in failure(here, "-mapper", wrapped.format(pipeline))


@pytest.mark.parametrize("mapper, status, result", [
    ("cat|rev", 2, "b a\n"), ("cat $NAME", 1, "a b\n"), ('cat "$NAME"', 1, "a b\n"),
    ("cat i?", 1, "a b\n"), ("cd .; cat", 2, "a b\n"), ("X=1 printenv X", 2, "1\n"),
    ("exec cat", 2, "a b\n"),
])
def test_a_command_that_fails_for_want_of_a_shell_is_shown_under_one(here, mapper, status, result):
    err = failure(here, "-mapper", mapper, "-cmdenv", "NAME=in", status=status)
    [advice] = [shlex.split(line) for line in err.splitlines() if line.startswith("    -mapper")]
    assert advice[1].startswith("bash -c ")
    assert output(here, *advice, "-cmdenv", "NAME=in") == result


@pytest.mark.parametrize("mapper", ["./bad x", "awk '{ exit $0 != 1 }'", 'sh -c "exit $$$"'])
def test_other_failures_say_nothing_of_a_shell(here, mapper):
    assert "no shell" not in failure(here, "-mapper", mapper)


def test_a_stage_whose_status_is_ignored_skips_nothing(here):
    assert output(here, "-mapper", "grep z | cat && echo b",
                  "-Dstream.non.zero.exit.is.failure=false") == "b\n"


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


@pytest.mark.parametrize("script, mode", [("#!/bin/sh\r\ncat\r\n", 0o755), (CAT, 0o644)])
def test_the_command_that_a_refusal_offers_fixes_the_script(here, script, mode):
    here.write("my map.sh", script, mode)
    err = failure(here, "-mapper", "my map.sh", status=2)
    here.run("-c", err.split(" Run ")[1], program="bash")
    assert output(here, "-mapper", "my map.sh") == "a b\n"


def test_a_command_that_names_a_file_is_that_program(here):
    here.write("my course/map (1).sh", CAT, 0o755)
    assert output(here, "-mapper", "my course/map (1).sh") == "a b\n"


def test_a_plain_command_looks_here_before_path_and_a_pipeline_after(here):
    here.write("tac", "some notes\n")
    assert output(here, "-mapper", "tac") == "a b\n"
    here.write("tac", "#!/bin/sh\necho here\n", 0o755)
    here.write("own", "#!/bin/sh\nrev\n", 0o755)
    assert output(here, "-mapper", "tac") == "here\n"
    assert output(here, "-mapper", "cat | tac | own") == "b a\n"
    here.write("lib/tac", "#!/bin/sh\necho shipped\n")
    assert output(here, "-mapper", "tac", "-file", "lib/tac") == "shipped\n"
    assert output(here, "-mapper", "cat | tac | own", "-files", "lib/tac,own") == "b a\n"


@pytest.mark.parametrize("option, value", [
    ("-mapper", "cat"), ("-reducer", "cat"), ("-combiner", "cat"), ("-partitioner", "cat"),
    ("-numReduceTasks", "1"), ("-inputformat", "text"), ("-output", "other"),
])
def test_an_option_of_which_hadoop_takes_the_first_is_refused_twice(here, option, value):
    assert f"{option} is given twice" in failure(here, option, value, option, value, status=2)


@pytest.mark.parametrize("mapper", [
    "cat |\n tr a X", "cat\t|\ttr a X", "if true && true ; then tr a X ; fi",
    "yes X | head -n 1\n",
])
def test_any_blank_may_stand_around_an_operator(here, mapper):
    here.write("in", "a\n")
    assert output(here, "-mapper", mapper) == "X\n"
