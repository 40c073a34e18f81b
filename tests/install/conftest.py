"""What the tests of each way to get splitmr share. All of them run outside the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
VERSION = re.search(r"project\(splitmr VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
TEXT = "to be or\nnot to be\n"
COUNTS = "be\t2\nnot\t1\nor\t1\nto\t2\n"

sys.path.append(str(ROOT / "tests/cli"))
import manual  # noqa: E402


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def follow(advice):
    """Types the commands that `new` printed, and returns what they print."""
    commands = [line for line in advice.splitlines() if line.startswith("  ")]
    return run("bash", "-e", input="\n".join(commands))


def follow_the_manual(heading, **variables):
    """Runs the commands of one section of install.md."""
    manual.check(ROOT / "docs/install.md", Path.cwd(), {**os.environ, **variables}, heading)


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
