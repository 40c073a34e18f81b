#!/usr/bin/awk -f
# Counts its own split in a table, so that far fewer lines cross the shuffle.
{ for (i = 1; i <= NF; i++) count[$i]++ }
END { for (word in count) print word "\t" count[word] }
