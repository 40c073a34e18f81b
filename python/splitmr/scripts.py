"""A job's mappers, combiners and reducers, each with the protocols that it reads and writes."""

from __future__ import annotations

from itertools import chain, starmap

from .definition import JobDefinition
from .protocol import JSONProtocol, RawValueProtocol
from .refusal import Refusal
from .step import ROLES, MRStep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Pair = tuple[Any, Any]
    Function = Callable[..., Any]

IS_GENERATOR = 0x20  # among a function's flags

# mrjob's tasks call these methods and splitmr's do not, so a job's own would be ignored. Each comes
# with the methods that can do its work.
UNCALLED_METHODS = {
    "pick_protocols": "input_protocol(), internal_protocol() and output_protocol()",
    **{name: f"{role}_init(), {role}() and {role}_final()"
       for role, pairs in zip(ROLES, ("map_pairs", "combine_pairs", "reduce_pairs"))
       for name in (pairs, "run_" + role)},
}


class Script:
    """One role of one step, where that is Python and not a command."""

    def __init__(self, step: MRStep, role: str, reader: Any, writer: Any) -> None:
        self.step, self.role, self.reader, self.writer = step, role, reader, writer

    def run(self, batches: Iterable[Iterable[Pair]]) -> Iterator[Any]:
        """Yields its output. A mapper takes pairs, and the others take keys with their values."""
        each = self.step[self.role] or self.step[self.role + "_raw"]
        each = as_generator(each or (same_pair if self.role == "mapper" else same_group))

        def calls() -> Iterator[Iterable[Any]]:
            yield as_generator(self.step[self.role + "_init"] or tuple)()
            for batch in batches:
                yield chain.from_iterable(starmap(each, batch))
            yield as_generator(self.step[self.role + "_final"] or tuple)()

        return chain.from_iterable(calls())


def same_pair(key: Any, value: Any) -> Iterator[Pair]:
    yield key, value


def same_group(key: Any, values: Iterable[Any]) -> Iterator[Pair]:
    for value in values:
        yield key, value


def as_generator(function: Function) -> Function:
    """A function may return None. And its StopIteration must not pass for the end of the input."""
    def generator(*args: Any) -> Iterator[Any]:
        yield from function(*args) or ()

    code = getattr(function, "__code__", None)
    if code and code.co_flags & IS_GENERATOR:
        return function
    return generator


def is_json(protocol: object) -> bool:
    return type(protocol) is JSONProtocol


def scripts_of(job: JobDefinition, steps: list[MRStep]) -> dict[tuple[int, str], Script]:
    """By step and role. The first reads the job's input, and the last writes its output.

    A combiner reads and writes what its mapper wrote. After the first step, only a combiner needs
    a mapper before it.
    """
    for name, others in UNCALLED_METHODS.items():
        if hasattr(job, name):
            raise Refusal(f"{type(job).__name__} overrides {name}(), which splitmr never calls. "
                          f"Move its work to {others}.")
    if not steps:
        raise Refusal(f"{type(job).__name__} has no mapper, no reducer and no steps().")
    for step in steps:
        if not isinstance(step, MRStep):
            raise Refusal(f"steps() must return a list of MRStep, and it holds {step!r}.")
    if any(step["mapper_raw"] for step in steps[1:]):
        raise Refusal("only the first step may have a mapper_raw.")

    def is_there(index: int, role: str) -> bool:
        step = steps[index]
        is_implied = role == "mapper" and (index == 0 or step.has("combiner"))
        return (is_implied or step.has(role)) and not step[role + "_cmd"]

    places = [(i, role) for i in range(len(steps)) for role in ROLES if is_there(i, role)]
    chained = [place for place in places if place[1] != "combiner"]
    scripts: dict[tuple[int, str], Script] = {}
    for index, role in places:
        if role == "combiner":
            mapper = scripts.get((index, "mapper"))
            reader = writer = mapper.writer if mapper else RawValueProtocol()
        else:
            place = index, role
            reader = job.input_protocol() if place == chained[0] else job.internal_protocol()
            writer = job.output_protocol() if place == chained[-1] else job.internal_protocol()
        scripts[index, role] = Script(steps[index], role, reader, writer)
    return scripts
