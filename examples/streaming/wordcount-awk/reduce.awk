#!/usr/bin/awk -f
# A word's lines arrive together, so a new word ends the sum of the last.
# Joining "" to the word makes awk compare it as text, so that 1 is not 1.0.
BEGIN { FS = "\t"; word = "" }
$1 != word { if (NR > 1) print word "\t" total; word = $1 ""; total = 0 }
{ total += $2 }
END { if (NR > 0) print word "\t" total }
