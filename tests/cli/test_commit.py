"""OUTPUT is whole, with _SUCCESS, or absent, whatever happens to the job."""

import contextlib
import os
import resource
import shutil
import signal
import struct
import subprocess
import time

import pytest
from conftest import SPLITMR, in_own_mounts, unsanitized

WORDS = "".join(f"word{n * 7919 % 150000} common\n" for n in range(150000))
JOB = ["wordcount", "--threads", 1, "--reduces", 2, "--memory", "4m", "--temp-dir", ".", "-q"]
OLD = {"_SUCCESS": b"", "part-r-00000": b"old\t1\n"}


def contents(here, name="out"):
    folder = here.path / name
    return {file.name: file.read_bytes() for file in folder.iterdir()} if folder.exists() else None


def reset(here, old):
    shutil.rmtree(here.path / "out", ignore_errors=True)
    for name, data in (old or {}).items():
        here.write(f"out/{name}", data)


def strace(*injections):
    calls = ",".join(injection.split(":")[0] for injection in injections)
    return ["strace", "-f", "-o/dev/null", f"-etrace={calls}"] + [
        f"-einject={injection}" for injection in injections
    ]


@unsanitized
@pytest.mark.parametrize("old", [None, OLD], ids=["new", "overwrite"])
@pytest.mark.parametrize("fault", ["error=ENOSPC", "signal=KILL"])
@pytest.mark.parametrize("call", ["write", "fsync", "renameat2", "rename"])
def test_a_fault_at_each_call_leaves_the_output_whole_or_absent(here, call, fault, old):
    here.write("in", WORDS)
    assert here.json(*JOB, "in", "out")["counters"]["SPILLED_RECORDS"] > 0
    whole = contents(here)
    # The plain rename is used only where a file system refuses renameat2's flags.
    fallback = ["renameat2:error=EINVAL"] if call == "rename" else []
    if call == "rename" and os.uname().machine != "x86_64":
        call = "renameat"

    for nth in range(1, 200):
        reset(here, old)
        prefix = strace(f"{call}:{fault}:when={nth}", *fallback)
        done = here.run(*JOB, "--overwrite", "in", "out", prefix=prefix, status=None)
        if done.returncode == 0:
            break
        if fault == "error=ENOSPC":
            assert done.returncode == 1 and "No space left on device" in done.err
            assert contents(here) == (whole if "is whole" in done.err else old)
            assert set(here.names()) <= {"in", "out"}
        elif parked := list(here.path.glob("splitmr-old-output-*")):
            assert contents(here) is None and contents(here, parked[0].name) == old
            shutil.rmtree(parked[0])
        else:
            assert contents(here) in (old, whole)
    assert 1 < nth < 199
    assert contents(here) == whole
    assert here.names() == ["in", "out"]  # The last run removed what the killed ones left.


def test_a_full_disk_leaves_nothing(here):
    here.write("in", WORDS)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

    done = here.run("wordcount", "in", "new/out", preexec_fn=limit, status=1)
    assert "new/out/part-r-00000" in done.err
    assert here.names() == ["in"]


def start_waiting_job(here, *options):
    """Starts a job that has its staging folder, and waits for its standard input."""
    before = len(list(here.path.glob(".splitmr-staging-*")))

    def default_signals():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    job = here.start(
        "wordcount", *options, "-", "out",
        stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=default_signals,
    )
    while len(list(here.path.glob(".splitmr-staging-*"))) == before:
        assert job.poll() is None
        time.sleep(0.005)
    return job


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_a_stuck_job_and_keeps_the_old_output(here, number):
    reset(here, OLD)
    with start_waiting_job(here, "--overwrite", "--memory", "4m") as job:
        job.stdin.write(WORDS.encode())
        job.stdin.flush()
        job.send_signal(number)
        assert job.wait(60) == -number
    assert here.names() == ["out"] and contents(here) == OLD


def test_of_two_jobs_that_race_for_a_name_one_wins(here):
    first, second = start_waiting_job(here), start_waiting_job(here)
    second.communicate(b"second\n")
    _, message = first.communicate(b"first\n")
    assert (first.returncode, second.returncode) == (1, 0)
    assert b"out exists already" in message
    assert here.names() == ["out"] and here.parts() == [b"second\t1\n"]


