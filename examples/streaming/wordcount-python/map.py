#!/usr/bin/env python3
"""Prints `word TAB 1` for each word. It works on bytes, so any encoding will do."""

import sys

for line in sys.stdin.buffer:
    for word in line.split():
        sys.stdout.buffer.write(word + b"\t1\n")
