"""--report: where the file may go, and what a real browser shows of it."""

import base64
import gzip
import json
import os
import random
import re
import zlib

import pytest
from conftest import unsanitized

PROBE = """{
const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
const text = (node) => node.innerText.split(/\\s+/).join(" ").trim();
({
  title: document.title,
  text: Object.fromEntries(all("section, header", (node) => [node.id || "header", text(node)])),
  blocks: Object.fromEntries(all("section", (section) => [section.id,
    [...section.querySelectorAll(".block")].map((block) => ({
      detail: block.dataset.detail, kind: block.className,
      share: block.getBoundingClientRect().width / block.parentNode.getBoundingClientRect().width,
    }))])),
  tags: all("*", (node) => node.localName),
  overflow: document.documentElement.scrollWidth - innerWidth,
  colours: ["color", "background-color"].map((name) => getComputedStyle(document.body)[name]),
}) }"""


@pytest.fixture
def look(here, browser):
    """Opens r.html, and returns what the page shows."""

    def look(**window):
        browser.open((here.path / "r.html").as_uri(), **window)
        return browser.value(PROBE)

    return look


def data(here):
    page = (here.path / "r.html").read_text()
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])


def report(here, *arguments, **options):
    return here.run(*arguments, "--report", "r.html", **options)


@unsanitized
def test_skew_can_be_seen_in_light_and_dark(here, look):
    here.write("in", "aa ac ae ag\n")
    report(here, "wordcount", "--reduces", 2, "--max-split", 8, "--threads", 1, "in", "out")
    page = look()
    assert "reduce 0 0 records reduce 1 4 records" in page["text"]["reduces"]
    assert "Skew 2.00" in page["text"]["reduces"]
    assert [round(bar["share"], 2) for bar in page["blocks"]["reduces"]] == [1]
    assert [(cut["detail"], round(cut["share"], 2)) for cut in page["blocks"]["splits"]] == [
        ("Bytes 0 to 8; map 0 read 1 record", 0.67), ("Bytes 8 to 12; map 1 read 0 records", 0.33)]
    assert sorted(block["detail"].split(":")[0] for block in page["blocks"]["timeline"]) == [
        "map 0", "map 1", "reduce 0", "reduce 1", "sort"]
    assert "MAP_OUTPUT_RECORDS 4" in page["text"]["counters"]
    assert "mapreduce.job.reduces 2 command line" in page["text"]["settings"]
    assert "No spills" in page["text"]["spills"]

    def brightness(shown):
        return [sum(map(int, re.findall(r"\d+", colour))) / 3 for colour in shown["colours"]]

    ink, paper = brightness(page)
    dark_ink, dark_paper = brightness(look(scheme="dark"))
    assert max(ink, dark_paper) < 50 and min(paper, dark_ink) > 200


@unsanitized
def test_hostile_names_stay_text_in_a_narrow_window(here, look):
    names = ["<img src=x onerror=alert(1)>", "<!--<script>", "{{data}}'\"&amp;", "w" * 250]
    for name in [*names, "x</script><b>y", b"\xff\x1b[2J\xe2\x80\xae"]:
        here.write(b"in/" + os.fsencode(name), "a\n")
    here.write("in/_<i>", "")
    report(here, "wordcount", "-r", "-D<u>=x", "-Dstream.stderr.reporter.prefix=</script><s>",
           "in", "out")
    page = look(width=390)
    for name in [*names, "x</script><b>y", r"\xff\x1b[2J\u202e"]:
        assert name in page["text"]["splits"]
    assert "<u> (hidden)" in page["text"]["settings"]
    assert "prefix </script><s>" in page["text"]["settings"]
    assert not {"img", "i", "u", "s"} & set(page["tags"]) and page["tags"].count("script") == 2
    assert page["overflow"] == 0


@unsanitized
def test_a_job_of_31135_maps_makes_a_small_page(here, look):
    here.write("in", "".join(f"{n:09}\n" for n in range(31_135)))
    report(here, "wordcount", "--max-split", 10, "--reduces", 50, "--threads", 2, "in", "out")
    assert (here.path / "r.html").stat().st_size < 600_000
    pieces = [interval["pieces"] for lane in data(here)["lanes"] if lane["phase"] == "map"
              for interval in lane["intervals"]]
    assert sum(pieces) == 31_135
    page = look()
    assert "31,135 maps" in page["text"]["header"] and "31,135 splits" in page["text"]["splits"]
    assert "Skew 2.00" in page["text"]["maps"]
    assert len(page["tags"]) < 3000