def test_a_file_put_in_the_old_output_during_the_job_is_not_lost(here):
    reset(here, OLD)
    job = start_waiting_job(here, "--overwrite")
    here.write("out/notes.txt", "mine")
    job.communicate(b"new\n")
    assert job.returncode == 1
    assert contents(here) == {**OLD, "notes.txt": b"mine"}


def test_a_job_that_loses_a_part_does_not_succeed(here):
    here.write("first", "a longer split, so it is the first map\n")
    job = start_waiting_job(here, "--reduces", 0, "--threads", 1, "first")
    while not (parts := list(here.path.glob(".splitmr-staging-*/part-m-00000"))):
        time.sleep(0.005)
    parts[0].unlink()
    assert b"removed parts" in job.communicate(b"second\n")[1]
    assert here.names() == ["first"]


def test_two_runs_are_never_mixed(here):
    here.write("in", "a b c d\n")
    here.run("wordcount", "--reduces", 3, "in", "out")
    three = contents(here)
    assert "--overwrite" in here.run("wordcount", "in", "out", status=1).err
    assert contents(here) == three
    (here.path / "out").chmod(0o700)
    here.run("wordcount", "--overwrite", "in", "out/")
    assert (here.path / "out").stat().st_mode & 0o777 == 0o700
    assert here.names("out") == ["_SUCCESS", "part-r-00000"]


def test_a_failed_job_leaves_nothing_in_the_way(here):
    here.write("in", "a\n")
    here.write("bad.gz", "not gzip")
    here.run("wordcount", "in", "bad.gz", "out", status=1)
    here.run("wordcount", "in", "out")
    assert here.names() == ["bad.gz", "in", "out"]


@pytest.mark.parametrize(
    "inputs, output, cause",
    [
        ("a.log", "b.log", "it is a file"),
        ("a.log", "link", "or a link"),
        ("a.log", "link/", "or a link"),
        ("a.log", "mine", "it holds part-time.txt"),
        ("a.log", "unfinished", "no _SUCCESS"),
        ("a.log", "out/.", "own name"),
        ("out", "out", "it holds the input out/part-r-00000"),
        ("link/*", "out", "it holds the input"),
        ("--include=*.log a.log out", "out", "it is among the inputs"),
    ],
)
def test_overwrite_removes_nothing_but_a_jobs_output(here, inputs, output, cause):
    for name in ("a.log", "b.log", "mine/_SUCCESS", "mine/part-time.txt", "unfinished/part-00000"):
        here.write(name, "precious\n")
    reset(here, OLD)
    (here.path / "link").symlink_to("out")
    before = {path: path.is_file() and path.read_bytes() for path in here.path.rglob("*")}
    assert cause in here.run("wordcount", "--overwrite", *inputs.split(), output, status=1).err
    assert before == {path: path.is_file() and path.read_bytes() for path in here.path.rglob("*")}


def overwrite(here, **options):
    here.write("in", "a\n")
    return here.run("wordcount", "--overwrite", "--reduces", 2, "in", "out", **options)


as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


@pytest.mark.parametrize("name", ["out", "out/part-r-00000"])
@pytest.mark.parametrize("change", [
    lambda path: path.chmod(0o555), pytest.param(lambda path: os.chown(path, 1, 1), marks=as_root),
], ids=["read-only", "another user's"])
def test_an_output_that_is_not_ours_to_change_is_refused_before_the_job(here, name, change):
    reset(here, OLD)
    change(here.path / name)
    with here.start("wordcount", "--overwrite", "-", "out", stdin=subprocess.PIPE,
                    stderr=subprocess.PIPE) as job:
        assert job.wait(60) == 1 and b"will not be replaced: it is" in job.stderr.read()
    assert contents(here) == OLD and here.names() == ["out"]


