"""splitmr lab: its server, and its page in a real browser."""

import bz2
import http.client
import json
import os
import random
import re
import shlex
import signal
import socket
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import pytest
from cluster_plans import MIB, SPARK, entry, listing, mixed
from conftest import unsanitized
from streaming_jobs import wait_for

PLAY = "to be or not to be\nthat is the question\nto sleep to dream\n"
SLEEPER = "streaming", "-mapper", "sh -c 'echo $$ >>started; exec sleep 300'"


class Lab:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path

    def send(self, path, method="GET", headers={}, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    def ask(self, what, method="GET", status=200, **query):
        answer = self.send(f"{self.root}{what}?{urlencode(query)}", method)
        assert answer[0] == status, answer
        return json.loads(answer[1]) if status == 200 else answer[1]

    def finished_runs(self):
        wait_for(lambda: not self.ask("runs")["is_running"])
        return self.ask("runs")["runs"]


def sleeper(here):
    started = here.path / "started"
    wait_for(lambda: started.exists() and started.read_text().endswith("\n"))
    return int(started.read_text().split()[0])


def has_ended(pid):
    state = subprocess.run(["cat", f"/proc/{pid}/stat"], capture_output=True, text=True).stdout
    return state == "" or ") Z " in state


@pytest.fixture
def serve(here):
    """Starts servers. At Ctrl-C, each must end and leave nothing in TMPDIR."""
    here.write("play", PLAY)
    (here.path / "tmp").mkdir()
    processes = []

    def serve(*arguments, opens=None, **options):
        processes.append(here.start(
            "lab", *([] if opens else ["--no-open"]), "-q", *arguments, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, text=True,
            env={**os.environ, **(opens or {}), "TMPDIR": str(here.path / "tmp")}, **options))
        return Lab(processes[-1])

    yield serve
    for process in processes:
        process.send_signal(signal.SIGINT)
    for process in processes:
        assert "Sanitizer" not in process.communicate(timeout=60)[1]
        assert process.returncode == -signal.SIGINT
    assert here.names("tmp") == []


def test_only_the_printed_address_is_served(serve):
    lab, other = serve(), serve()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", lab.url)
    assert lab.send(lab.root)[0] == 200
    assert lab.send(lab.root, headers={"Origin": f"http://127.0.0.1:{lab.port}"})[0] == 200
    for path in "/", "/plan", lab.root[:-2] + "/", other.root:
        assert lab.send(path)[0] == 403
    for header in [{"Host": f"site.example:{lab.port}"}, {"Host": "localhost.site.example"},
                   {"Host": "127.0.0.1:80.site.example"}, {"Origin": "null"},
                   {"Origin": "http://site.example"}, {"Origin": f"http://127.0.0.1:{other.port}"}]:
        assert lab.send(lab.root + "plan", headers=header)[0] == 403
    with open("/proc/net/tcp") as table:
        assert re.findall(rf"(\w+):{lab.port:04X} 0+:0000 0A", table.read()) == ["0100007F"]


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:9"])
def test_a_tunnel_may_bring_another_port(serve, host):
    lab = serve()
    assert lab.send(lab.root + "plan", headers={"Host": host, "Origin": f"http://{host}"})[0] == 200


def test_the_browser_is_given_an_address_that_works_once_and_needs_no_file(here, serve):
    here.write("bin/xdg-open", f'#!/bin/sh\necho "$1" >{here.path}/opened\n').chmod(0o755)
    lab = serve(opens={"DISPLAY": ":0", "PATH": f"{here.path}/bin:{os.environ['PATH']}"})
    opened = here.path / "opened"
    wait_for(lambda: opened.exists() and opened.read_text().endswith("\n"))
    url = opened.read_text().strip()
    assert url.startswith(f"http://127.0.0.1:{lab.port}/") and lab.root not in url
    fetch = "from urllib.request import *; " \
        f"print(build_opener(ProxyHandler({{}})).open({url!r}).url)"
    if os.geteuid() == 0:
        other = subprocess.run(["/usr/bin/python3", "-c", fetch], user=65534, cwd="/",
                               capture_output=True, text=True)
        assert "403" in other.stderr
    assert subprocess.check_output([sys.executable, "-c", fetch], text=True).strip() == lab.url
    assert lab.send(urlsplit(url).path)[0] == 403


def test_a_request_has_limits(serve):
    lab = serve()
    with socket.create_connection(("127.0.0.1", lab.port), timeout=120) as slow:
        slow.sendall(b"GET / HT")
        assert lab.send(lab.root + "plan?min=" + "1" * 20_000)[0] == 431
        assert lab.send(lab.root + "run", "POST", body="x")[0] == 413
        assert lab.send(lab.root + "run", "PUT")[0] == 405
        assert lab.send(lab.root + "run")[0] == lab.send(lab.root + "../play")[0] == 404
        assert slow.recv(1) == b""
    assert lab.ask("plan")["maps"] == 1


def test_the_page_may_change_only_split_and_cluster_settings(here, serve):
    lab = serve("play", "--", "wordcount")
    for name in "mapper", "input", "temp-dir", "D", "mapreduce.job.reduces":
        assert "not a setting" in lab.ask("run", "POST", status=400, **{name: "1"})
    for query in {"format": "../x"}, {"planner": "x"}, {"max": "${user.name}"}, {"slots": 0}:
        lab.ask("run", "POST", status=400, **query)
    lab.ask("cut", file=1, offset=0, status=400)
    assert lab.finished_runs() == []


def test_one_job_runs_at_a_time_and_can_be_cancelled(here, serve):
    lab = serve("play", "--", *SLEEPER)
    lab.ask("run", "POST")
    pid = sleeper(here)
    lab.ask("run", "POST", status=409)
    lab.ask("cancel", "POST")
    assert len(lab.finished_runs()) == 1
    wait_for(lambda: has_ended(pid))
    (here.path / "started").unlink()
    lab.ask("run", "POST")
    sleeper(here)  # Ctrl-C comes while it runs.


@pytest.mark.parametrize("arguments, cause", [
    (["-"], "no size"), (["--size", "1g", "--", "wordcount"], "real files"),
    (["play", "--", "splits"], "name a job")])
def test_what_cannot_be_served_is_refused(here, arguments, cause):
    here.write("play", PLAY)
    assert cause in here.run("lab", "--no-open", *arguments, status=2).err


@pytest.mark.parametrize("name, text", [
    ("text", PLAY.replace("\n", "\r\n") + "\n\nend"),
    ("csv", 'id,note\n1,"two\nlines"\n2,"a ""quote""\n3,x"\n4,last\n')])
def test_each_cut_shows_what_the_readers_do(here, serve, name, text):
    here.write("in", text)
    lab = serve("in", "--input-format", name)
    for size in 3, 8, 19:
        options = "in", "--input-format", name, "--max-split", size
        records = here.run("records", "--json", *options).stdout.splitlines()
        for number, split in list(enumerate(here.json("splits", *options)["splits"]))[1:]:
            start = split["chunks"][0]["start"]
            later = [int(r["key"]) for r in map(json.loads, records) if r["split"] >= number]
            cut = lab.ask("cut", max=size, file=0, offset=start)
            assert cut["skipped"] == text[start:min(later, default=None)]
            assert cut["earlier"] + cut["begun"] == text[:start] and cut["right"] == split["map"]


@pytest.mark.parametrize("name, content, options, sizes", [
    ("in.bz2", bz2.compress(random.Random(1).randbytes(150_000).hex("\n", 20).encode(), 1), [],
     [20_000]),
    ("in.csv", b"a,b\n\n\n\n\n1,2\n\n\n\n\n\n3,4\n\n\n\n", ["--input-format", "csv"], [1, 3]),
    ("in", PLAY.encode(), [], [4])], ids=["bzip2", "blank rows", "long lines"])
def test_a_cut_names_only_maps_that_own_records(here, serve, name, content, options, sizes):
    here.write(name, content)
    lab = serve(name, *options)
    for size in sizes:
        plan = name, *options, "--max-split", size
        records = list(map(json.loads, here.run("records", "--json", *plan).stdout.splitlines()))
        splits = here.json("splits", *plan)["splits"]
        assert len({record["split"] for record in records}) < len(splits)
        for number, split in list(enumerate(splits))[1:]:
            cut = lab.ask("cut", max=size, file=0, offset=split["chunks"][0]["start"])
            before = [None] + [record["map"] for record in records if record["split"] < number]
            after = [record["map"] for record in records if record["split"] >= number] + [None]
            assert (cut.get("owner"), cut.get("next_owner")) == (before[-1], after[0])


@pytest.mark.parametrize("box, text, value", [
    ("max", "64 MB", 64 << 20), ("max", "128 MiB", 128 << 20), ("max", "1.5 KiB", 1536),
    ("min", "301,349,250 bytes", 301_349_250), ("block", " 1 byte ", 1),
    ("max", "no limit", 2**63 - 1)])
def test_a_size_is_read_as_people_write_it(serve, box, text, value):
    assert serve().ask("plan", **{box: text})["in_force"][box] == value


def test_a_wrong_value_is_told_in_the_pages_own_words(serve):
    lab = serve()
    respelled = lab.ask("plan", rate="50 MiB/s", slots="", **{"task-start": "2 sec"})
    assert respelled["seconds"] == lab.ask("plan")["seconds"]
    for box, text in [("max", "much"), ("max", "1,5 MB"), ("block", "0"), ("min", "9999 EB"),
                      ("max", "0"), ("max", "-1"), ("min", "-1"),
                      ("slots", "0"), ("rate", "0"), ("task-start", "soon")]:
        refusal = json.loads(lab.ask("plan", status=400, **{box: text}))
        assert refusal["box"] == box and text in refusal["message"]
        assert not re.search(r"mapreduce\.|dfs\.|--", refusal["message"])
    refusal = json.loads(lab.ask("plan", status=400, planner="spark", format="combine"))
    assert refusal["box"] == "format"


def test_a_hidden_box_has_no_effect_and_no_warning(serve):
    lab = serve()
    for planner in "spark", "mapred":
        plan = lab.ask("plan", planner=planner)
        assert plan["notices"] == [] and "maximum" not in plan["verdict"]
        assert lab.ask("plan", planner=planner, max="much")["maps"] == plan["maps"]


def test_a_parquet_listings_row_groups_can_be_given_on_the_page(here, serve):
    lab = serve(*listing(here, [("/t/a.parquet", 1024 * MIB)]))
    assert "row-group" in lab.ask("plan")["in_use"]
    assert "row-group" not in serve().ask("plan")["in_use"]
    assert "No verdict" in lab.ask("advice")["remarks"][0]
    plan = lab.ask("plan", **{"row-group": "512 MB"})
    assert plan["empty_maps"] == 6 and "--row-group 512m" in plan["commands"][0]
    assert "Write row groups" in lab.ask("advice", **{"row-group": "512 MB"})["remarks"][-1]


def test_the_options_to_paste_promise_only_what_a_cluster_does(here, serve):
    lab = serve(*listing(here, [("/t/d=1/a", 1024 * MIB), ("/t/d=2/a", 1024 * MIB)]))
    assert "input.dir.recursive=true" in lab.ask("plan")["to_paste"]
    whole = {"no-split": "1"}
    assert not lab.ask("plan", **whole)["cluster_cuts_more"]
    assert lab.ask("plan", planner="spark", **whole)["cluster_cuts_more"]


def test_copied_commands_run(here, serve):
    here.write("listing.txt", entry("/logs/a", 300 * MIB))
    here.write("log.csv", "1,a\n more\n2,b\n")
    with open(here.path / "listing.txt") as piped:
        labs = [serve("--listing", "-", stdin=piped), serve("log.csv", "--record-start", "^[0-9]")]
    for lab in labs:
        plan = lab.ask("plan", max="5" if lab is labs[1] else "")
        for command in plan["commands"]:
            done = subprocess.run(["bash", "-c", command], cwd=here.path, stdin=subprocess.DEVNULL,
                                  capture_output=True, text=True, check=True)
            assert re.search(rf"^{plan['maps']} maps|^now +{plan['maps']} ", done.stdout, re.M)


@pytest.mark.parametrize("planner", ["mapreduce", "mapred", "spark"])
@pytest.mark.parametrize("options", [[], ["--no-split"], ["--input-format", "combine"]])
def test_each_choice_of_the_advice_is_advises_and_gives_what_it_says(here, serve, planner, options):
    if planner == "spark" and options:
        options = [f"-D{SPARK}maxPartitionNum=3"]
    given = *listing(here, mixed(30)), "--planner", planner, "--slots", 20, *options
    lab = serve(*given)
    choices = lab.ask("advice")["choices"]
    assert [choice["maps"] for choice in choices] == [
        choice["maps"] for choice in here.json("advise", *given)["candidates"]]
    assert "settings" in choices[0]
    for choice in choices:
        plan = lab.ask("plan", **choice.get("settings", {}))
        assert (plan["maps"], plan["seconds"]) == (choice["maps"], choice["seconds"])


@pytest.mark.parametrize("planner", ["mapreduce", "mapred", "spark"])
def test_each_count_of_maps_can_be_reached_by_a_button(serve, planner):
    lab = serve("--planner", planner, "--slots", 1, "--size", "100m", "--maps", 1)
    settings = {}
    for way, maps in zip(["more"] * 5 + ["fewer"] * 5, [2, 3, 4, 5, 6, 5, 4, 3, 2, 1]):
        settings |= lab.ask(way, **settings)["settings"]
        assert lab.ask("plan", **settings)["maps"] == maps
    assert lab.ask("fewer", **settings) == {}


def assert_figures_are_those_of_its_commands(here, browser):
    splits, advise = (here.json(*shlex.split(command)[1:]) for command in browser.value(
        "[...document.querySelectorAll('#commands pre')].map((node) => node.textContent)"))
    assert f" {splits['maps']:,} map" in browser.text("#head")
    assert f" {advise['current']['waves']:,} wave" in browser.text("#head")
    assert f"= {splits['split_size']:,} " in browser.text("#splits")
    return splits


@unsanitized
def test_dragging_solves_the_puzzle(here, serve, browser):
    browser.open(serve().url)
    assert "exactly 2 maps" in browser.text("main")
    assert "the minimum wins" in browser.text("#splits")
    assert "within the 1.1 slop: 1 map" in browser.text("#splits")
    assert assert_figures_are_those_of_its_commands(here, browser)["split_size"] == 301_349_250
    browser.drag("#min-slider", 0.95, 0.9, 0.85)
    plan = assert_figures_are_those_of_its_commands(here, browser)
    assert 2 < plan["maps"] == browser.value("document.querySelectorAll('#splits .map').length")
    assert f"{plan['maps']} maps" in browser.text("#curve")
    browser.drag("#min-slider", 0.85, 0)
    assert assert_figures_are_those_of_its_commands(here, browser)["maps"] == 31_135
    assert "the maximum wins" in browser.text("#splits")


@unsanitized
def test_a_finger_can_solve_the_puzzle(serve, browser):
    browser.open(serve().url, 360)
    width = browser.value("document.querySelector('#min-slider').clientWidth")
    for pixels in 26, 46:
        browser.drag("#min-slider", 1 - pixels / width)
        assert browser.text("#hint").startswith("Solved")
    browser.click("#more")
    assert browser.text("#maps-now") == "3 maps"
    browser.value("more.click(), more.click(), more.click()")
    browser.settle()
    assert browser.text("#maps-now") == "6 maps"
    for box, value in ("format", "combine"), ("planner", "spark"):
        browser.value(f"{box}.value = '{value}', {box}.dispatchEvent(new Event('input'))")
        browser.settle()
    assert browser.value("puzzle.hidden && problem.hidden") and "--conf" in browser.text("#paste")


@unsanitized
def test_a_small_file_says_what_to_try(serve, browser):
    browser.open(serve("play").url)
    assert "Press More maps" in browser.text("#hint")
    browser.click("#more")
    assert "2 maps" in browser.text("#head")
    assert browser.value("document.querySelector('#hint').hidden")


@unsanitized
def test_the_advice_names_the_straggler_and_applies_with_a_click(here, serve, browser):
    files = [(f"/logs/{n}.log", 2000 * MIB) for n in range(40)] + [("/logs/<b>.gz", 1340 * MIB)]
    browser.open(serve(*listing(here, files), "--slots", 200).url, 360)
    assert "waits for /logs/<b>.gz, which takes 109 s" in browser.text("#hint")
    assert "gzip cannot be split" in browser.text("#advice")
    assert "Recompress it as bzip2" in browser.text("#advice")
    assert browser.value("document.querySelector('#waves .block').dataset.detail").startswith(
        "map 0 (/logs/<b>.gz): 109 s")
    assert browser.overflow() == 0

    browser.open(serve("--size", "2g", "--size", "1.5g", "--slots", 100).url, 360)
    browser.click("#advice button")
    assert assert_figures_are_those_of_its_commands(here, browser)["maps"] == 100
    assert "in use" in browser.text("#advice tr:nth-child(2)") and browser.overflow() == 0
    assert "split.maxsize=37748736" in browser.text("#paste pre")
    assert "split.maxsize=37748736" in browser.printed_text("#paste")
    assert "Apply" not in browser.printed_text("#advice")


@unsanitized
def test_the_page_shows_the_true_state(here, serve, browser):
    lab = serve("play", "--", *SLEEPER)
    browser.open(lab.url)
    browser.value("{ const run = document.querySelector('#run'); run.click(); run.click(); }")
    sleeper(here)
    browser.type("#max", "much")
    browser.click("#cancel")
    browser.wait_for("document.querySelector('.a-run')")
    assert browser.text("#max-control").count('"much" is not a size') == 1
    assert "Maximum split" in browser.text("#problem")
    assert browser.value("document.querySelector('#run-problem').hidden")

    browser.type("#max", "")
    (here.path / "started").unlink()
    browser.click("#run")
    sleeper(here)
    lab.process.send_signal(signal.SIGINT)
    browser.wait_for("!document.querySelector('#run-problem').hidden")
    assert "has ended" in browser.text("#run-problem")
    assert browser.value("!run.disabled && cancel.disabled")


@unsanitized
def test_the_bare_address_has_the_first_settings(serve, browser):
    browser.open(serve("play").url)
    browser.value("location.hash = 'max=10'")
    browser.wait_for("document.querySelector('#head').innerText.includes('maps')")
    browser.value("history.back()")
    browser.wait_for("document.querySelector('#maps-now').innerText === '1 map'")
    assert browser.value("document.querySelector('#max').value") == ""


@unsanitized
def test_a_saved_fragment_works_with_another_server(here, serve, browser):
    browser.open(serve().url + "#planner=spark")
    browser.type("#partition", "20m")
    browser.click("#slow-node")
    browser.wait_for("location.hash.includes('slow-node=1')")
    shown = browser.text("main")
    assert assert_figures_are_those_of_its_commands(here, browser)["maps"] == 15
    browser.open(serve().url + browser.value("location.hash"))
    assert browser.text("main") == shown and "slot 0, slow" in shown
    browser.type("#partition", "much")
    assert "much" in browser.text("#problem")


@unsanitized
def test_a_jobs_own_format_is_in_its_commands_and_not_in_its_fragment(here, serve, browser):
    here.write("in.csv", 'a,b\n1,"x\ny"\n')
    browser.open(serve("in.csv", "--", "count", "--by", "a").url)
    browser.type("#max", "5")
    assert "--input-format csv" in browser.text("#commands")
    browser.wait_for("location.hash.includes('max=5')")
    browser.open(serve("play").url + browser.value("location.hash"))
    assert assert_figures_are_those_of_its_commands(here, browser)["maps"] == 12


@unsanitized
def test_a_cut_opens_by_mouse_and_by_keyboard(serve, browser):
    browser.open(serve("play", "--max-split", 25).url)
    browser.click(".knife")
    browser.wait_for("document.querySelector('.skipped')")
    assert (browser.text(".begun"), browser.text(".skipped")) == ("that i", "s the question↵")
    browser.open(browser.value("location.href"))
    for _ in range(20):
        browser.press("Tab")
        if browser.value("document.activeElement.id") == "max-slider":
            browser.press("Home")
            assert "58 maps" in browser.text("#head")
        if browser.value("document.activeElement.matches('.knife')"):
            break
    browser.press("Enter")
    browser.wait_for("document.querySelector('.skipped')")
    assert browser.text("#cut").startswith("The cut at byte 1 ")


@unsanitized
def test_a_job_runs_and_is_stepped_through(here, serve, browser):
    browser.open(serve("play", "--max-split", 25, "--", "wordcount", "--reduces", 2).url)
    browser.click("#run")
    browser.wait_for("document.querySelector('.a-run button')")
    result = here.json("wordcount", "play", "out", "--max-split", 25, "--reduces", 2, "--classic")
    assert f"3 maps, {result['shuffle_bytes']} bytes shuffled" in browser.text(".a-run")
    browser.click(".a-run button")
    browser.wait_for("document.querySelector('#stage')")
    assert browser.text("#stage").startswith("1. Split")
    for _ in range(7):
        browser.press("Enter")
    assert re.match(r"8\. Reduce.* to 4", browser.text("#stage"))


@unsanitized
def test_a_job_is_cancelled_from_the_page(here, serve, browser):
    browser.open(serve("play", "--", *SLEEPER).url)
    browser.click("#run")
    pid = sleeper(here)
    browser.wait_for("!document.querySelector('progress').hidden")
    browser.click("#cancel")
    browser.wait_for("document.querySelector('.a-run')")
    assert "cancelled" in browser.text(".a-run").lower()
    wait_for(lambda: has_ended(pid))


@unsanitized
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_hostile_names_and_records_stay_text_on_a_phone(here, serve, browser, scheme):
    hostile = "<img src=x onerror=alert(1)>"
    here.write(f"in/{hostile}", f"{hostile}</script>\x1b[2J\n" * 9)
    here.write("in/" + "w" * 250, "a\n")
    browser.open(serve("in", "--max-split", 100, "--", "sort").url, 390, scheme)
    browser.click(".knife")
    browser.wait_for("document.querySelector('.bytes')")
    browser.click("#run")
    browser.wait_for("document.querySelector('.a-run button')")
    browser.click(".a-run button")
    browser.wait_for("document.querySelector('#stage')")
    assert all(hostile in browser.text(part) for part in ("#splits", ".bytes", "#stage"))
    assert "\x1b" not in browser.text("main") and browser.overflow() == 0
    assert browser.value("document.images.length") == 0