@unsanitized
def test_spills_are_counted_and_drawn(here, look):
    here.write("in", random.Random(1).randbytes(24 << 20).hex("\n", 50))
    report(here, "sort", "--memory", "32m", "--threads", 1, "--no-sync", "in", "out")
    page = look()
    spills = [block for block in page["blocks"]["timeline"] if "spill" in block["kind"]]
    assert len(spills) > 1 and f"{len(spills)} spills wrote" in page["text"]["spills"]


@unsanitized
def test_a_sweep_is_a_chart(here, look):
    here.write("in", "<b>1\n<b>2\n<b>3\n<b>4\n")
    report(here, "sweep", "--maps", "1,2", "streaming", "-input", "in", "-mapper", "head -n 1",
           status=1)
    page = look()
    assert page["title"] == "splitmr sweep: streaming"
    assert page["text"]["maps"] == "Maps --maps 1 1 --maps 2 2"
    assert [round(bar["share"], 2) for bar in page["blocks"]["maps"]] == [0.5, 1]
    assert "The outputs disagree" in page["text"]["verdict"]
    assert "--maps 2 first differs from --maps 1 at line 2" in page["text"]["verdict"]


@unsanitized
def test_a_job_with_no_input_and_no_reduces_has_a_report(here, look):
    (here.path / "in").mkdir()
    report(here, "wordcount", "--reduces", 0, "in", "-")
    text = look()["text"]
    assert "No task ran" in text["timeline"] and "no reduces" in text["reduces"]
    assert not re.search("NaN|undefined|Infinity", " ".join(text.values()))


def test_only_an_earlier_report_is_replaced(here):
    here.write("in", "a\n")
    report(here, "wordcount", "in", "-")
    report(here, "sort", "in", "-")
    assert data(here)["job"] == "sort"
    assert "it is an input" in report(here, "wordcount", ".", "-", status=1).err
    assert data(here)["job"] == "sort" and here.names() == ["in", "r.html"]


@pytest.mark.parametrize("path, status, message", [
    ("in", 1, "it is an input"),
    ("page.html", 1, "not an earlier report"),
    ("link.html", 1, "not an earlier report"),
    ("no/r.html", 1, "there is no folder no"),
    ("r" * 300, 1, "cannot create"),
    ("out/r.html", 2, "inside it"),
    ("link/out/r.html", 2, "inside it"),
    ("-", 2, "not a file's name"),
])
def test_a_bad_place_for_a_report_is_refused_before_any_work(here, path, status, message):
    here.write("in", "a\n")
    page = here.write("page.html", "<!DOCTYPE html>\nmine")
    (here.path / "link").symlink_to(".")
    (here.path / "link.html").symlink_to("nowhere")
    done = here.run("wordcount", "--report", path, "--keep", "k", "in", "out", status=status)
    assert message in done.err
    assert here.names() == ["in", "link", "link.html", "page.html"]
    assert page.read_text().endswith("mine")


def test_a_refused_job_leaves_an_earlier_report_as_it_was(here):
    here.write("in", "a\n")
    report(here, "sort", "in", "-")
    report(here, "wordcount", "missing", "-", status=1)
    assert data(here)["job"] == "sort" and here.names() == ["in", "r.html"]


@unsanitized
def test_it_says_what_ran_on_what_and_when(here, look):
    report(here, "wordcount", "--memory", "32m", "--top", 1, "--reduces", 3, "-", "-",
           input=b"a b a\n")
    text = " ".join(look()["text"].values())
    for words in "wordcount", "6 bytes", "standard input", "--memory 32m", "--top 1":
        assert words in text
    assert "Every setting has its default" not in text
    assert abs(data(here)["written_at"] - (here.path / "r.html").stat().st_mtime) < 60


