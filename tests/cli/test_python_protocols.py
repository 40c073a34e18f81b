"""A Python job's keys and values: how they are read, written, told apart and ordered."""

import json

import pytest
from conftest import BUILD
from python_jobs import library_on_path, pairs, run_job, write_job


@pytest.fixture(autouse=True)
def small_input(here):
    here.write("in", "b a\nc b\n")


def test_every_value_is_written_as_json_dumps_writes_it(here):
    values = """
        import collections, enum, random, struct
        random.seed(1)
        VALUES = [None, True, False, 0, -1, 2**31, -2**31, -2**31 - 1, 10**9, 10**18, -7**99, 0.0,
                  -0.0, 1e15, 1e16, 1e-4, 1e-5, 5e-324, float("inf"), -float("inf"), float("nan"),
                  "", "".join(map(chr, range(300))), "\\ud800 \\uffff \\U0010ffff",
                  (1, [2, {3: 4}]),
                  collections.Counter("aab"), enum.IntEnum("E", "A").A, type("S", (str,), {})("s"),
                  *(struct.unpack("d", random.randbytes(8))[0] for _ in range(500)),
                  *(random.getrandbits(n) for n in range(200))]
        """
    write_job(here, """
        def mapper_init(self):
            for value in VALUES:
                yield value, value
                yield "k", value
        def mapper(self, _, line):
            pass
        """, values)
    scope = {}
    exec(values.replace("\n        ", "\n"), scope)
    texts = [json.dumps(value) for value in scope["VALUES"]]
    assert run_job(here).stdout.decode() == "".join(f'{t}\t{t}\n"k"\t{t}\n' for t in texts)


def test_json_has_its_effects_and_a_value_is_taken_as_it_was_when_yielded(here):
    write_job(here, """
        def mapper(self, _, line):
            seen = []
            for key in (1, 1.0, True, (1, 2), (1, 2)):
                seen.append(0)
                yield key, seen
                yield "same", []
        def reducer(self, key, values):
            lengths = []
            for value in values:
                lengths.append(len(value))
                value.append(1)
            yield repr(key), lengths
        """)
    assert pairs(here) == [("'same'", [0] * 10), ("1", [1, 1]), ("1.0", [2, 2]),
                           ("[1, 2]", [4, 5, 4, 5]), ("True", [3, 3])]


def test_keys_are_told_apart_alike_in_a_later_step_and_in_run_on(here):
    write_job(here, """
        def steps(self): return [MRStep(mapper=self.emit), MRStep(reducer=self.count)]
        def emit(self, _, line): return [(1, 0), (1.0, 0)]
        def count(self, key, values): yield repr(key), len(list(values))
        """)
    assert pairs(here) == [("1", 2), ("1.0", 2)]
    done = here.run("-c", "import job; print(job.Job.run_on('a'))", program="python3",
                    env=library_on_path(BUILD))
    assert done.stdout == b"[('1', 1), ('1.0', 1)]\n"


@pytest.mark.parametrize("name, value, back", [
    ("JSON", "(1, 'é')", "[1, 'é']"),
    ("Pickle", "{(1, b'\\t\\n')}", "{(1, b'\\t\\n')}"),
    ("Repr", "(1, b'\\n')", "(1, b'\\n')"),
    ("Raw", "'é\\tx'", "'é\\tx'"),
])
def test_the_internal_protocol_carries_values(here, name, value, back):
    write_job(here, f"""
        INTERNAL_PROTOCOL = protocol.{name}Protocol
        def mapper(self, _, line):
            yield "k", {value}
        def reducer(self, key, values):
            yield key, [repr(value) for value in values]
        """)
    assert pairs(here) == [("k", [back, back])]