@pytest.mark.parametrize("group", [os.getegid(), pytest.param(7, marks=as_root)])
def test_overwrite_never_widens_access(here, group):
    reset(here, OLD)
    for name, mode in {"out": 0o750, "out/_SUCCESS": 0o644, "out/part-r-00000": 0o640}.items():
        os.chown(here.path / name, -1, group)
        (here.path / name).chmod(mode)
    job = start_waiting_job(here, "--overwrite", "--reduces", 2)
    assert next(here.path.glob(".splitmr-staging-*")).stat().st_mode & 0o077 == 0
    job.communicate(b"new\n")
    found = [(here.path / "out" / name).stat() for name in (".", *here.names("out"))]
    assert [(status.st_mode & 0o777, status.st_gid) for status in found] == [
        (0o750, group), *[(0o640, group)] * 3]


def test_overwrite_keeps_an_acl_that_shuts_the_group_out(here):
    reset(here, OLD)
    entries = [(1, 6, -1), (2, 4, 0), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        for name in OLD:
            os.setxattr(here.path / "out" / name, "system.posix_acl_access", acl)
    except OSError:
        pytest.skip("this file system has no ACLs")
    overwrite(here)
    assert os.getxattr(here.path / "out/part-r-00001", "system.posix_acl_access") == acl


@pytest.mark.parametrize("mount, cause", [
    ("mount --bind out out", "a mount point"),
    ("mkdir lower upper work top; mv out lower; cp in lower; "
     "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr none top; cd top",
     "overlayfs"),
])
def test_an_output_that_cannot_be_renamed_is_refused_before_the_job(here, mount, cause):
    reset(here, OLD)
    here.write("in", "a\n")
    err = here.run("streaming", "--overwrite", "-input", "in", "-output", "out", "-mapper",
                   f"touch {here.path}/ran", prefix=in_own_mounts(mount), status=1).err
    if err.startswith("mount"):
        pytest.skip(err)
    assert cause in err and "Name a new folder" in err and "ran" not in here.names()


@unsanitized
def test_only_the_staging_of_a_dead_job_on_this_machine_is_removed(here):
    here.write("in", "a\n")
    dead, live = start_waiting_job(here), start_waiting_job(here)
    dead.kill()
    dead.wait()
    foreign = here.write(f".splitmr-staging-0123456789abcdef-{dead.pid}-0/part-r-00000", "x")
    here.run("wordcount", "in", "other", prefix=strace("flock:retval=0"))
    live.communicate(b"live\n")
    assert here.parts() == [b"live\t1\n"]
    assert here.names() == [foreign.parent.name, "in", "other", "out"]


@pytest.mark.parametrize("name", [".splitmr-staging-1", ".splitmr-x/", ".splitmr-staging-1/out"])
def test_an_output_may_not_take_the_name_of_staging(here, name):
    assert "keeps for unfinished output" in here.run("wordcount", "-", name, status=2).err
    assert here.names() == []


@unsanitized
def test_the_old_output_survives_if_the_trial_of_its_rename_succeeds(here):
    """A cleaner of empty folders makes it succeed, while strace holds the call back."""
    reset(here, OLD)
    here.write("in", "a\n")
    slow = strace("rename,renameat:delay_enter=1000000:when=1")
    job = ["streaming", "--overwrite", "-input", "in", "-output", "out", "-mapper", "false"]
    with subprocess.Popen([*slow, SPLITMR, *job], cwd=here.path) as running:
        removed = []
        while running.poll() is None:
            for folder in here.path.glob(".splitmr-staging-*/*"):
                with contextlib.suppress(OSError):
                    folder.rmdir()
                    removed.append(folder)
            time.sleep(0.05)
    assert removed and running.returncode == 1
    assert contents(here) == OLD and here.names() == ["in", "out"]


def test_an_old_output_that_a_killed_jobs_trial_had_moved_is_not_removed(here):
    here.write("in", "a\n")
    dead = start_waiting_job(here)
    dead.kill()
    dead.wait()
    (staging,) = here.path.glob(".splitmr-staging-*")
    moved = here.write(f"{staging.name}-probe/part-r-00000", "old\n")
    here.run("wordcount", "in", "other")
    assert moved.exists() and not staging.exists()