@unsanitized
def test_a_failed_attempt_and_a_failed_job_are_drawn(here, look):
    here.write("in", "a\nb\n")
    report(here, "wordcount", "--fail", "map:0", "in", "-")
    details = [block["detail"].split(":")[0] for block in look()["blocks"]["timeline"]]
    assert details.index("failed map 0") < details.index("map 0")
    report(here, "streaming", "-input", "in", "-output", "out", "-mapper", "cat", "-reducer",
           "sh -c 'echo hunter2 >&2; exit 3'", status=1)
    page = look()
    assert "reduce 0 failed" in " ".join(page["text"].values())
    assert {"map 0", "failed reduce 0"} <= {
        block["detail"].split(":")[0] for block in page["blocks"]["timeline"]}
    assert "hunter2" not in (here.path / "r.html").read_text()


TWO_STEPS = """
from splitmr import MRJob, MRStep

class Job(MRJob):
    def steps(self):
        return [MRStep(mapper=self.first, reducer=self.total), MRStep(mapper=self.second)]

    def first(self, _, line):
        yield line, 1

    def total(self, key, values):
        yield key, sum(values)

    def second(self, key, value):
        yield int(key), value
"""


@unsanitized
def test_a_failure_in_a_later_step_is_at_the_top(here, look, browser):
    here.write("in", "hunter2\n")
    here.write("job.py", TWO_STEPS)
    report(here, "python", "job.py", "in", "-", status=1)
    assert look(width=360)["overflow"] == 0
    top = "The job failed step 2, map 0 failed: the mapper raised ValueError."
    assert browser.text("main").startswith(top) and browser.printed_text("main").startswith(top)
    assert "hunter2" not in (here.path / "r.html").read_text()


@pytest.mark.parametrize("name, content, job, reason", [
    ("in.csv", "k,n\na,hunter2\n", ["count", "--by", "k", "--sum", "n"],
     "map 0 failed: in.csv, line 2: a field is not a number."),
    ("in.csv", "k,n\na,1\nb,2\nhunter2\n", ["count", "--by", "k"],
     "map 0 failed: in.csv, line 4: the row has 1 cell, and the table has 2 columns."),
    ("in.jsonl", '{"k":1}\n{"k":hunter2}\n', ["count", "--by", "k"],
     "map 0 failed: in.jsonl, line 2: the line is not valid JSON."),
    ("in.gz", gzip.compress(random.Random(1).randbytes(200_000).hex("\n", 9).encode())[:-9],
     ["sort"], "map 0 failed: cannot unpack in.gz"),
    ("in", "hunter2\n", ["streaming", "-mapper", "sh -c 'kill -9 $$ # hunter2'"],
     "map 0 failed: the mapper was killed by signal 9 (SIGKILL)."),
    ("in", "hunter2\n", ["streaming", "-partitioner", "sh -c cat", "--reduces", 2],
     "map 0 failed: the partitioner printed something that is not the number of a reduce."),
    ("in", "hunter2\t1\n", ["streaming", "-reducer", "aggregate"],
     "reduce 0 failed: aggregate cannot total one of the keys.")],
    ids=["number", "row", "json", "gzip", "signal", "partitioner", "aggregate"])
def test_a_failure_is_explained_without_its_record(here, name, content, job, reason):
    here.write(name, content)
    paths = ["-input", name, "-output", "out"] if job[0] == "streaming" else [name, "out"]
    report(here, *job, *paths, status=1)
    assert data(here)["failure"].startswith(reason)
    assert "hunter2" not in (here.path / "r.html").read_text()


@unsanitized
def test_tasks_that_did_not_finish_are_marked_and_give_no_skew(here, look):
    here.write("in", "a\nb\nc\nd\ne\nf\ng\nh\ni\n")
    report(here, "streaming", "-input", "in", "-output", "out", "--max-split", 6, "--threads", 1,
           "--reduces", 2, "-mapper", "awk '/f/ { exit 1 } 1'", status=1)
    text = look()["text"]
    assert "map 0 4 records map 1 0 records, unfinished map 2 0 records, unfinished" in text["maps"]
    assert "2 reduces of 2 did not finish" in text["reduces"]
    assert "Skew" not in " ".join(text.values())


def test_a_task_that_threads_shared_counts_as_finished(here):
    here.write("in", "LongValueSum:a\t1\n" * 400_000 + "b\t1\n")
    here.write("in.gz", gzip.compress((here.path / "in").read_bytes(), 1))
    report(here, "streaming", "-input", "in", "-input", "in.gz", "-output", "out", "-reducer",
           "aggregate", status=1)
    assert data(here)["map_loads"]["unfinished"] == []
    assert data(here)["reduce_loads"]["unfinished"] == [0]


