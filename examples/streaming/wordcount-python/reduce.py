#!/usr/bin/env python3
"""Sums the counts of each word. It prints what it reads, so it is a combiner too."""

import itertools
import sys

pairs = (line.split(b"\t") for line in sys.stdin.buffer)
for word, group in itertools.groupby(pairs, key=lambda pair: pair[0]):
    total = sum(int(count) for _, count in group)
    sys.stdout.buffer.write(b"%s\t%d\n" % (word, total))
