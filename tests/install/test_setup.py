"""Where scripts/demo looks for packages, on systems that lack some. It installs nothing here:
PATH holds a few real tools, and stand-ins for the package managers that note how they were called.
"""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

TOOLS = "bash readlink dirname nproc grep cksum fold env rm touch mkdir true".split()
NOTE = 'echo "${0##*/} $*" >>"$HOME/calls"'
SUDO = '[[ $1 == -p ]] || exec "$@"'
OLD_APT = f'{NOTE}; [[ $* != *satisfy* ]]'
CONDA = f'{NOTE}; mkdir -p "$3"'


def demo(*options, **programs):
    """Runs scripts/demo until it finds no cmake. Returns its errors, and the calls that it made."""
    shutil.copytree(ROOT / "scripts", "checkout/scripts", dirs_exist_ok=True)
    shutil.rmtree("bin", ignore_errors=True)
    Path("bin").mkdir()
    for tool in TOOLS:
        Path("bin", tool).symlink_to(shutil.which(tool))
    for name, text in programs.items():
        program = Path("bin", name.replace("_", "-"))
        program.write_text(f"#!/bin/bash\n{text}\n")
        program.chmod(0o755)
    Path("calls").write_text("")
    variables = {"PATH": Path("bin").resolve(), "HOME": Path.cwd()}
    command = ["checkout/scripts/demo", *options]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode != 0
    return done.stderr, Path("calls").read_text()


def test_with_no_package_manager_it_says_what_to_install():
    errors, _ = demo()
    for words in "g++(>=4:12)", "libtbb-dev", "There is no apt", "micromamba, mamba or conda":
        assert words in errors


def test_apt_comes_before_conda():
    _, calls = demo(sudo=SUDO, apt_get=NOTE, micromamba=CONDA)
    assert "satisfy g++(>=4:12) cmake(>=3.25)" in calls and "micromamba" not in calls


@pytest.mark.parametrize("conda", ["micromamba", "mamba", "conda"])
def test_conda_serves_where_apts_packages_are_too_old(conda):
    _, calls = demo(sudo=SUDO, apt_get=OLD_APT, **{conda: CONDA})
    assert calls.splitlines()[-1].startswith(f"{conda} create")


def test_the_option_conda_passes_over_apt_and_installs_libparquet():
    assert "--conda needs micromamba" in demo("--conda")[0]
    _, calls = demo("--conda", sudo=SUDO, apt_get=NOTE, micromamba=CONDA)
    assert "environment-parquet.txt" in calls and "apt-get" not in calls


def test_the_environment_is_installed_once_but_again_after_a_failure():
    errors, _ = demo(micromamba=f"{CONDA}; exit 1")
    assert "Could not install scripts/environment.txt" in errors
    assert "create" in demo(micromamba=CONDA)[1]
    assert demo(micromamba=CONDA)[1] == ""


def test_a_build_that_was_made_with_conda_stays_with_it():
    Path("checkout/build").mkdir(parents=True)
    Path("checkout/build/CMakeCache.txt").write_text("SPLITMR_CONDA:PATH=/gone\n")
    _, calls = demo(sudo=SUDO, apt_get=NOTE, micromamba=CONDA)
    assert calls.startswith("micromamba create") and "apt-get" not in calls
