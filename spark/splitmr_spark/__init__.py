"""splitmr-spark: runs a splitmr job on Spark. docs/scaling-out.md has the manual."""
