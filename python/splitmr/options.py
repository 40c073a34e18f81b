"""The arguments that every job has, beside its own. They serve `python3 JOB.py` and a runner."""

from __future__ import annotations

import argparse
import os
import sys

from .refusal import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class Parser(argparse.ArgumentParser):
    _prepared: Parser | None = None

    @classmethod
    def prepare(cls) -> None:
        """Builds the parser that the next take() returns. A worker does so before it forks."""
        cls._prepared = cls()

    @classmethod
    def take(cls) -> Parser:
        parser, cls._prepared = cls._prepared or cls(), None
        return parser

    def __init__(self) -> None:
        name = os.path.basename(sys.argv[0])
        # A fixed width spares asking the terminal. A job's own option wins over one of these.
        super().__init__(prog=name, add_help=False, conflict_handler="resolve",
                         formatter_class=lambda prog: argparse.HelpFormatter(prog, width=100))
        self.add_argument("-h", "--help", action=_Help, nargs=0, help="print this page")
        self.add_argument("args", nargs="*", metavar="INPUT", help=argparse.SUPPRESS)
        hidden = self.add_argument_group(description="Under python3, a job also takes INPUT..., "
                                         "-o FOLDER, -D KEY=VALUE, --files LIST and --num-cores N.")
        for names in (["-o", "--output-dir"], ["-r", "--runner"], ["--num-cores"]):
            hidden.add_argument(*names, help=argparse.SUPPRESS)
        for names in (["-D", "--jobconf"], ["--files"], ["--cmdenv"]):
            hidden.add_argument(*names, action="append", default=[], help=argparse.SUPPRESS)
        for names in (["-q", "--quiet"], ["-v", "--verbose"], ["--no-conf"]):
            hidden.add_argument(*names, action="store_true", help=argparse.SUPPRESS)
        hidden.add_argument("--cat-output", action="store_true", default=None,
                            help=argparse.SUPPRESS)
        hidden.add_argument("--no-cat-output", "--no-output", dest="cat_output",
                            action="store_false", default=None, help=argparse.SUPPRESS)

    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{self.prog}: {message}")


class HelpWanted(BaseException):
    """Holds the page."""


class _Help(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *rest: object, **more: object) -> None:
        raise HelpWanted(parser.format_help())
