"""The files of a Streaming job: those that it ships, and those that its commands write."""

import io
import os
import re
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from conftest import in_own_mounts
from streaming_jobs import CAT, JOB, failure, output, wait_for


@pytest.fixture(autouse=True)
def small_input(here, tmp_path_factory, monkeypatch):
    here.write("in", "a b\n")
    here.temp = tmp_path_factory.mktemp("temp")
    monkeypatch.setenv("TMPDIR", str(here.temp))


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*")
            if file.is_file()}


def test_file_names_and_data_never_become_shell_text(here):
    here.write("odd/$(touch x); 'a\n`touch y`", "$(touch z)\n")
    here.write("lib/$(touch w)", "")
    assert output(here, "-input", "odd", "-file", "lib/$(touch w)", "-mapper", "cat | cat") == (
        "$(touch z)\na b\n")
    assert here.names() == ["in", "lib", "odd", "out"]


@pytest.mark.parametrize("option, path, mapper", [
    ("-file", "map.sh", "map.sh"), ("-files", "map.sh", "./map.sh | cat"),
    ("-file", "src/map.sh", "src/map.sh"),
])
def test_a_shipped_script_needs_no_execute_bit_and_gains_none(here, option, path, mapper):
    script = here.write(path, CAT, 0o644)
    assert output(here, option, path, "-mapper", mapper) == "a b\n"
    assert script.stat().st_mode & 0o777 == 0o644


def test_shipped_python_modules_leave_no_cache(here):
    here.write("helper.py", "")
    here.write("lib/other.py", "")
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    mapper = "python3 -c 'import helper, lib.other; print(lib.other.__name__)'"
    assert output(here, "-files", "helper.py,lib", "-mapper", mapper, env=env) == "lib.other\n"
    assert here.names() == ["helper.py", "in", "lib", "out"] and here.names("lib") == ["other.py"]
    assert here.names(here.temp) == []


@pytest.mark.parametrize("files, cause", [
    ("absent", "cannot ship absent"), ("in#a/b", "plain name"), ("in,lib/in", "both shipped as in"),
])
def test_files_that_cannot_be_shipped_are_refused(here, files, cause):
    here.write("lib/in", "")
    assert cause in failure(here, "-files", files, "-mapper", "cat", status=2)


def test_commands_see_copies_of_the_shipped_files_and_nothing_else(here):
    here.write("far/list.txt", "shipped\n")
    here.write("far/data/x", "folder\n")
    here.write("far/other/helper.py", "NAME = 'module'\n")
    here.write("far/map.py", """#!/usr/bin/env python3
import os, helper
print(helper.NAME, *(open(name).read().strip() for name in ["words", "data/x"]))
print(*sorted(os.listdir()), os.environ["PWD"] == os.getcwd())
""")
    files = f"far/list.txt#words,far/data/,file://{here.path}/far/other/helper.py"
    assert output(here, "-files", files, "-file", "far/map.py", "-mapper", "map.py") == (
        "data helper.py map.py words True\nmodule shipped folder\n")
    assert here.names(here.temp) == []


@pytest.mark.parametrize("mapper", [
    "mv log old/log ; echo new > log", "cp -a db db.bak ; echo new > db",
    "echo new > lib/x ; echo new > lib/link ; rm -r lib ; mkdir made",
])
@pytest.mark.parametrize("files", ["lib", "lib,log,old,db"])
def test_no_command_can_harm_the_files_beside_a_job_that_ships_some(here, mapper, files):
    names = ["log", "db", "old/log", "lib/x"]
    for name in names:
        here.write(name, "precious\n")
    (here.path / "lib/link").symlink_to(here.path / "db")
    (here.path / "lib/loop").symlink_to(".")
    started = here.temp / "started"
    here.run(*JOB, "-files", files, "-mapper", f"touch {started} ; set +e ; {mapper}", status=None)
    assert started.exists()
    assert [(here.path / name).read_text() for name in names] == ["precious\n"] * 4


