"""How a job is turned down, and how its failure reaches a caller."""


class Refusal(ValueError):
    """The job or its arguments ask for what cannot be done. It is shown with no traceback."""


class Error(Exception):
    """splitmr.run() or splitmr.splits() failed. The message is the program's."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of splitmr's own frames, which would bury the message."""
        return f"splitmr.Error: {self}".splitlines()


class Interrupted(KeyboardInterrupt):
    """The user ended a job, as with Ctrl-C."""

    def _render_traceback_(self) -> list[str]:
        return ["KeyboardInterrupt: the job was stopped."]
