#!/usr/bin/env python3
"""Turns `station,date,temperature` into `station TAB temperature TAB date`."""

import csv
import sys

for row in csv.reader(sys.stdin):
    if len(row) == 3:
        station, date, temperature = row
        print(station, temperature, date, sep="\t")
    else:
        print("reporter:counter:Readings,Malformed,1", file=sys.stderr)