@pytest.mark.parametrize("status", [0, 1])
def test_a_folder_in_which_commands_left_files_is_kept_and_named(here, status):
    here.write("lib/x", "")
    err = here.run(*JOB, "-q", "-files", "lib", "-mapper", f"cat > lib/made ; exit {status}",
                   status=status).err
    kept = Path(re.search(r"left lib/made in their folder, so that is kept: (.*)", err)[1])
    assert files_in(kept) == {"attempt_local_0001_m_000000_0/lib/made": "a b\n"}
    assert here.names("lib") == ["x"] and kept.stat().st_mode & 0o777 == 0o700
    output(here, "-files", "lib", "-mapper", "cat")
    assert here.names(here.temp) == [kept.name]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("scratch", ["scratch", "lib/scratch"])
def test_each_task_has_a_folder_of_its_own(here, scratch, threads):
    here.write("more", "c d\n")
    here.write("lib/x", "")
    here.write("map.sh", f"#!/bin/sh\ncat >> {scratch}; sleep 0.3; cat {scratch}\n")
    job = ("-input", "more", "-files", "map.sh,lib", "-mapper", "map.sh", "--threads", threads)
    assert output(here, *job) == "a b\nc d\n"


def test_a_second_attempt_sees_nothing_of_the_first(here):
    mapper = "ls ; rm in ; touch left ; [ ${mapreduce_task_attempt_id##*_} = 1 ]"
    assert output(here, "-file", "in", "-mapper", mapper, "-Dmapreduce.map.maxattempts=2") == "in\n"


def test_a_combiner_shares_its_mappers_folder_and_a_reducer_does_not(here):
    assert output(here, "-file", "in", "-mapper", "tee note", "-combiner", "cat - note",
                  "-reducer", "cat ; ls") == "a b\na b\nin\n"


def test_all_attempts_share_one_copy_of_each_shipped_file(here):
    here.write("lib/x", "")
    write_tar(here.path / "a.tgz", [("y", tarfile.REGTYPE, "")])
    lines = output(here, "-files", "in,lib", "-archives", "a.tgz#env", "--maps", 2,
                   "-mapper", "stat -L -c '%n %i %A' in lib/x env/y").splitlines()
    assert len(lines) == 6 and len(set(lines)) == 3
    assert all(line.endswith(" -r-x------") for line in lines)


@pytest.mark.parametrize("rerun", [("check",), ("sweep", "--maps", "1,2")])
def test_a_rerun_keeps_nothing(here, rerun):
    here.write("in", "a\t1\nb\t2\nc\t3\n")
    done = here.run(*rerun, "streaming", "-input", "in", "-file", "in",
                    "-mapper", f"tee made {here.path}/seen")
    assert "seen" in here.names()
    assert here.names(here.temp) == [] and "kept" not in done.err


@pytest.mark.parametrize("more", [("-file", "in"), ("--then", "-mapper", "cat")])
def test_the_next_job_removes_what_a_killed_one_left(here, more):
    job = here.start(*JOB, "-mapper", f"touch {here.path}/started ; sleep 600", *more,
                     stderr=subprocess.DEVNULL)
    try:
        wait_for(lambda: "started" in here.names())
        here.run("wordcount", "in", "-")
        assert len(here.names(here.temp)) == 1
    finally:
        job.kill()
        job.wait()
    assert len(here.names(here.temp)) == 1
    here.run("wordcount", "in", "-")
    assert here.names(here.temp) == []


def test_a_folder_may_be_shipped_from_around_the_temp_folder(here):
    here.write("lib/temp/x", "x\n")
    job = ("-files", "lib", "--temp-dir", "lib/temp", "-mapper", "ls lib/temp")
    assert output(here, *job) == "x\n"


def test_a_script_that_is_not_shipped_runs_alone_but_is_out_of_a_pipelines_reach(here):
    here.write("map.sh", CAT, 0o755)
    assert "-file ./map.sh" in failure(here, "-file", "in", "-mapper", "./map.sh | cat", status=2)
    assert output(here, "-file", "in", "-mapper", "./map.sh") == "a b\n"


