#!/usr/bin/env python3
"""Stage 1's mapper: asks aggregate to count each `word file`, leaving out the stop words."""

import os
import re
import sys
from pathlib import Path

stop_words = set(Path("stop-words.txt").read_bytes().split())
name = os.path.basename(os.environb[b"mapreduce_map_input_file"])
for line in sys.stdin.buffer:
    for word in re.findall(rb"[a-z]+", line.lower()):
        if word not in stop_words:
            sys.stdout.buffer.write(b"LongValueSum:%s %s\t1\n" % (word, name))
