"""Parquet on Spark. Which of these tests runs depends on whether the build has the module."""

import base64
import json

import pytest
from conftest import BUILD, CLUSTER, ROOT

HAS_MODULE = any(BUILD.glob("formats/libsplitmr-parquet-*.so"))


@pytest.fixture(autouse=True)
def files(here):
    case = json.loads((ROOT / "tests/spark/cases/parquet.jsonl").read_text().splitlines()[2])
    for name, file in case["files"].items():
        here.write(name, base64.b64decode(file["base64"]))


@pytest.mark.skipif(not HAS_MODULE, reason="needs the Parquet module")
def test_executors_are_sent_the_module(here):
    env = here.mount()
    (here.path / "in").rename(here.path / "disk/in")
    job = ["count", "-q", "--by", "text", "--sum", "n", "--max-split", 500]
    done = here.spark(*job, "viewfs://cluster/data/in", "-", master=CLUSTER, env=env)
    assert done.stdout == here.run(*job, "disk/in", "-").stdout != b""


@pytest.mark.skipif(HAS_MODULE, reason="needs a build without the Parquet module")
def test_without_the_module_the_file_is_refused_by_name(here):
    message = here.spark("sort", "in", "out", status=1).err
    assert "in/f0.parquet" in message and "module" in message and here.names() == ["in"]