@unsanitized
def test_a_failed_attempt_is_told_in_words_and_by_a_pattern(here, look, browser):
    here.write("in", "a\nb\n")
    report(here, "wordcount", "--fail", "map:0", "in", "-")
    assert "1 attempt failed: map 0." in look()["text"]["timeline"]
    looks = browser.value("""[...document.querySelectorAll('.legend span')].map((node) => {
        const { backgroundImage, borderTopStyle, height } = getComputedStyle(node, '::before');
        return [backgroundImage, borderTopStyle, height].join(); })""")
    assert len(set(looks)) == len(looks) == 4
    assert "dfs.blocksize" not in browser.printed_text("main")


@unsanitized
@pytest.mark.parametrize("options", [[], ["--classic"], ["--no-combiner"]])
def test_word_counts_hot_key_is_named_whether_or_not_it_is_combined(here, look, options):
    here.write("in", "hot " * 900 + " ".join(f"k{n}" for n in range(100)))
    done = report(here, "wordcount", "--reduces", 4, "--report-keys", *options, "in", "out")
    assert re.search(r"hot (in reduce \d )?900 records", look()["text"]["keys"])
    # Only without the combiner does the key overload a reduce.
    assert ("the hot key hot has 90%" in done.err) == (options == ["--no-combiner"])


@pytest.mark.parametrize("options, key", [
    (["--by", "k", "--sum", "n"], "hot"), (["--by", "k,day"], "hot 1"),
    (["--by", "k,day", "--distinct", "n"], "hot 1")])
def test_counts_hot_key_is_the_users(here, options, key):
    here.write("in.csv", "k,day,n\ncold,1,1\n" + "hot,1,1.5\nhot,1,2\nhot,1,0.25\n")
    for more, where in ([], "hot_map_keys"), (["--no-combiner"], "hot_keys"):
        report(here, "count", *options, *more, "--report-keys", "in.csv")
        assert [(hot["key"], hot["values"]) for hot in data(here)[where]] == [(key, 3)]


def test_a_hot_key_is_found_after_many_others(here):
    here.write("in", " ".join(map(str, range(31_000))) + " hot" * 1000)
    report(here, "wordcount", "--report-keys", "in", "out")
    assert [(hot["key"], hot["values"]) for hot in data(here)["hot_map_keys"]] == [("hot", 1000)]


def test_a_mistyped_field_and_a_bad_pair_are_explained(here):
    here.write("in", "hunter2\n")
    report(here, "count", "--by", 7, "in", status=2)
    assert data(here)["failure"] == "no record has one of the fields that the job names."
    here.write("job.py", TWO_STEPS.replace("yield line, 1", "yield line, {1}"))
    report(here, "python", "job.py", "in", status=1)
    assert data(here)["failure"].endswith("yielded something that its protocol cannot write.")


def test_a_secondary_sorts_hot_group_is_named(here):
    here.write("in", "".join(f"{'hot' if n % 10 else n}\t{n}\tx\n" for n in range(1000)))
    done = report(here, "streaming", "-Dstream.num.map.output.key.fields=2",
                  "-Dmapreduce.partition.keypartitioner.options=-k1,1", "-partitioner",
                  "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner", "-input", "in",
                  "-output", "out", "--reduces", 4, "--report-keys")
    assert "the hot key hot has 90%" in done.err
    assert [(key["key"], key["values"]) for key in data(here)["hot_keys"]] == [("hot", 900)]


@unsanitized
def test_a_python_jobs_sizes_have_their_true_reasons(here, look):
    here.write("in", "".join(f"{n}\n" for n in range(24)))
    here.write("job.py", "from splitmr import MRJob\nclass Job(MRJob):\n"
               "    def mapper(self, _, line):\n        yield line, 'x' * 2**20\n"
               "    def reducer(self, key, values):\n        yield key, 1\n")
    report(here, "python", "job.py", "in", "-")
    text = look()["text"]
    assert "a Python job's maximum is by default" in text["splits"]
    assert "split.maxsize 1048576 splitmr, for a Python job" in text["settings"]
    assert "outgrew the 16 MiB" in text["spills"] and "unless --memory" in text["spills"]


