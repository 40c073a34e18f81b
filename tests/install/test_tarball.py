"""The tarball of scripts/release runs on nothing but glibc.

`.ci/run tarball` runs these, with conda-forge's compiler and pyarrow on PATH.
"""

import os
import re
import shutil
import subprocess
import tarfile
import urllib.request
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from conftest import BUILD, COUNTS, ROOT, TEXT, VERSION, follow, follow_the_manual, run

NAME = f"splitmr-{VERSION}-linux-x86_64"
TARBALL = BUILD / f"{NAME}.tar.gz"
GLIBC = r"ld-linux.*|lib(c|m|dl|rt|pthread|resolv)\.so\.\d"
MODULE = f"libsplitmr-parquet-{VERSION}.so"
ON_PARQUET = ["--field", "line", "lines.parquet", "-"]


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked") / "any place"
    folder.mkdir()
    run("tar", "xf", TARBALL, "-C", folder)
    return folder / NAME


@pytest.fixture(autouse=True)
def parquet_file(outside_the_checkout):
    pyarrow.parquet.write_table(pyarrow.table({"line": TEXT.splitlines()}), "lines.parquet")


@pytest.fixture
def splitmr(top, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    Path("text").write_text(TEXT)
    return top / "bin/splitmr"


def test_the_manuals_commands_unpack_it_and_count_words():
    Path(TARBALL.name).symlink_to(TARBALL)
    follow_the_manual("## Download and run", PATH="/usr/bin:/bin")


def test_it_has_one_top_folder_that_anyone_may_read():
    with tarfile.open(TARBALL) as archive:
        assert {member.name.split("/")[0] for member in archive} == {NAME}
        assert {(member.uid, member.mode) for member in archive} == {(0, 0o644), (0, 0o755)}


def libraries_loaded(*command):
    """The path of each, when the command counts the words of TEXT."""
    done = subprocess.run(command, env={"LD_DEBUG": "libs"}, capture_output=True, text=True)
    assert done.stdout == COUNTS, done.stderr
    return [Path(path).resolve() for path in re.findall(r"calling init: (.+)", done.stderr)]


def test_it_loads_only_its_own_libraries_and_glibc(splitmr, top):
    loaded = libraries_loaded(splitmr, "wordcount", *ON_PARQUET)
    ours = {path for path in loaded if path.is_relative_to(top)}
    assert ours == set((top / "lib").iterdir())
    assert [path for path in set(loaded) - ours if not re.match(GLIBC, path.name)] == []


def test_a_job_on_text_loads_nothing_for_parquet(splitmr):
    names = [path.name for path in libraries_loaded(splitmr, "wordcount", "text", "-")]
    assert [name for name in names if re.search("parquet|arrow|absl", name)] == []
    linked = run("ldd", splitmr)
    assert len(names) > 10 and [name for name in names if name.split(".so")[0] not in linked] == []


def run_path(file):
    folders = run("patchelf", "--print-rpath", file).strip()
    return set(folders.split(":")) if folders else set()


def test_no_run_path_leaves_the_folder(top):
    for file in [top / "bin/splitmr", *(top / "lib").iterdir()]:
        assert run_path(file) <= {"$ORIGIN", "$ORIGIN/", "$ORIGIN/.", "$ORIGIN/../lib"}, file.name


def test_it_reads_parquet_with_glibc_2_28_itself(top):
    glibc = Path(run(os.environ["CXX"], "-print-sysroot").strip(), "lib64")
    loader = [glibc / "ld-2.28.so", "--library-path", glibc]
    loaded = libraries_loaded(*loader, top / "bin/splitmr", "wordcount", *ON_PARQUET)
    assert {path.parent for path in loaded} == {glibc.resolve(), top / "lib"}


def test_nothing_asks_for_a_glibc_after_2_28(top):
    for file in [top / "bin/splitmr", *(top / "lib").iterdir()]:
        versions = re.findall(rb"\0GLIBC_(?:2\.(\d+)|ABI)", file.read_bytes())
        assert all(minor and int(minor) <= 28 for minor in versions), file.name
        assert versions or file.name != "splitmr"


def test_each_package_that_it_carries_has_its_licence(top):
    folder = top / "share/doc/splitmr/licences"
    listed = dict(re.findall(r"^(\S+) \S+ \S+: (.+)", (folder / "README").read_text(), re.M))
    assert {"tbb", "fmt", "icu", "libboost", "libstdcxx", "nlohmann_json"} <= set(listed)
    assert {"libparquet", "libarrow", "libthrift", "libabseil", "openssl"} <= set(listed)
    for package, licence in listed.items():
        assert any(b"opyright" in file.read_bytes() for file in (folder / package).iterdir())
        assert not licence.startswith("GPL") or "GCC-exception" in licence
    assert "Permission is hereby granted" in (folder / "pugixml/LICENSE").read_text()
    assert "Version 3, 29 June 2007" in (folder / "GPL-3").read_text()


def test_every_command_runs(splitmr, top):
    job = top / "share/doc/splitmr/examples/python/word_count.py"
    runs = [
        (["wordcount", "text", "-"], COUNTS),
        (["count", "--by", "2", "text", "-"], "be\t1\n"),
        (["grep", "text", "-", r"t\w"], "2\tto\n"),
        (["sort", "text", "-"], "not to be\nto be or\n"),
        (["streaming", "-input", "text", "-output", "-", "-mapper", "cat | tr a-z A-Z"], "NOT TO"),
        (["jar", "streaming.jar", "-input", "text", "-output", "-", "-mapper", "cat"], "not to"),
        (["python", job, "text", "-"], '"be"\t2\n'),
        (["splits", "--max-split", "10", "text"], "2 maps"),
        (["records", "text"], "not to be"),
        (["advise", "--slots", "200", "--size", "1.5t"], "200 slots"),
        (["sweep", "--maps", "1,2", "wordcount", "text"], "same"),
        (["check", "python", job, "text"], "passed"),
        (["settings"], "mapreduce.job.reduces"),
        (["new", "--python", "job"], "Wrote"),
        (["lab", "--help"], "--no-open"),
    ]
    listed = run(splitmr, "--help").split("Commands:\n")[1].split("\n\n")[0]
    assert {line.split()[0] for line in listed.splitlines()} == {words[0] for words, _ in runs}
    for arguments, expected in runs:
        assert expected in run(splitmr, *arguments)


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1", "gb18030"])
def test_it_decodes_text_and_finds_unicodes_words(splitmr, encoding):
    Path("text").write_text("café, café; thé!", encoding)
    named = [] if encoding == "utf-16" else ["--encoding", encoding]
    counts = run(splitmr, "wordcount", "--words", "unicode", *named, "text", "-", encoding="utf-8")
    assert counts == "café\t2\nthé\t1\n"


@pytest.mark.parametrize("language, line", [("--python", '"word"\t2'), ("--streaming", "word\t2")])
def test_the_python_starters_run(splitmr, language, line):
    assert line in follow(run(splitmr, "new", language, "my job")).splitlines()


def test_the_cpp_starter_says_that_it_needs_the_source(splitmr):
    advice = run(splitmr, "new", "job")
    assert "cannot be built" in advice and "scripts/demo" in advice and "cmake" not in advice


def test_the_live_page_is_served_and_plans(splitmr):
    command = [splitmr, "lab", "--no-open", "-q", "text", "--", "wordcount"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as lab:
        try:
            address = lab.stdout.readline().strip()
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"<script" in fetch(address).read()
            assert re.search(rb'"maps": ?2\b', fetch(address + "plan?max=10").read())
        finally:
            lab.terminate()


def test_the_spark_launcher_finds_its_package(top):
    assert "splitmr-spark" in run(top / "bin/splitmr-spark", "--help")


def test_an_installed_build_and_a_job_built_on_it_find_the_module_after_a_move():
    run("cmake", "--install", ROOT / "build-tarball", "--prefix", Path.cwd() / "first")
    prefix = Path("first").rename("moved here").resolve()
    shutil.copytree(Path(__file__).with_name("consumer"), "consumer")
    run("cmake", "-S", "consumer", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "out", "--target", "count")
    for command in [prefix / "bin/splitmr", "wordcount"], ["out/count"]:
        assert prefix / "lib" / MODULE in libraries_loaded(*command, *ON_PARQUET)
    for file in prefix / "bin/splitmr", prefix / "lib" / MODULE:
        assert [path for path in run_path(file) if not path or path.startswith(str(ROOT))] == []
