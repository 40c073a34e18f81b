"""A file that cannot be read fails the job with its name and the cause. Memory stays in bounds."""

import base64
import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption
import pytest
from conftest import SPLITMR, unsanitized
from parquet_files import lines, write

MIB = 1 << 20
TABLE = {"text": [f"word{n}" for n in range(1000)]}
PLAIN = {"compression": "none", "use_dictionary": False, "write_statistics": False}


def failure(here, *options):
    """The message of a job that has in/bad.parquet beside a valid file."""
    write(here, "in/a.parquet", TABLE)
    message = here.run("wordcount", "--field", "text", *options, "in", "out", status=1).err
    assert "in/bad.parquet" in message and here.names() == ["in"]
    return message


@pytest.mark.parametrize("damage, cause", [
    (lambda data: data.replace(b"word777", b"wort777"), "checksum"),
    (lambda data: data[:-1], "cut off"),
    (lambda data: data[:len(data) // 2], "cut off"),
    (lambda data: data[:4], "cut off"),
    (lambda data: b"", "it is empty"),
    (lambda data: b"some text\n", "signature"),
    (lambda data: data[:4] + data[-500:], "outside the file"),
    (lambda data: data[:-8] + b"\xff\xff\xff\x7fPAR1", "footer"),
    (lambda data: data[:-108] + b"\xff" * 100 + data[-8:], "thrift"),
])
def test_a_damaged_file_fails_the_job(here, damage, cause):
    file = write(here, "in/bad.parquet", TABLE, write_page_checksum=True, store_schema=False,
                 **PLAIN)
    file.write_bytes(damage(file.read_bytes()))
    assert cause in failure(here)


class KeysInTheClear(encryption.KmsClient):
    def wrap_key(self, key, _):
        return base64.b64encode(key)


@pytest.mark.parametrize("plaintext_footer", [False, True])
def test_an_encrypted_file_fails_the_job(here, plaintext_footer):
    settings = encryption.EncryptionConfiguration(
        footer_key="a", column_keys={"b": ["text"]}, plaintext_footer=plaintext_footer)
    properties = encryption.CryptoFactory(lambda _: KeysInTheClear()).file_encryption_properties(
        encryption.KmsConnectionConfig(), settings)
    write(here, "in/bad.parquet", TABLE, encryption_properties=properties)
    assert "it is encrypted" in failure(here)


def test_two_columns_of_one_name_fail_the_job(here):
    write(here, "in/bad.parquet", pa.table([["a"], ["b"], ["c"]], names=["text", "x", "x"]))
    assert "two of its columns are named x" in failure(here)


def test_parquet_that_cannot_be_read_from_its_end_is_refused(here):
    data = write(here, "in", TABLE).read_bytes()
    here.write("packed.gz", gzip.compress(data))
    for name in "-", "packed.gz":
        assert "Parquet" in here.run("count", name, "-", input=data, status=1).err


def test_a_page_that_is_too_large_is_refused_until_memory_is_raised(here):
    texts = [f"{n} " + "x" * 60_000 for n in range(1000)]
    write(here, "in/bad.parquet", {"text": texts}, **PLAIN | {"compression": "zstd"},
          data_page_size=1 << 30)
    assert "Raise --memory" in failure(here, "--memory", "64m")
    top = lines(here, "wordcount", "--field", "text", "--top", 1, "--memory", "1g", "in")
    assert top == ["x" * 60_000 + "\t1000"]


def run_within(here, budget, *args):
    """What the job prints. As for any job, the program may take 32 MiB beyond its budget."""
    done = here.run("-f", "%M", SPLITMR, *args, "-", "-q", "--memory", f"{budget}m", program="time")
    assert int(done.err.split()[-1]) * 1024 <= (budget + 32) * MIB
    return done.stdout.decode().splitlines()


@unsanitized
@pytest.mark.parametrize("threads", [1, 16])
def test_large_row_groups_stay_within_the_budget(here, threads):
    text = pa.chunked_array([pa.array([("x" * 999 + " ") * 10] * 100)] * 200)  # 200 MB
    for name in "in/a", "in/b", "in/c":
        file = write(here, name, {"text": text}, **PLAIN | {"compression": "zstd"})
    assert pq.read_metadata(file).num_row_groups == 1
    counts = run_within(here, 64, "wordcount", "--field", "text", "--threads", threads, "in")
    assert counts == ["x" * 999 + "\t600000"]


@unsanitized
def test_large_rows_after_many_small_ones_stay_within_the_budget(here):
    small, large = pa.array(map(str, range(5000))), pa.array(["x" * 200_000])
    write(here, "in", {"text": pa.chunked_array([small, *[large] * 1000, small])})
    counts = run_within(here, 64, "count", "--by", "text", "in")
    assert counts == sorted([f"{n}\t2" for n in range(5000)] + ["x" * 200_000 + "\t1000"])


@unsanitized
def test_many_rows_of_which_no_column_is_read_stay_within_the_budget(here):
    rows = pa.chunked_array([pa.nulls(100_000, pa.bool_())] * 100)
    write(here, "in/year=2024/a", {"unread": rows}, row_group_size=len(rows))
    assert run_within(here, 64, "count", "-r", "--by", "year", "in") == ["2024\t10000000"]


def test_a_category_with_many_values_is_read_in_good_time(here):
    """If each row copied the dictionary, this would take many minutes."""
    values = pa.array(f"{n:020}" for n in range(200_000))
    write(here, "in", {"id": pa.DictionaryArray.from_arrays(pa.array(range(200_000)), values)})
    done = here.run(20, SPLITMR, "count", "--distinct", "id", "in", program="timeout")
    assert done.stdout == b"200000\t200000\n"
