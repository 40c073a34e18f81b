"""Carries a job's class to its tasks, even from a notebook, where no file holds its source.

pickle saves a class or a function as a name to import. This pickler saves those that cannot be
imported whole: their bytecode, and each variable that the bytecode reads. That is safe because
tasks run under the same Python.

An object that its own module holds is imported too, and not copied. A copy of os.environ would lack
a task's variables, and copies of random's generator would give every task the same numbers.
"""

from __future__ import annotations

import abc
import dis
import functools
import linecache
import marshal
import os
import pickle
import sys
import types
from collections.abc import Iterator
from importlib import import_module
from typing import Any, BinaryIO, ForwardRef, TypeVar

from .refusal import Error

# Python makes these again for each class, or a task has no use for them.
NOT_SAVED = {"__dict__", "__weakref__", "_abc_impl", "__annotate_func__", "__annotations_cache__",
             "__annotations__"}

JOB_FILE = """\
from splitmr.by_value import load

__file__ = {home!r}  # FILES and its kin are paths from here.
load({saved!r}).run()
"""


def write_job_file(job: type, folder: str) -> str:
    """Returns the path of a file that `splitmr python` can run."""
    # With .py at its end, the file would hide a module that has the class's name.
    name, saved = job.__name__, os.path.join(folder, "job.pickle")
    with open(saved, "wb") as file:
        pickler = Pickler(file)
        try:
            pickler.dump(job)
        except (pickle.PicklingError, TypeError, AttributeError, ValueError) as error:
            names = [repr(key) for key, value in pickler.variables.items()
                     if f"{type(value).__name__}'" in str(error)]
            raise Error(f"{job.__name__} uses {' or '.join(names) or 'something'}, which cannot be "
                        f"copied to its tasks: {error}. Create it in mapper_init() or "
                        "reducer_init(), or in a .py file that the job imports.") from None
        pickle.dump(pickler.sources, file)
    home = os.path.abspath(getattr(sys.modules["__main__"], "__file__", name))
    path = os.path.join(folder, name)
    with open(path, "w", encoding="utf-8") as script:
        script.write(JOB_FILE.format(home=home, saved=saved))
    return path


def load(path: str) -> Any:
    with open(path, "rb") as file:
        job = pickle.load(file)
        for name, lines in pickle.load(file).items():
            remember_source(name, lines)
    return job


def remember_source(name: str, lines: list[str]) -> None:
    """Lets a traceback show lines that are in no file."""
    linecache.cache[name] = (0, None, lines, name)


def can_be_imported(thing: Any) -> bool:
    found = sys.modules.get(thing.__module__)
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return thing.__module__ == "builtins" or (found is thing and thing.__module__ != "__main__")


def instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from instructions(constant)


class Pickler(pickle.Pickler):
    """Each thing is made empty and filled in afterwards, since it may refer to itself."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.variables: dict[str, Any] = {}  # to say which one could not be saved
        self.sources: dict[str, list[str]] = {}
        self.names: dict[str, dict[int, str]] = {}  # of each module's variables, by their ids

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, types.ModuleType):
            return import_module, (obj.__name__,)
        if isinstance(obj, types.FunctionType) and not can_be_imported(obj):
            return self.reduce_function(obj)
        if isinstance(obj, type) and not can_be_imported(obj):
            return self.reduce_class(obj)
        if type(obj) is TypeVar:  # Nothing is checked at run time, so its name is all that matters.
            return TypeVar, (obj.__name__,)
        if isinstance(obj, ForwardRef):
            return ForwardRef, (obj.__forward_arg__,)
        if isinstance(obj, types.CellType):
            return new_cell, (), {"cell_contents": obj.cell_contents}, None, None, set_attributes
        if isinstance(obj, (staticmethod, classmethod)):
            return type(obj), (obj.__func__,)
        if isinstance(obj, property):
            return property, (obj.fget, obj.fset, obj.fdel)
        if isinstance(obj, types.MappingProxyType):
            return new_proxy, (dict(obj),)
        if isinstance(obj, functools._lru_cache_wrapper) and not can_be_imported(obj):
            return new_cache, (obj.__wrapped__, getattr(obj, "cache_parameters")())
        return self.reduce_module_variable(obj)

    def reduce_module_variable(self, obj: Any) -> Any:
        home = type(obj).__module__
        if home in ("builtins", "__main__") or home not in sys.modules or isinstance(obj, type):
            return NotImplemented
        if home not in self.names:
            self.names[home] = {id(value): name for name, value in vars(sys.modules[home]).items()}
        name = self.names[home].get(id(obj))
        return (getattr, (sys.modules[home], name)) if name else NotImplemented

    def reduce_function(self, function: types.FunctionType) -> Any:
        code, home = function.__code__, function.__globals__
        module = home.get("__name__", "")
        if getattr(sys.modules.get(module), "__dict__", None) is not home:
            module = ""  # exec() made it, as it makes a named tuple's methods.
        variables: dict[str, Any] = {}
        submodules: list[str] = []
        if module in ("", "__main__"):  # Any other module's variables come by importing it.
            steps = list(instructions(code))
            variables = {step.argval: home[step.argval] for step in steps
                         if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in home}
            # After `import urllib.parse`, the variable is only urllib.
            names = {step.argval for step in steps if isinstance(step.argval, str)}
            submodules = [name for name in list(sys.modules)
                          if "." in name and names.issuperset(name.split("."))]
            self.sources[code.co_filename] = linecache.getlines(code.co_filename)
        self.variables.update(variables)
        attributes = {name: getattr(function, name) for name in (
            "__name__", "__qualname__", "__module__", "__defaults__", "__kwdefaults__", "__dict__")}
        return (new_function, (marshal.dumps(code), module, submodules, function.__closure__),
                (variables, attributes), None, None, fill_function)

    def reduce_class(self, cls: type) -> Any:
        if type(cls) not in (type, abc.ABCMeta):
            raise TypeError(f"{cls.__name__} has the metaclass {type(cls).__name__}")
        attributes = {name: value for name, value in vars(cls).items()
                      if name not in NOT_SAVED
                      and not isinstance(value, types.MemberDescriptorType)}
        self.variables.update(attributes)
        body = {name: getattr(cls, name) for name in ("__module__", "__qualname__")}
        body |= {name: attributes[name] for name in ("__slots__", "__orig_bases__")
                 if name in attributes}
        return (new_class, (type(cls), cls.__name__, cls.__bases__, body), attributes, None, None,
                set_attributes)


# A task calls these as it unpickles.

def new_function(code: bytes, module: str, submodules: list[str], closure: Any) -> Any:
    for name in submodules:
        import_module(name)
    home = vars(import_module(module)) if module else {"__builtins__": __builtins__}
    return types.FunctionType(marshal.loads(code), home, closure=closure)


def fill_function(function: Any, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    function.__globals__.update(state[0])
    set_attributes(function, state[1])


def new_class(metaclass: Any, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
    cls = metaclass(name, bases, body)
    if cls.__module__ == "__main__":  # PickleProtocol finds a value's class by its name.
        setattr(sys.modules["__main__"], name, cls)
    return cls


def set_attributes(thing: object, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(thing, name, value)


def new_cell() -> Any:
    return types.CellType()


def new_proxy(items: dict[Any, Any]) -> Any:
    return types.MappingProxyType(items)


def new_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
