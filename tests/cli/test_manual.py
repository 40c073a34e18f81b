"""The manual is true: its commands print what it shows, and its links lead somewhere."""

import os
import re
import shutil

import manual
import pytest
from conftest import BUILD, ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}

# The commands of these pages need Spark, root or a build, so something else runs them.
PAGES_RUN_BY = {
    "docs/scaling-out.md": "tests/spark/run",
    "docs/install.md": "tests/install",
    "docs/development.md": ".ci/run",
    "docs/performance.md": "bench/run",
}
# And these would start the tests again.
COMMANDS_RUN_BY = {"scripts/demo": ".ci/run", "scripts/test": ".ci/run"}

OWN_PAGES = [name for name in PAGES if name not in PAGES_RUN_BY]


@pytest.mark.parametrize("name", [name for name in OWN_PAGES if manual.commands(PAGES[name])])
def test_each_command_prints_what_the_page_shows(tmp_path, name):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "LICENSE", tmp_path)
    (tmp_path / "build").symlink_to(BUILD.resolve())
    environment = {
        **os.environ,
        "PATH": f"{tmp_path}/build:{tmp_path}/build/examples:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "LC_ALL": "C",
    }
    for screen in "DISPLAY", "WAYLAND_DISPLAY":  # Or `lab` would open a browser.
        environment.pop(screen, None)
    # The README starts in the checkout, and sends the reader of the other pages to the examples.
    folder = tmp_path if name == "README.md" else tmp_path / "examples"
    manual.check(ROOT / name, folder, environment)


def lines_that_nothing_runs(text):
    """The lines of every block that is neither a console's, nor source code, nor a diagram."""
    blocks = [
        body
        for language, body in manual.BLOCK.findall(text)
        if language not in ("console", "python", "cpp", "cmake", "xml", "regex")
    ]
    prose = manual.BLOCK.sub("", text)
    blocks += re.findall(r"(?<=\n\n)(?:(?: {4}|\t).*\n)+|^ *(?:```|~~~|\$ ).*", prose, re.M)
    lines = [line for block in blocks if " -> " not in block for line in block.splitlines()]
    commands = [line.split(" #")[0].strip() for line in lines]
    return [command for command in commands if command not in COMMANDS_RUN_BY]


def test_no_command_stands_outside_a_console_block():
    found = {name: lines_that_nothing_runs(PAGES[name]) for name in OWN_PAGES}
    assert {name: lines for name, lines in found.items() if lines} == {}


@pytest.mark.parametrize("block", ["    ls\n", "```sh\nls\n```\n", "```\n$ ls\n```\n", "$ ls\n"])
def test_a_command_outside_a_console_block_is_noticed(block):
    assert lines_that_nothing_runs(f"Try this:\n\n{block}") != []


def test_what_runs_the_other_commands_exists():
    paths = [*PAGES_RUN_BY, *PAGES_RUN_BY.values(), *COMMANDS_RUN_BY.values()]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def anchors(page):
    """The names that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", manual.BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (name, link)
        for name, text in PAGES.items()
        for link in re.findall(r"\]\((?!\w+:)(.*?)\)", re.sub(r"`+[^`]*`+", "", text))
    ]

    def resolves(name, link):
        path, _, anchor = link.partition("#")
        target = (ROOT / name).parent / path if path else ROOT / name
        return target.exists() and (not anchor or anchor in anchors(target))

    assert len(links) > 100
    assert [link for link in links if not resolves(*link)] == []


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
def test_the_cpp_on_a_page_is_code_that_is_built(name):
    files = [*ROOT.glob("examples/*.cpp"), ROOT / "bench/readme_job.cpp"]
    sources = "".join(file.read_text("utf-8") for file in files)
    snippets = [body for language, body in manual.BLOCK.findall(PAGES[name]) if language == "cpp"]
    assert snippets and all(snippet in sources for snippet in snippets)


@pytest.mark.parametrize(
    "session, passes",
    [
        ("$ echo a; echo b >&2\na\nb\n", True),
        ("$ echo a\nb\n", False),
        ("$ echo took 3 s\ntook ... s\n", True),
        ("$ seq 3\n...3\n", False),
        ("$ seq 9\n1\n...\n9\n", True),
        ("$ echo a; false\n...\n", False),
        ("$ echo a; false\na\n(exit status 1)\n", True),
        ("$ mkdir a && cd a && export B=b\n$ echo ${PWD##*/} \\\n    $B\na b\n", True),
    ],
)
def test_the_runner_holds_a_page_to_its_rules(tmp_path, session, passes):
    page = f"```console\n{session}```\n"
    assert (manual.replay(page, manual.Shell(tmp_path, os.environ, 60)) == page) == passes
