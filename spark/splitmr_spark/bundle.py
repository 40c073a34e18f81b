"""What is shipped to each executor: the program, its shared libraries, and the job's files.

The libraries include the C library and its loader, so an executor needs only Linux on the same kind
of processor. The loader is told of them by an argument, which the job's children do not inherit.
"""

import os
import re
import subprocess
import tarfile
from pathlib import Path

ARCHIVE = "splitmr-bundle.tgz"  # From a plain .tar, Spark unpacks programs that cannot be run.
# Driver.java sends the Parquet module in this archive, once the job is known to read Parquet. Spark
# unpacks it beside the other. To the loader, $ORIGIN is the program's folder.
LATER_LIBRARIES = "$ORIGIN/../../splitmr-libraries.zip"


def add_program(archive: tarfile.TarFile, program: str) -> list[str]:
    shipped = f"/bin/{os.path.basename(program)}"
    archive.add(program, shipped)
    listing = os.fsdecode(subprocess.run(["ldd", program], capture_output=True).stdout)
    loader = re.search(r"^\t(?:/\S+ => )?(/\S+) \(0x", listing, re.M)
    if loader is None:  # It is linked statically.
        return [shipped]
    archive.add(loader[1], "loader")
    for name, path in re.findall(r"^\t([^/\s]+) => (.+) \(0x", listing, re.M):
        archive.add(path, f"lib/{name}")
    return ["/loader", "--library-path", f"/lib:{LATER_LIBRARIES}", shipped]


def make_bundle(program: str, files: list[str], folder: Path) -> list[str]:
    """Writes the archive in `folder`. Returns a task's command, whose / is the archive's top."""
    with tarfile.open(folder / ARCHIVE, "w:gz", compresslevel=0, dereference=True) as archive:
        for path in sorted(set(files)):
            archive.add(path, f"files{path}")
        return [*add_program(archive, program), "--spark-task"]
