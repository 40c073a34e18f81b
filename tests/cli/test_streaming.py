"""Streaming's command line: its input, its maps, its settings and what it refuses."""

import pytest
from streaming_jobs import CATS, JOB, OLD, compared_by, parts


def test_an_empty_file_is_a_map_like_any_other(here):
    here.write("in/e", "")
    here.write("in/a", "k\n")
    assert parts(here, None, *CATS) == [b"k\t\n"]


def test_an_empty_value_unsets_a_key(here):
    here.write("site.xml", "<configuration><property><name>mapred.textoutputformat.separator</name>"
               "<value>,</value></property></configuration>")
    unset = "-Dmapreduce.output.textoutputformat.separator="
    for options in ("-conf", "site.xml", unset), (unset, "-conf", "site.xml"):
        assert parts(here, "a\n", *options) == [b"a\t\n"]
    assert parts(here, None, unset, unset + ";") == [b"a;\n"]
    assert parts(here, None, "-Dmine=1", "-Dmine=", "-mapper", "sh -c 'echo ${mine-unset}'") == [
        b"unset\t\n"]


@pytest.mark.parametrize("args, named", [
    (("-mapper", "org.example.WordMapper"), "Java class"),
    (("-partitioner", OLD + "TotalOrderPartitioner"), "TotalOrderPartitioner"),
    (("-inputformat", "org.apache.hadoop.mapred.SequenceFileInputFormat"), "SequenceFileInput"),
    (("-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat"), "SequenceFileOutput"),
    (("-libjars", "a.jar"), "-libjars"), (("-io", "rawbytes"), "-io"), (("-out", "x"), "-out"),
    (("-mapper", "python3", "map.py"), "needs quotes"), (("-mapper", " "), "-mapper is empty"),
    (("-cmdenv", "X"), "NAME=VALUE"), (("--value-order", "any"), "--value-order"),
    (compared_by("-k0"), "-k0"), (compared_by("-k1,1h"), "-k1,1h"),
    (compared_by("-k1,1 -k2,2n"), "-D stream.num.map.output.key.fields=2"),
    (compared_by("-n")[1:], "-D mapreduce.job.output.key.comparator.class="),
    (("-Dmapred.text.key.partitioner.options=-k1,1",), "-partitioner org.apache"),
    (("-Dnum.key.fields.for.partition=1",), "-partitioner org.apache"),
    (("-Dmapred.text.key.partitioner.options=-k3", "-partitioner", "KeyFieldBasedPartitioner"),
     "-D stream.num.map.output.key.fields=3"),
    (("-Dmapreduce.job.inputformat.class=nline",), "Write -inputformat nline"),
    (("--replay", "map:1"), "no map 1"),
    (("-o", "f"), "-output and -o"), (("--then", "-o", "f"), "-output and -o"),
])
def test_what_splitmr_lacks_is_refused_by_name(here, args, named):
    here.write("in", "a\n")
    assert named in here.run(*JOB, *args, status=2).err
    assert here.names() == ["in"]


def test_following_the_advice_on_key_fields_gives_the_order_that_was_asked_for(here):
    here.write("in", "a,2\nb,10\n")
    job = [*compared_by("-k2,2nr"), "-Dstream.map.output.field.separator=,", "--verbatim"]
    for advice in ["mapreduce.map.output.key.field.separator=,",
                   "stream.num.map.output.key.fields=2"]:
        assert advice.removesuffix("=,") in here.run(*JOB, *job, status=2).err
        job += ["-D", advice]
    assert parts(here, None, *job) == [b"b,10\na,2\n"]


def test_output_after_o_is_refused_too(here):
    here.write("in", "a\n")
    assert "-output and -o" in here.run("streaming", "-o", "f", *JOB[1:], status=2).err


def test_what_stands_in_for_an_input_reader_keeps_each_element_in_one_map(here):
    text = "<wiki>\n" + "<page>\na\nb\n</page>\n" * 9 + "</wiki>\n"
    here.write("in", text)
    assert "--record-start '<page>'" in here.run(*JOB, "-inputreader", "x", status=2).err
    found = parts(here, None, "--record-start", "<page>", "--max-split", 30, "-mapper", "cat",
                  "-reducer", "NONE", "--verbatim")
    assert len(found) > 3 and all(part.count(b"<page>") == part.count(b"</page>") for part in found)
    assert sorted(b"".join(found).split()) == sorted(text.encode().split())


@pytest.mark.parametrize("steps", [(), ("-mapper", "cat"), ("--then", "-reducer", "NONE")])
def test_the_parts_of_maps_alone_are_joined_in_input_order(here, steps):
    here.write("in/a", "0\n")
    here.write("in/b", "".join(f"{n:03}\n" for n in range(1, 103)))  # The last split is longest.
    text = b"0\n" + (here.path / "in/b").read_bytes()
    job = ("streaming", "-input", "in", "--max-split", 200, "--verbatim", "-reducer", "NONE",
           *steps, "--verbatim")
    assert here.run(*job, "-output", "-").stdout == text
    here.run(*job, "-o", "file")
    assert (here.path / "file").read_bytes() == text


def test_a_folders_parts_keep_hadoops_numbers(here):
    here.write("in/a", "1\n")
    here.write("in/b", "2\n3\n")
    assert parts(here, None, "-reducer", "NONE", "--verbatim") == [b"2\n3\n", b"1\n"]


def test_input_takes_several_words_and_may_be_repeated(here):
    for name in "abc":
        here.write(name, name)
    done = here.run("streaming", "-input", "a", "b", "-output", "-", "-input", "c", "-verbose",
                    "-mapper", "cat")
    assert done.stdout == b"a\t\nb\t\nc\t\n"
    assert "the mapper `cat` starts for map 2 (c, bytes 0 to 1)" in done.err


def test_setting_the_number_of_maps_chooses_the_older_planner(here):
    here.write("in", "123456789\n" * 10)
    assert here.json(*JOB)["maps"] == 1
    assert here.json(*JOB, "-D", "mapred.map.tasks=5")["maps"] == 5
    assert here.json(*JOB, "-D", "mapred.map.tasks=5", "--planner", "mapreduce")["maps"] == 1


@pytest.mark.parametrize("planner", ["mapreduce", "mapred"])
def test_maps_gives_that_many_mappers_which_share_the_lines(here, planner):
    result = parts(here, "123456789\n" * 12, "--maps", 3, "--planner", planner, "-reducer", "NONE",
                   "-mapper", "wc -l ; echo $mapreduce_job_maps")
    counts, maps = zip(*(map(int, part.split()) for part in result))
    assert maps == (3, 3, 3) and sum(counts) == 12 and min(counts) > 0


@pytest.mark.parametrize("jar", [["/absent/hadoop-streaming-*.jar"], ["hs.jar"], []])
def test_jar_runs_a_streaming_handout(here, jar):
    here.write("in", "b\na\n")
    words = ["-D", "mapreduce.job.reduces=1", "-input", "in", "-output", "-", "-mapper", "cat"]
    assert here.run("jar", *jar, *words).stdout == b"a\t\nb\t\n"


def test_jar_says_that_java_jobs_do_not_run(here):
    refused = here.run("jar", "streaming/examples.jar", "wordcount", "in", "out", status=2)
    assert "Java jobs do not run" in refused.err and "examples.jar" in refused.err
    assert here.run("jar", "--help").stdout == here.run("streaming", "--help").stdout


def test_hadoop_fs_is_told_that_files_are_ordinary(here):
    assert "use ls, cat" in here.run("fs", "-ls", "in", status=2).err
