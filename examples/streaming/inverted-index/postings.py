#!/usr/bin/env python3
"""Stage 2's reducer: from `word TAB file TAB count` to `word TAB file:count file:count ...`."""

import itertools
import sys

rows = (line.rstrip(b"\n").split(b"\t") for line in sys.stdin.buffer)
for word, group in itertools.groupby(rows, key=lambda row: row[0]):
    postings = b" ".join(name + b":" + count for _, name, count in group)
    sys.stdout.buffer.write(word + b"\t" + postings + b"\n")
