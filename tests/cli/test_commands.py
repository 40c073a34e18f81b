"""What every command shares: its options, its help, its errors and its terminal."""

import os
import pty
import re
import subprocess
import time

import pytest
from conftest import SPLITMR


@pytest.mark.parametrize(
    "arguments, status, told",
    [
        ("wordcount nowhere out", 1, "nowhere does not exist"),
        ("wordcount *.log out", 1, "*.log matches no file"),
        ("wordcount a/b[ out", 2, "a/b[ is malformed"),
        ("wordcount", 2, "INPUT... [OUTPUT]"),
        ("wordcount in in", 1, "in exists already"),
        ("wordcount in in/out", 1, "in/out"),
        ("wordcount --thread 2 in out", 2, "--thread"),
        ("wordcount in out --threads", 2, "--threads"),
        ("wordcount --threads 0 in out", 2, "--threads"),
        ("wordcount --reduces 100001 in out", 2, "from 0 to 100000"),
        ("wordcount --max-split 1x in out", 2, "--max-split"),
        ("wordcount --memory 1m in out", 2, "at least --memory 4m"),
        ("wordcount --temp-dir nowhere in out", 1, "nowhere"),
        ("wordcount --delimiter \\q in out", 2, "bad escape"),
        ("wordcount --compress lz4 in out", 2, "lz4"),
        ("wordcount --input-format xml in out", 2, "xml"),
        ("wordcount --include a/b in out", 2, "--include a/b"),
        ("wordcount --json in -", 2, "--json"),
        ("wordcount --top 3 --reduces 0 in out", 2, "needs a reduce"),
        ("wordcount in hdfs://node/out", 2, "hdfs://node/out is not on this machine"),
        ("wordcount s3a://bucket/in out", 2, "local paths only"),
        ("wordcount -D novalue in out", 2, "KEY=VALUE"),
        ("wordcount --max-split 1 huge out", 2, "split.maxsize=1"),
        ("wordcount --block-size 2 huge out", 2, "dfs.blocksize=2"),
        ("sort --reduces 0 in out", 2, "nothing is sorted"),
        ("grep in out (", 2, "("),
        ("grep --group 2 in out (a)", 2, "group"),
        ("tally in out", 2, "no command tally"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(here, arguments, status, told):
    here.write("in", "a\n")
    os.truncate(here.write("huge", ""), 1 << 30)
    done = here.run(*arguments.split(), status=status)
    assert told in done.err and done.err.count("splitmr: ") == 1
    assert done.stdout == b"" and here.names() == ["huge", "in"]


def test_an_unreadable_input_is_refused_before_any_work(here):
    here.write("in/a", "a\n")
    here.write("in/b", "b\n", mode=0)
    # Root can read anything until it gives that power up.
    no_override = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    prefix = no_override if os.geteuid() == 0 else []
    done = here.run("wordcount", "--reduces", 0, "in", "-", prefix=prefix, status=1)
    assert "cannot read in/b: Permission denied" in done.err and done.stdout == b""


@pytest.mark.parametrize("command", ["wordcount", "grep", "sort", "splits", "records", "settings"])
def test_help_has_examples(here, command):
    assert command.encode() in here.run("--help").stdout
    assert f"Examples:\n  splitmr {command}".encode() in here.run(command, "--help").stdout
    assert here.run(command, "--version").stdout == here.run("--version").stdout


def test_the_command_line_beats_a_file_and_the_last_option_wins(here):
    here.write("in", "a\n")
    here.write("site.xml", """<configuration><property>
        <name>mapred.reduce.tasks</name><value>4</value></property></configuration>""")
    assert here.json("wordcount", "-conf", "site.xml", "in", "a")["reduces"] == 4
    options = ["--reduces", 2, "in", "b", "-Dmapreduce.job.reduces=3", "-conf", "site.xml"]
    assert here.json("wordcount", *options)["reduces"] == 3
    listed = here.run("settings", "-conf", "site.xml", "-D", "mapreduce.job.reduce=1")
    assert b"mapreduce.job.reduces = 4  (site.xml)" in listed.stdout
    assert "mapreduce.job.reduces" in listed.err


def read_terminal(terminal):
    shown = b""
    try:
        while more := os.read(terminal, 4096):
            shown += more
    except OSError:  # The other end has closed.
        pass
    os.close(terminal)
    return shown


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(here):
    terminal, device = pty.openpty()
    with here.start("wordcount", "-", "out", stdin=subprocess.PIPE, stderr=device) as job:
        os.close(device)
        for _ in range(2):
            job.stdin.write(b"word\n" * 300000)
            time.sleep(0.15)
    shown = read_terminal(terminal)
    assert b"\rmap " in shown and b"MAP_INPUT_RECORDS" in shown
    assert b"\r" not in here.run("wordcount", "-", "-", input=b"word\n" * 600000).stderr
    assert here.run("wordcount", "--quiet", "-", "-", input=b"word\n").stderr == b""


def test_results_cannot_drive_a_terminal(here):
    terminal, device = pty.openpty()
    subprocess.run([SPLITMR, "sort", "-q", "-", "-"], input=b"\x1b[2J\tok\n", stdout=device)
    os.close(device)
    assert read_terminal(terminal) == b'"\\x1b[2J"\tok\r\n'


def test_a_full_standard_output_is_an_error(here):
    for command in ("sort - -", "records -"):
        script = f'"$0" {command} > /dev/full'
        done = here.run("-c", script, SPLITMR, program="sh", input=b"a", status=1)
        assert "No space left" in done.err


@pytest.mark.parametrize("command", ["sort f -", "wordcount f -", "records --json f"])
def test_a_closed_pipe_ends_the_program_quietly(here, command):
    here.write("f", "".join(f"{n:06}\n" for n in range(100000)))
    done = here.run("-o", "pipefail", "-c", f'"$0" {command} | head -n 1', SPLITMR, program="bash")
    assert b"000000" in done.stdout and done.stderr == b""


def test_short_help_fits_one_screen_and_long_help_has_the_rest(here):
    def rows(page):
        return sum(max(len(line) - 1, 0) // 80 + 1 for line in page.splitlines())

    overview = here.run("-h").stdout.decode()
    commands = re.findall(r"^  ([a-z]+)  ", overview, re.M)
    assert len(commands) >= 14 and rows(overview) <= 24
    for command in commands:
        short, whole = (here.run(command, flag).stdout.decode() for flag in ("-h", "--help"))
        options = [set(re.findall(r"^  (-\S+)", page, re.M)) for page in (short, whole)]
        assert rows(short) <= 24, short
        assert "--help lists all" in short and set() < options[0] < options[1]


def test_help_leaves_out_the_options_that_are_only_accepted(here):
    here.write("in", "a\n")
    for command, options in [
        (["streaming", "-input", "in", "-output", "-"], {"-numReduceTasks": 1, "-jt": "local"}),
        (["splits", "in"], {"--reduces": 2, "--threads": 2}),
    ]:
        page = here.run(command[0], "--help").stdout.decode()
        assert "--max-split" in page and not any(name in page for name in options)
        here.run(*command, *(word for option in options.items() for word in option))
