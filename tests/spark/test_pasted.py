"""The live page's lines to paste give its number of maps on real Hadoop and Spark."""

import json
import os
import shlex
import subprocess
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from conftest import ROOT

MIB = 1 << 20
SIZES = {"a.txt": 297 * MIB, "b.txt": 45 * MIB, "c.gz": 70 * MIB, "d.txt": 1000,
         **{f"e{n}.txt": n * MIB for n in range(1, 9)}}
SETTINGS = [
    {}, {"min": "301349250", "max": "10000"}, {"max": "20 MB"}, {"block": "64m"},
    {"no-split": "1"}, {"format": "combine"}, {"format": "combine", "max": "50m"},
    {"planner": "mapred"}, {"planner": "mapred", "goal": "40", "block": "16m"},
    {"planner": "mapred", "format": "combine", "max": "50m"},
    {"planner": "spark"}, {"planner": "spark", "slots": "100", "open": "1m"},
    {"planner": "spark", "partition": "10m", "max-partitions": "7"}]


def test_the_pages_lines_give_its_maps(here):
    for name, size in SIZES.items():
        os.truncate(here.write(f"in/{name}", ""), size)
    here.write("ls", "".join(f"-rw-r--r-- 3 ana staff {size} 2024-05-01 09:30 /in/{name}\n"
                             for name, size in SIZES.items()))
    lab = here.start("lab", "--no-open", "-q", "--listing", "ls", "--slots", 30,
                     stdout=subprocess.PIPE, text=True)
    try:
        url = lab.stdout.readline().strip()

        def ask(what, settings):
            opener = build_opener(ProxyHandler({}))
            with opener.open(f"{url}{what}?{urlencode(settings)}") as answer:
                return json.load(answer)

        advised = [settings | choice["settings"]
                   for settings in (SETTINGS[0], SETTINGS[7], SETTINGS[12])
                   for choice in ask("advice", settings)["choices"] if "settings" in choice]
        plans = [ask("plan", settings) for settings in SETTINGS + advised]
    finally:
        lab.terminate()
        lab.communicate(timeout=60)

    lines = [[plan["settings"]["planner"], shlex.split(plan["to_paste"])] for plan in plans]
    done = subprocess.run(
        [os.environ.get("PYSPARK_PYTHON", "python3"), ROOT / "tests/spark/count-maps",
         here.path / "in"],
        input=json.dumps(lines), stdout=subprocess.PIPE, text=True, check=True, cwd=here.path)
    assert list(zip(lines, json.loads(done.stdout), strict=True)) == [
        (line, plan["maps"]) for line, plan in zip(lines, plans)]
    assert len(advised) > 5 and len({plan["maps"] for plan in plans}) > 10