def test_a_temp_folder_in_which_nothing_can_run_is_refused_with_the_way_out(here):
    here.write("map.sh", CAT)
    prefix = in_own_mounts(f"mount -t tmpfs -o noexec none {here.temp}")
    job = ("-file", "map.sh", "-mapper")
    assert "noexec. Name another --temp-dir" in failure(here, *job, "map.sh", prefix=prefix)
    assert output(here, *job, "map.sh", "--temp-dir", ".", prefix=prefix) == "a b\n"
    assert output(here, *job, "sh map.sh", prefix=prefix) == "a b\n"


def write_tar(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, kind, text in members:
            member = tarfile.TarInfo(name)
            member.type = kind
            if kind == tarfile.REGTYPE:
                member.size = len(text.encode())
            else:
                member.linkname = text
            archive.addfile(member, io.BytesIO(text.encode()))


@pytest.mark.parametrize("option", ["-archives", "-cacheArchive", "-Dmapred.cache.archives="])
@pytest.mark.parametrize("archive", ["a.tgz", "a.zip"])
def test_an_archive_is_unpacked_as_a_folder_whose_programs_can_run(here, option, archive):
    members = {"bin/run": "#!/bin/sh\ncat - env/caf\u00e9\n", "caf\u00e9": "inside\n"}
    write_tar(here.path / "a.tgz", [("./", tarfile.DIRTYPE, "")] + [
        (name, tarfile.REGTYPE, text) for name, text in members.items()])
    with zipfile.ZipFile(here.path / "a.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, text in members.items():
            zipped.writestr(name, text)
    words = [option + archive + "#env"] if "=" in option else [option, archive + "#env"]
    assert output(here, *words, "-mapper", "env/bin/run", env={**os.environ, "LC_ALL": "C"}) == (
        "a b\ninside\n")
    assert here.names(here.temp) == []


@pytest.mark.parametrize("members", [
    [("../../victim", tarfile.REGTYPE, "x")],
    [("{victim}", tarfile.REGTYPE, "x")],
    [("link", tarfile.SYMTYPE, "{folder}"), ("link/victim", tarfile.REGTYPE, "x")],
    [("hard", tarfile.LNKTYPE, "{victim}")],
    [("link", tarfile.SYMTYPE, "{folder}"), ("hard", tarfile.LNKTYPE, "link/victim")],
    [("null", tarfile.CHRTYPE, "")],
], ids=["dots", "absolute", "through a link", "hard link", "hard link through a link", "device"])
def test_no_member_of_an_archive_lands_outside_its_folder(here, members):
    victim = here.temp / "victim"
    victim.write_text("precious")
    places = {"victim": victim, "folder": here.temp}
    write_tar(here.path / "a.tgz", [(name.format(**places), kind, text.format(**places))
                                    for name, kind, text in members])
    assert "cannot unpack a.tgz" in failure(here, "-archives", "a.tgz", "-mapper", "cat")
    assert victim.read_text() == "precious" and here.names(here.temp) == ["victim"]


def test_what_is_not_a_whole_archive_is_refused(here):
    write_tar(here.path / "a.tgz", [("x", tarfile.REGTYPE, os.urandom(50_000).hex())])
    os.truncate(here.path / "a.tgz", 30_000)
    for name in "a.tgz", "in":
        assert f"cannot unpack {name}" in failure(here, "-archives", name, "-mapper", "cat")


def side_script(here, body):
    here.write("side", '#!/bin/sh -e\ncd "${mapreduce_task_output_dir#file:}"\n' + body, 0o755)
    return "side"


def side_files(here):
    return {name: text for name, text in files_in(here.path / "out").items()
            if not name.startswith(("part-", "_SUCCESS"))}


@pytest.mark.parametrize("step", ["-mapper", "-combiner", "-reducer"])
def test_side_files_are_committed_with_the_parts(here, step):
    here.write("in", "a\t1\nb\t2\nc\t3\n")
    script = side_script(here, 'mkdir keys; while read -r k v; do echo $v > keys/$k; done')
    here.run(*JOB[:-1], step, script, "--input-format", "nline", "--reduces", 2,
             "-Dstream.map.input.ignoreKey=true")
    assert side_files(here) == {"keys/a": "1\n", "keys/b": "2\n", "keys/c": "3\n"}
    assert here.names("out") == ["_SUCCESS", "keys", "part-00000", "part-00001"]
    assert "it holds keys, which is not a part" in here.run(*JOB, status=1).err


def test_side_files_go_with_a_failed_attempt(here):
    script = side_script(here, "n=${mapreduce_task_attempt_id##*_}; "
                               "echo $n | tee try$n > last; [ $n = 1 ]")
    failure(here, "-mapper", script)
    assert here.names() == ["in", "side"]
    here.run(*JOB, "-mapper", script, "-Dmapreduce.map.maxattempts=2")
    assert side_files(here) == {"try1": "1\n", "last": "1\n"}


@pytest.mark.parametrize("body, message", [
    ("echo > same", "out/same is written twice"), ("mkdir d; echo > d/x", "d/x is written twice"),
    ("echo > part-0000$mapreduce_task_partition", "out/part-00000 is written twice"),
    ("[ $mapreduce_task_partition = 0 ] || echo > _SUCCESS", "_SUCCESS is written twice"),
    ("mkdir _temporary", "_temporary is written twice"), ("ln -s x link", "is a link"),
])
def test_a_side_file_that_cannot_be_kept_fails_the_job(here, body, message):
    assert message in failure(here, "-mapper", side_script(here, body), "--maps", 2)
    assert here.names() == ["in", "side"]


@pytest.mark.parametrize("where", [("-input", "in", "-output", "-"), ("--stream", "map")])
def test_a_side_file_with_no_output_folder_fails_the_job(here, where):
    done = here.run("streaming", *where, "-mapper", side_script(here, "cat > x"), status=1)
    assert "side file x, which has no output folder" in done.err and here.names(here.temp) == []


@pytest.mark.parametrize("options, names", [
    (("-numReduceTasks", 3), ["part-00002"]), (("--maps", 2, "-reducer", "NONE"), ["part-00000"]),
    (("-numReduceTasks", 3, "--compress", "gzip"), ["part-00002.gz"]), (("-mapper", "true"), []),
])
def test_lazy_output_leaves_out_the_empty_parts(here, options, names):
    here.write("in", "a\n")
    here.run(*JOB, "-lazyOutput", *options)
    assert here.names("out") == ["_SUCCESS", *names]


def test_writing_through_an_archives_link_leaves_the_original_alone(here):
    here.write("victim", "keep\n")
    with tarfile.open(here.path / "a.tar", "w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(here.path / "victim")
        archive.addfile(link)
    job = ("-archives", "a.tar#e", "-mapper")
    assert "changed e/link" in failure(here, *job, "chmod u+w e/link ; echo new > e/link")
    assert output(here, *job, "cat e/link") == "keep\n"
    assert (here.path / "victim").read_text() == "keep\n"


@pytest.mark.parametrize("mapper, name", [
    ("chmod u+w found ; cat >> found", "found"), ("cat > env/new", "env/new"),
    ("rm -f env/y", "env/y"),
])
def test_a_change_that_other_tasks_would_see_fails_the_job(here, mapper, name):
    here.write("found", "")
    write_tar(here.path / "a.tgz", [("y", tarfile.REGTYPE, "")])
    job = ("-file", "found", "-archives", "a.tgz#env", "-mapper")
    assert f"a command changed {name}, " in failure(here, *job, mapper)
    assert here.names(here.temp) == []
    assert output(here, *job, "cat found - > new ; cat new") == "a b\n"


def test_two_files_of_one_name_are_shipped_by_renaming_one(here):
    here.write("lib/in", "other\n")
    assert output(here, "-files", "in,lib/in#in2", "-mapper", "cat in in2") == "a b\nother\n"