def test_input_and_output_protocols_and_one_of_the_jobs_own(here):
    here.write("in", '{"a": 1}\n{"a": 2}\n')
    write_job(here, """
        INPUT_PROTOCOL = protocol.JSONValueProtocol
        def output_protocol(self):
            return Commas()
        def mapper(self, _, row):
            yield "a", row["a"]
        def reducer(self, key, values):
            yield key, sum(values)
        """, "class Commas:\n    def write(self, k, v): return f'{k},{v}'.encode()")
    assert run_job(here).stdout == b"a,3\n"


def test_bytes_that_are_not_utf8_are_latin_1_line_by_line_or_kept(here):
    here.write("in", b"caf\xe9\ncaf\xc3\xa9\n\x0b\x1c\xc2\x85\n")
    write_job(here, "def mapper(self, _, line): yield None, line")
    assert [line for _, line in pairs(here)] == ["café", "café", "\x0b\x1c\x85"]
    write_job(here, """
        INPUT_PROTOCOL = OUTPUT_PROTOCOL = protocol.BytesValueProtocol
        def mapper(self, _, line): yield None, line
        """)
    assert run_job(here).stdout == (here.path / "in").read_bytes()


def test_each_map_of_a_table_reads_the_header_and_then_whole_rows(here):
    here.write("in", 'id,text\n1,"a\nb"\n2,c\n3,"d\r\ne"\n')
    write_job(here, """
        def mapper(self, _, row):
            cells = next(csv.reader([row]))
            if not hasattr(self, "names"):
                self.names = cells
            else:
                yield int(cells[0]), dict(zip(self.names, cells))["text"]
        """, "import csv")
    assert sorted(pairs(here, "--input-format", "csv", "--max-split", 4)) == [
        (1, "a\nb"), (2, "c"), (3, "d\r\ne")]


@pytest.mark.parametrize("sorts, order",
                         [(True, ["b a", "c b", "z"]), (False, ["z", "c b", "b a"])])
def test_values_are_sorted_if_asked_and_else_in_input_order(here, sorts, order):
    here.write("in", "z\nc b\nb a\n")
    write_job(here, f"""
        SORT_VALUES = {sorts}
        def reducer(self, key, values): yield key, list(values)
        """)
    assert pairs(here, "--max-split", 3) == [(None, order)]


def test_a_comparator_in_jobconf_orders_values_as_on_a_cluster(here):
    here.write("in", "9\n10\n2\n")
    write_job(here, """
        SORT_VALUES = True
        JOBCONF = {"mapreduce.partition.keycomparator.options": "-k1,1 -k2,2nr",
                   "mapreduce.job.output.key.comparator.class":
                   "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"}
        def mapper(self, _, line): yield "k", int(line)
        def reducer(self, key, values): yield key, list(values)
        """)
    assert pairs(here, "--reduces", 3) == [("k", [10, 9, 2])]


@pytest.mark.parametrize("key, way_out", [
    ("mapreduce.partition.keycomparator.options", "JOBCONF['mapreduce.job.output.key.comparator."
     "class'] = 'org.apache.hadoop.mapred.lib.KeyFieldBasedComparator'"),
    ("mapreduce.partition.keypartitioner.options",
     "PARTITIONER = 'org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner'"),
])
def test_options_with_no_class_are_refused(here, key, way_out):
    here.write("in", "9\n10\n")
    job = f"""
        JOBCONF = {{"{key}": "-k1,1n"}}
        def mapper(self, _, line): yield int(line), 1
        def reducer(self, key, values): yield key, 1
        """
    write_job(here, job)
    assert f"{key} has no effect on its own" in run_job(here, status=2).err
    write_job(here, job + way_out)
    assert [key for key, _ in pairs(here)] == ([9, 10] if "comparator" in key else [10, 9])


def test_sorted_values_bring_their_own_partitioner_class(here):
    here.write("in", "b\nc\na\n")
    write_job(here, """
        SORT_VALUES = True
        JOBCONF = {"mapreduce.partition.keypartitioner.options": "-k1,1"}
        def reducer(self, key, values): yield key, list(values)
        """)
    assert pairs(here, "--reduces", 3) == [(None, ["a", "b", "c"])]
