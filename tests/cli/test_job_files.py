"""No output replaces a file that the job itself uses."""

import pytest
from python_jobs import WORD_COUNT, write_job
from streaming_jobs import CAT

STREAMING = ("streaming", "-input", "in")
PYTHON = ("python", "job.py", "in")


@pytest.fixture(autouse=True)
def job_files(here):
    for name in "in", "stop.txt", "lib/words.txt":
        here.write(name, "a b\n")
    here.write("helper.py", "")
    here.write("map.sh", CAT, 0o755)
    here.write("site.xml", '<configuration><include href="more.xml"/></configuration>')
    here.write("more.xml", '<configuration><property name="my.key" value="1"/></configuration>')
    (here.path / "link").symlink_to("stop.txt")
    write_job(here, "FILES = ['stop.txt']" + WORD_COUNT, "import helper")


@pytest.mark.parametrize("job, name", [
    (PYTHON, "job.py"), (PYTHON, "helper.py"), (PYTHON, "./stop.txt"),
    (("wordcount", "in", "--stop-words", "link"), "stop.txt"),
    (("wordcount", "in", "--stop-words", "lib/*.txt"), "lib/words.txt"),
    ((*STREAMING, "-conf", "site.xml"), "site.xml"),
    ((*PYTHON, "-conf", "site.xml"), "more.xml"),
    ((*STREAMING, "-files", "stop.txt#skip"), "stop.txt"),
    ((*STREAMING, "-files", "lib"), "lib/words.txt"),
    ((*STREAMING, "-mapper", "map.sh"), "map.sh"),
    ((*STREAMING, "--then", "-reducer", "sh map.sh | cat"), "map.sh"),
])
def test_a_file_that_the_job_uses_is_not_replaced(here, job, name):
    before = (here.path / name).read_bytes()
    for more in (), ("--overwrite",):
        assert "because the job uses" in here.run(*job, "-o", name, *more, status=1).err
    assert (here.path / name).read_bytes() == before
    here.write("stop.txt.old", "")
    here.run(*job, "-o", "stop.txt.old", "--overwrite")


@pytest.mark.parametrize("output", [("-output", "step-1"), ("-output", "-", "--steps", ".")])
def test_a_folder_that_contains_such_a_file_is_not_replaced(here, output):
    here.run(*STREAMING, "-output", "step-1")
    done = here.run(*STREAMING, "-files", "step-1/part-00000#last", *output, "--overwrite",
                    "-mapper", "rev", "--then", "-mapper", "cat", status=1)
    assert "because the job uses" in done.err and here.parts("step-1") == [b"a b\t\n"]
