#!/usr/bin/env python3
"""Prints each station's two hottest days. They come first, since the shuffle has sorted them."""

import itertools
import sys

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for station, readings in itertools.groupby(rows, key=lambda row: row[0]):
    for _, temperature, date in itertools.islice(readings, 2):
        print(station, date, temperature, sep="\t")
