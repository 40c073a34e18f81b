"""The wheel's `splitmr` command. The wheel has this file as _splitmr/__init__.py, with the
tarball's files beside it."""

import os
import signal
import sys


def main() -> None:
    """Becomes the program, which then runs Python jobs under this Python."""
    # As it starts, Python changes the locale's variables and ignores two signals. A job's commands
    # must inherit neither change.
    with open("/proc/self/environ", "rb") as file:
        entries = file.read().split(b"\0")
    variables = dict(entry.partition(b"=")[::2] for entry in entries if entry.find(b"=") > 0)
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    variables.setdefault(b"SPLITMR_PYTHON", os.fsencode(sys.executable))

    # The program's advice names it as it was typed.
    name = "splitmr" if os.path.dirname(sys.argv[0]) in os.get_exec_path() else sys.argv[0]
    program = os.path.join(os.path.dirname(__file__), "bin", "splitmr")
    os.execve(program, [name, *sys.argv[1:]], variables)
