"""Whether a reducer can keep nothing from key to key, so that several processes may share its keys.

The rule is that it uses only its key, its values and the built-in names below. Whatever else it
can reach might hold state: `self`, a global, a module, a closure or a default argument.
"""

from __future__ import annotations

from types import CodeType, FunctionType, MethodType

from . import protocol
from .scripts import Script

BUILT_INS = frozenset("""
    abs all any bin bool bytes chr dict divmod enumerate filter float format frozenset hex int
    isinstance iter len list map max min next oct ord pow range repr reversed round set slice sorted
    str sum tuple zip""".split())


def is_stateless(script: Script) -> bool:
    if script.step["reducer_init"] or script.step["reducer_final"]:
        return False
    if type(script.writer).__module__ != protocol.__name__:  # A job's own protocol may keep state.
        return False
    reducer = script.step["reducer"]
    is_method = isinstance(reducer, MethodType)
    function = reducer.__func__ if is_method else reducer
    if not isinstance(function, FunctionType):
        return False
    if function.__closure__ or function.__defaults__ or function.__kwdefaults__:
        return False
    code = function.__code__
    if is_method and code.co_argcount == 0:  # `self` is in *args.
        return False
    self_name = code.co_varnames[0] if is_method else ""
    return uses_only(code, BUILT_INS - function.__globals__.keys(), self_name)


def uses_only(code: CodeType, built_ins: frozenset[str], self_name: str) -> bool:
    import dis

    for instruction in dis.get_instructions(code):
        operation, argument = instruction.opname, instruction.argval
        if instruction.opcode in dis.hasname:
            is_attribute = "ATTR" in operation or operation == "LOAD_METHOD"
            is_built_in = operation == "LOAD_GLOBAL" and argument in built_ins
            if argument.startswith("_") or not (is_attribute or is_built_in):
                return False
        elif instruction.opcode in dis.haslocal or instruction.opcode in dis.hasfree:
            # From Python 3.13 on, one instruction may load two variables.
            if self_name in (argument if isinstance(argument, tuple) else [argument]):
                return False
    return all(uses_only(inner, built_ins, self_name)
               for inner in code.co_consts if isinstance(inner, CodeType))
