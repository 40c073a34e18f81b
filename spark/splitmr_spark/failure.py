"""How the launcher fails, and how a task's own words get back to it."""

import re


class Failure(Exception):
    """Ends the launcher: status 1 if the job failed, and 2 for wrong usage."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class TaskFailure(Exception):
    """Spark hands the driver only a stack trace as text, so the message is marked within it."""

    def __init__(self, message: str) -> None:
        super().__init__(f"splitmr-said:{message.encode(errors='backslashreplace').hex()}.")


def cause_of(trace: str) -> str:
    """A task's message if `trace` holds one, else its lines that are not stack frames."""
    if said := re.search(r"splitmr-said:([0-9a-f]*)\.", trace):
        return bytes.fromhex(said[1]).decode()
    return "\n".join([line for line in trace.splitlines() if not line.startswith("\t")][:20])
