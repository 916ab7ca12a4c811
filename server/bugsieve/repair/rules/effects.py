"""Side effects: which expressions have none, and which calls may change a value."""

import re
from enum import IntEnum

from tree_sitter import Node

from bugsieve.java.flow import around, contains, writes, written
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import unwrap, variable_uses
from bugsieve.repair.rules.code import Code, call_of, initial_value

_READS = re.compile(
    r"(?:get|is|has)[A-Z]\w*|length|size|equals\w*|contains\w*|startsWith|endsWith|charAt|indexOf|matches"
    r"|trim|substring|to(?:Lower|Upper)Case|ordinal|name|values|keySet|entrySet|compareTo|hashCode|toString"
)
_CHANGES = re.compile(
    r"(?:add|advance|append|clear|compareAnd|consume|create|decrement|delete|ensure|fetch|fill|getAnd|getNext"
    r"|getOrCreate|getRandom|grow|increment|insert|load|new|next|offer|poll|pop|push|put|random|read|refill"
    r"|remove|reset|resize|set|skip|take|try|update|write)(?:[A-Z]\w*)?"
)
_BUFFER_READS = re.compile(r"get(?:Byte|Char|Short|Int|Long|Float|Double|Token)?")
"""Without an index, these move the position of a buffer or a scanner."""
_VIEWS = ("iterator", "listIterator", "subList")


class Effect(IntEnum):
    NONE = 0
    UNKNOWN = 1
    CHANGES = 2


def _effect_by_name(call: Node) -> Effect:
    name = (child(call, "name").text or b"").decode(errors="replace")
    if _BUFFER_READS.fullmatch(name):
        return Effect.NONE if parts(child(call, "arguments")) else Effect.CHANGES
    if _CHANGES.fullmatch(name):
        return Effect.CHANGES
    return Effect.NONE if _READS.fullmatch(name) else Effect.UNKNOWN


def _bodies(code: Code, call: Node) -> list[Node]:
    return [body for one in code.declarations(call) if (body := one.node.child_by_field_name("body"))]


def _effect_of_call(code: Code, call: Node) -> Effect:
    """Judges a call by the body of the method, if the project has it, and otherwise by its name."""
    bodies = _bodies(code, call)
    if any(map(writes, bodies)):
        return Effect.CHANGES
    calls = [inner for body in bodies for inner in find(body, "method_invocation")]
    receiver = call.child_by_field_name("object")
    if not bodies or (receiver and not code.type_of(receiver)):
        calls.append(call)
    return max(map(_effect_by_name, calls), default=Effect.NONE)


def is_volatile(code: Code, node: Node) -> bool:
    """Returns True if an expression reads a volatile field, which another thread may change at any time."""
    if not code.source.mentions(b"volatile") and not find(node, "field_access"):
        return False
    variables = (code.resolve(use) for use in variable_uses(node))
    fields = (one for access in find(node, "field_access") for one in code.declarations(access))
    return any(one and "volatile" in one.modifiers for one in (*variables, *fields))


def effect_of(code: Code, node: Node) -> Effect:
    """Returns the strongest effect of evaluating an expression. Reading a volatile field counts as one."""
    if writes(node) or is_volatile(code, node):
        return Effect.CHANGES
    least = Effect.UNKNOWN if find(node, "object_creation_expression") else Effect.NONE
    return max([least, *(_effect_of_call(code, call) for call in find(node, "method_invocation"))])


def is_pure(code: Code, node: Node) -> bool:
    """Returns True if an expression evidently gives the same value twice, and does nothing else."""
    return effect_of(code, node) is Effect.NONE


def is_local(code: Code, node: Node) -> bool:
    """Returns True for a local variable or a parameter, which no call can assign."""
    declared = code.resolve(unwrap(node))
    return declared is not None and declared.kind != "field"


