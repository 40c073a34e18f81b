"""MapReduce jobs in Python, with mrjob's classes. docs/python.md is their manual."""

from .compat import jobconf_from_env
from .job import MRJob
from .refusal import Error
from .step import MRStep

__all__ = ["Error", "MRJob", "MRStep", "Plan", "Result", "jobconf_from_env", "run", "splits"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api import Plan, Result, run, splits
else:
    def __getattr__(name):
        """Every task imports this package, so what only starts jobs is imported on first use."""
        if name not in __all__:
            raise AttributeError(f"module 'splitmr' has no attribute {name!r}")
        from . import api

        return getattr(api, name)

    def __dir__():
        return [*globals(), *__all__]


def load_ipython_extension(shell: object) -> None:
    """`%load_ext splitmr` calls this."""
    from .cell import register

    register(shell)