@unsanitized
def test_a_small_result_keeps_its_digits(here, look):
    here.write("in", "a\t0.0004\nb\t1234.56789\nc\t1e-30\n")
    report(here, "streaming", "-input", "in", "-output", "-", "--report-keys")
    assert look()["text"]["results"].endswith(" b 1,234.56789 a 0.0004 c 1e-30")
    report(here, "count", "--by", 1, "--sum", 2, "-", "-", "--report-keys", input=b"b 1\nb 1\n")
    assert look()["text"]["results"].endswith(" b 2 2 2")


def test_a_later_steps_files_are_named_without_their_temporary_folder(here):
    here.write("in", "1\n2\n")
    here.write("job.py", TWO_STEPS)
    report(here, "python", "job.py", "in", "-")
    paths = re.findall(r'"path": ?"(.*?)"', (here.path / "r.html").read_text())
    assert paths[0] == "in" and len(paths) > 1
    assert all(re.fullmatch(r"part-\d+", path) for path in paths[1:]), paths


@unsanitized
def test_a_sweep_of_two_steps_is_the_jobs_and_marks_the_fastest_run(here, look):
    here.write("in", "1\n2\n")
    here.write("job.py", TWO_STEPS)
    done = report(here, "sweep", "--maps", "1,2", "python", "job.py", "in")
    fastest = min(data(here)["runs"], key=lambda run: run["seconds"])["options"]
    page = look()
    assert page["title"] == "splitmr sweep: job.py"
    assert re.search(rf"{fastest} [\d.]+ m?s, fastest", page["text"]["seconds"])
    assert f"The fastest run was {fastest}." in done.stdout.decode()


@unsanitized
def test_a_hot_key_is_named_in_the_page_only_on_request(here, look):
    here.write("in", "<b>hot\t1\n" * 900 + "".join(f"k{n}\t1\n" for n in range(100)))
    job = "streaming", "-input", "in", "-output", "-", "-reducer", "cat", "--reduces", 4
    assert re.search("hot key .*<b>hot.* 90%", report(here, *job).err)
    assert "b>hot" not in (here.path / "r.html").read_text().replace("\\u003e", ">")
    report(here, *job, "--report-keys")
    assert "<b>hot" in " ".join(look()["text"].values())
    report(here, "wordcount", "in", "-", "--report-keys", "--top", 2)
    assert re.search("1,000.*<b>hot.*900", look()["text"]["results"])
    here.write("in", "".join(f"k{n}\t1\n" for n in range(1000)))
    assert "hot key" not in report(here, *job).err


@unsanitized
def test_details_are_in_reach_of_the_keyboard(here, look, browser):
    here.write("in", "aa ac ae ag\n")
    report(here, "wordcount", "--max-split", 8, "in", "-")
    look()
    browser.press("Tab")
    assert browser.text("#detail").startswith("Bytes 0 to 8; map 0")
    browser.press("ArrowRight")
    assert browser.text("#detail").startswith("Bytes 8 to 12; map 1")


@unsanitized
def test_charts_are_printed_though_backgrounds_are_not(here, look, browser):
    here.write("in", "aa ac ae ag\n")
    report(here, "wordcount", "in", "-")
    look()
    colour = browser.value("getComputedStyle(document.querySelector('.map')).backgroundColor")
    pdf = base64.b64decode(browser.call("Page.printToPDF", printBackground=False)["data"])
    drawing = b"".join(map(zlib.decompressobj().decompress,
                           re.findall(rb"stream\n(x.*?)\nendstream", pdf, re.S)[:1]))
    fills = {tuple(round(255 * float(part)) for part in fill)
             for fill in re.findall(rb"([\d.]+) ([\d.]+) ([\d.]+) rg", drawing)}
    assert tuple(map(int, re.findall(r"\d+", colour))) in fills


@unsanitized
def test_a_sweeps_last_column_shows_on_a_phone(here, look, browser):
    here.write("in", "a\nb\nc\nd\n")
    report(here, "sweep", "--maps", "1,2", "wordcount", "in")
    assert look(width=390)["overflow"] == 0
    edges = browser.value(
        "[...document.querySelectorAll('td')].map((cell) => cell.getBoundingClientRect().right)")
    assert 0 < max(edges) <= 390