def reaches(code: Code, call: Node, *names: str) -> bool:
    """Returns True if the called method, or one of its file that it calls, mentions one of these names."""
    waiting, seen = code.declarations(call), set()
    while waiting:
        member = waiting.pop()
        if member.node in seen or (body := member.node.child_by_field_name("body")) is None:
            continue
        seen.add(member.node)
        words = set(member.types.source.words(body))
        if not words.isdisjoint(names):
            return True
        waiting += [one for word in words for one in member.types.members.get(word, ())]
    return False


def _overwrites(code: Code, target: Node, value: Node, names: set[str]) -> bool:
    if target.type != "array_access":
        return code.words(target)[-1] in names
    shape = code.words(target)[0], code.words(target).count("[")
    return any(
        (code.words(one)[0], code.words(one).count("[")) == shape for one in find(value, "array_access")
    )


def _is_aliased(code: Code, value: Node, end: int) -> bool:
    """Returns True if, before offset `end`, the method has another way to reach a variable's object."""
    declared = code.resolve(value)
    if declared and (first := initial_value(declared)) and first.type in ("identifier", "field_access"):
        return True
    for use in variable_uses(code.method.body):
        if use.parent and use.start_byte < end and code.same(use, value):
            is_receiver = use.parent.child_by_field_name("object") == use
            if not is_receiver or call_of(code, use.parent)[1] in _VIEWS:
                return True
    return False


def _call_may_mutate(code: Code, call: Node, value: Node) -> bool:
    receiver, _, arguments = call_of(code, call)
    if any(code.same(one, value) for one in (receiver, *arguments) if one):
        return True
    # A variable that holds a lambda may run code that was written anywhere in the method.
    holder = code.resolve(receiver) if receiver else None
    held = initial_value(holder) if holder else None
    if held and code.words(value)[-1] in code.words(held) and held.type != "method_invocation":
        return True
    return _effect_of_call(code, call) is Effect.CHANGES and _is_aliased(code, value, call.start_byte)


def _call_may_assign(code: Code, call: Node, value: Node, names: set[str]) -> bool:
    """For a value that is not made of local variables alone."""
    receiver, _, arguments = call_of(code, call)
    owners = {"this", "super"} | names
    if receiver and not any(one and code.text(one) in owners for one in (receiver, *arguments)):
        return bool(code.declarations(call)) and reaches(code, call, *names)
    if _bodies(code, call):
        return reaches(code, call, *names) or bool(find(value, "method_invocation"))
    declared = code.resolve(value)
    is_inheritable = declared is not None and not declared.modifiers & {"private", "final"}
    return is_inheritable or _effect_by_name(call) is Effect.CHANGES


def may_change(code: Code, value: Node, start: int, end: int, contents: bool = False) -> bool:
    """Returns True if the code between two offsets may give an expression another value.

    With `contents`, a change inside the object that it refers to counts too, such as an added element.
    """
    value = unwrap(value)
    names = {code.text(one) for one in find(value, "identifier")}
    if is_volatile(code, value):
        return True
    for node in code.writes:
        if (
            start <= node.start_byte
            and node.end_byte <= end
            and _overwrites(code, written(node), value, names)
        ):
            return True
    is_shared = not all(is_local(code, one) for one in find(value, "identifier"))
    for call in code.calls:
        if (
            start <= call.start_byte
            and call.end_byte <= end
            and _effect_of_call(code, call) is not Effect.NONE
        ):
            if contents and _call_may_mutate(code, call, value):
                return True
            if is_shared and _call_may_assign(code, call, value, names):
                return True
    return False


def has_impure_call(code: Code, start: int, end: int) -> bool:
    """Returns True if a call between two offsets may change something, or wait for another thread to."""
    between = (call for call in code.calls if start <= call.start_byte and call.end_byte <= end)
    return any(_effect_of_call(code, call) is not Effect.NONE for call in between)


def is_evaluated_first(code: Code, node: Node, statement: Node) -> bool:
    """Returns True if nothing that a statement evaluates before one of its expressions has an effect."""
    for outer in around(node):
        earlier = (part for part in parts(outer) if part.end_byte <= node.start_byte)
        if contains(statement, outer) and not all(is_pure(code, part) for part in earlier):
            return False
    return True
