"""Each way to get splitmr gives a word count outside the checkout.

`.ci/run install` runs these, after building build/. They are not in CTest, since one installs a
package and one builds the last commit afresh.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, COUNTS, ROOT, TEXT, follow, follow_the_manual, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def configure_consumer(*options):
    shutil.copytree(Path(__file__).with_name("consumer"), "consumer")
    run("cmake", "-S", "consumer", "-B", "out", "-G", "Ninja", *options)


def build_and_run_consumer():
    run("cmake", "--build", "out")
    assert run("out/count", "-", "-", input=TEXT) == COUNTS
    assert run("out/formats_alone") == "to\nbe\n"


def check_starters(splitmr):
    for language in [], ["--streaming"]:
        advice = run(splitmr, "new", *language, f"job {len(language)}")
        printed = follow(advice)
        assert printed.endswith(run(splitmr, "wordcount", f"job {len(language)}/input.txt", "-"))
    advice = run(splitmr, "new", "--python", "in python")
    printed = follow(advice)
    assert '"word"\t2\n' in printed and printed.endswith("passed\n")
    return Path("job 0/build/CMakeCache.txt").read_text()


def test_the_installed_program_counts_words_and_reads_its_conf(prefix):
    defaults = prefix / "share/splitmr/conf/splitmr-default.xml"
    counts = run(prefix / "bin/splitmr", "wordcount", "-conf", defaults, "-", "-", input=TEXT)
    assert counts == COUNTS


def test_the_manuals_commands_install_it_and_start_a_job():
    Path("build").symlink_to(BUILD)
    follow_the_manual("## Install what you built", HOME=str(Path.cwd()))
    follow_the_manual("## Start a job", PATH=f"{Path.cwd()}/.local/bin:{os.environ['PATH']}")


def test_the_installed_spark_launcher_finds_its_package(prefix):
    assert "splitmr-spark" in run(prefix / "bin/splitmr-spark", "--help")


def test_the_package_names_neither_the_checkout_nor_its_first_place(prefix):
    files = list(prefix.glob("lib*/**/*.cmake"))
    assert files
    for file in files:
        assert str(ROOT) not in file.read_text() and str(prefix.parent) not in file.read_text()


def test_clang_links_a_job_to_the_installed_libraries(prefix):
    configure_consumer(f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_COMPILER=clang++-16")
    build_and_run_consumer()


def test_the_starters_run_against_the_installation(prefix):
    assert f"splitmr_DIR:PATH={prefix}/" in check_starters(prefix / "bin/splitmr")


def commands_and_options(splitmr):
    listed = run(splitmr, "--help").split("Commands:\n")[1].split("\n\n")[0]
    found = {}
    for command in (line.split()[0] for line in listed.splitlines()):
        starts = re.findall(r"^  (-\S+)(?: \[ (\S+) \])?", run(splitmr, command, "--help"), re.M)
        found[command] = {name for names in starts for name in names if name}
    assert "--max-split" in found["wordcount"]
    return found


def test_the_man_page_has_every_command_and_option(prefix):
    page = prefix / "share/man/man1/splitmr.1"
    shown = subprocess.run(["man", "--warnings", "-l", page], capture_output=True, text=True)
    assert (shown.returncode, shown.stderr) == (0, "")
    words = set(re.findall(r"[-\w]+", shown.stdout))
    for command, options in commands_and_options(prefix / "bin/splitmr").items():
        assert f"splitmr {command} " in shown.stdout
        assert options <= words


def test_bash_completes_every_command_and_option(prefix):
    splitmr = prefix / "bin/splitmr"

    def complete(*words):
        script = """source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                    _splitmr "$1" "${!#}"; echo "${COMPREPLY[@]}" """
        completion = prefix / "share/bash-completion/completions/splitmr"
        return set(run("bash", "-c", script, completion, splitmr, *words).split())

    known = commands_and_options(splitmr)
    assert complete("") == set(known)
    assert complete("wo") == {"wordcount"}
    assert complete("j") == {"jar"}
    assert complete("sort", "in", "--max-s") == {"--max-split"}
    assert complete("sort", "-con") == {"-conf"}
    assert complete("sort", "in") == set()
    for command, options in known.items():
        assert complete(command, "-") == options


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can install a package")
def test_the_deb_installs_with_all_that_a_job_needs():
    assert not Path("/usr/bin/splitmr").exists(), "this test would replace the installed splitmr"
    Path("build").symlink_to(BUILD)
    try:
        follow_the_manual("## Make a Debian package")
        depends = run("dpkg-query", "--show", "--showformat=${Depends}", "splitmr")
        for package in "libtbb12", "libtbb-dev", r"libboost-program-options1\.\d+-dev":
            assert re.search(rf"\b{package}\b", depends)
        assert run("/usr/bin/splitmr", "wordcount", "-", "-", input=TEXT) == COUNTS
        assert "splitmr_DIR:PATH=/usr/lib/" in check_starters("/usr/bin/splitmr")
    finally:
        run("dpkg", "--purge", "splitmr")


def test_fetch_content_gives_an_optimised_library_and_nothing_else():
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    configure_consumer(
        f"-DGIT_URL={ROOT.as_uri()}",
        f"-DGIT_COMMIT={commit}",
        "-DCMAKE_CXX_COMPILER=clang++-16",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    )
    flags = {
        entry["file"]: entry["command"].split()
        for entry in json.loads(Path("out/compile_commands.json").read_text())
    }
    ours = flags[str(Path("consumer/count.cpp").resolve())]
    assert [flag for flag in ours if re.match("-[OWfg]|-DNDEBUG", flag)] == []
    library = [flags[file] for file in flags if "/runtime/engine/" in file]
    assert library and all("-O2" in command for command in library)
    assert [file for file in flags if re.search("splitmr-src/(tests|examples|bench)/", file)] == []
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("out/CMakeCache.txt").read_text()
    assert "Total Tests: 0" in run("ctest", "--test-dir", "out", "-N")

    # The consumer's own choice wins, and this one builds fastest.
    run("cmake", "out", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0",
        "-DSPLITMR_PRECOMPILE=ON")
    assert "-O2" not in Path("out/compile_commands.json").read_text()
    build_and_run_consumer()
    run("cmake", "--install", "out", "--prefix", "prefix")
    assert not Path("prefix").exists()
