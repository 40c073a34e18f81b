"""The shuffle's bytes and the combiner's counters are what happened."""

import random

import pytest

WORDS = random.Random(1).choices([f"w{n}" for n in range(50)] + ["x" * 200], k=20_000)
PYTHON_JOB = """
from splitmr import MRJob

class Job(MRJob):
    def mapper(self, _, line):
        for word in line.split():
            yield word, 1

    def reducer(self, word, counts):
        yield word, sum(counts)
"""


def writable_bytes(words):
    """Of a Text and an IntWritable for each."""
    return sum(len(word) + (1 if len(word) < 128 else 2) + 4 for word in words)


@pytest.fixture(autouse=True)
def words(here):
    here.write("in", "\n".join(WORDS))


@pytest.mark.parametrize("options", [
    [], ["--classic"], ["--classic", "--max-split", "1k"], ["--reduces", 3], ["--top", 1]])
def test_with_no_combiner_every_record_is_shuffled(here, options):
    result = here.json("wordcount", "--no-combiner", *options, "in", "out")
    assert result["shuffle_bytes"] == result["counters"]["MAP_OUTPUT_BYTES"]
    assert 0 < result["shuffle_stored_bytes"] < result["shuffle_bytes"] == writable_bytes(WORDS)


@pytest.mark.parametrize("options", [[], ["--classic"], ["--top", 1], ["--reduces", 3]])
def test_a_fold_shuffles_one_total_for_each_key(here, options):
    result = here.json("wordcount", *options, "in", "out")
    assert result["shuffle_bytes"] == writable_bytes(set(WORDS))
    assert result["counters"]["COMBINE_OUTPUT_RECORDS"] == len(set(WORDS))


@pytest.mark.parametrize("job", [
    ["sort", "in", "out"], ["python", "job.py", "in", "out"],
    ["streaming", "-input", "in", "-output", "out", "-mapper", "sed 's/$/\t1/'"]])
def test_any_job_that_does_not_combine_shuffles_what_its_maps_wrote(here, job):
    here.write("job.py", PYTHON_JOB)
    result = here.json(*job)
    assert result["shuffle_bytes"] == result["counters"]["MAP_OUTPUT_BYTES"] > 0


def test_a_fold_that_outgrows_its_memory_counts_each_total_that_it_sends(here):
    here.write("in", "".join(f"{n}\n" for n in range(150_000)) * 2)
    counters = here.json("wordcount", "--memory", "4m", "--threads", 1, "in", "out")["counters"]
    assert counters["REDUCE_INPUT_GROUPS"] == 150_000
    assert 150_000 < counters["COMBINE_OUTPUT_RECORDS"] <= 300_000
