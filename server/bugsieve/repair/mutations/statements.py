"""Mutation operators that insert, delete or move statements."""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import completes, statements
from bugsieve.java.parser import ancestors, child, find, parts
from bugsieve.java.scope import NUMBERS
from bugsieve.repair.mutations.calls import calls_seen
from bugsieve.repair.mutations.conditions import exits
from bugsieve.repair.mutations.ingredients import Ingredients, Mutation, Words, is_name
from bugsieve.repair.mutations.jdk import signatures
from bugsieve.repair.mutations.values import constants

_MAX_MOVE, _BORROWED, _ASSIGNED = 4, 8, 6
_JUMPS = ("break_statement", "continue_statement", "return_statement")


def _inner_blocks(statement: Node) -> Iterator[Node]:
    waiting = parts(statement)[::-1]
    while waiting:
        if (part := waiting.pop()).type == "block":
            yield part
        elif part.type in ("catch_clause", "finally_clause", "if_statement"):
            waiting += reversed(parts(part))


def _removed(ingredients: Ingredients) -> Iterator[Mutation]:
    for _, listed in ingredients.blocks:
        for number, statement in enumerate(listed):
            start, end = ingredients.span(statement)
            for last in listed[number : number + 3]:
                yield (
                    "removed" if last == statement else "run removed",
                    (Hunk(start, ingredients.span(last)[1], ()),),
                )
            bodies = [*_inner_blocks(statement), *statement.children_by_field_name("consequence")]
            for body in dict.fromkeys(bodies):
                first, after = ingredients.span(body)
                braces = body.type == "block"
                tail = [Hunk(after - braces, end, ())] if after - braces < end else []
                yield "unwrapped", (Hunk(start, first + braces, ()), *tail)
            if statement.type == "if_statement" and (
                otherwise := statement.child_by_field_name("alternative")
            ):
                first, after = ingredients.span(otherwise)
                yield "else removed", (Hunk(first - 1, after, ()),)
                yield "branch removed", (Hunk(start, first, ()),)
                if otherwise.type == "block":
                    yield "else opened", (Hunk(first - 1, first + 1, ()), Hunk(after - 1, after, ()))


def _moved(ingredients: Ingredients) -> Iterator[Mutation]:
    for block, listed in ingredients.blocks:
        outer = block.parent if block != ingredients.method.body else None
        for parent in ancestors(outer) if outer else ():
            if parent.type not in ("if_statement", "try_statement"):
                break
            outer = parent
        for number, statement in enumerate(listed):
            (start, end), words = ingredients.span(statement), ingredients.tokens(statement)
            earlier, later = (
                listed[max(number - _MAX_MOVE, 0) : number],
                listed[number + 1 : number + 1 + _MAX_MOVE],
            )
            places = {ingredients.span(one)[0]: "moved up" for one in earlier}
            places |= {ingredients.span(one)[1]: "moved down" for one in later[1:]}
            for inner in (inner for one in (*earlier[-1:], *later[:1]) for inner in _inner_blocks(one)):
                places |= {
                    ingredients.span(inner)[0] + 1: "moved in",
                    ingredients.span(inner)[1] - 1: "moved in",
                }
            if outer and outer.type.endswith("statement"):
                places |= dict.fromkeys(ingredients.span(outer), "moved out")
            for place, kind in places.items():
                yield kind, tuple(sorted([Hunk(start, end, ()), Hunk(place, place, words)]))


def _new_statements(
    ingredients: Ingredients, place: int, bare_calls: dict[str, list[str]]
) -> Iterator[tuple[str, Words]]:
    borrowed = (
        v
        for v in ingredients.statements_at(place)
        if v.words[0] not in ("return", "throw", "break", "continue")
    )
    yield from (("borrowed statement", value.words) for value in islice(borrowed, _BORROWED))
    for value in islice(filter(is_name, ingredients.values_at(place)), 2 * _ASSIGNED):
        name, declared = (
            value.words[0],
            ingredients.variable(value.words[0], ingredients.method.tokens[place].start),
        )
        calls = [s.name for s in signatures(value.type) if not s.parameters and s.result == "void"]
        for call in dict.fromkeys([*calls, *bare_calls.get(value.type, ())]):
            yield "call made", (name, ".", call, "(", ")", ";")
        if value.type.endswith(("List", "[]")):
            yield (
                "sorted",
                ("Arrays" if value.type.endswith("]") else "Collections", ".", "sort", "(", name, ")", ";"),
            )
        if declared and declared.kind == "parameter" and ingredients.field(name):
            yield "stored", ("this", ".", name, "=", name, ";")
        if declared and (
            "final" in declared.modifiers
            or (
                declared.kind != "field"
                and name not in ingredients.assigned_names
                and value.type not in NUMBERS
            )
        ):
            continue
        others = [
            other.words for other in ingredients.names_at(place, value.type, 3) if other.words != value.words
        ]
        yield from (("assigned", (name, "=", *words, ";")) for words in [*constants(value.type)[:2], *others])
        if value.type in NUMBERS:
            yield from (("counted", (name, op, ";")) for op in ("++", "--"))
            yield from (
                ("counted", (name, op, *words, ";")) for op in ("+=", "-=") for words in [("1",), *others[:1]]
            )
    own = (
        m
        for m in ingredients.usable_members
        if m.kind == "method" and m.type == "void" and m.name != ingredients.method.name
    )
    for member in islice((m for m in own if len(m.parameters) < 2), _ASSIGNED):
        wanted = [
            ingredients.text(node).partition("<")[0]
            for p in member.parameters
            if (node := p.child_by_field_name("type"))
        ]
        given = [v.words for v in ingredients.names_at(place, wanted[0], 1)] if wanted else [()]
        yield from (("own call made", (member.name, "(", *words, ")", ";")) for words in given)


def _inserted(ingredients: Ingredients) -> Iterator[Mutation]:
    bare_calls = {
        owner: [name for name, call in calls if call.role == "statement" and call.value.words[-2] == "("]
        for owner, calls in calls_seen(ingredients).items()
    }
    for block, listed in ingredients.blocks:
        places = [ingredients.span(one)[0] for one in listed if one.type != "explicit_constructor_invocation"]
        is_case, end = block.type == "switch_block_statement_group", ingredients.span(block)[1]
        last = end if is_case else end - 1
        if last in ingredients.focus and (listed or not is_case) and completes(block):
            places.append(last)
            leaving = exits(ingredients, block, last)
            if is_case:
                leaving.insert(0, ("break", ";"))
            yield from (
                ("exit", (Hunk(last, last, words),)) for words in leaving if block != ingredients.method.body
            )
        for place in filter(ingredients.focus.__contains__, places):
            yield from (
                (kind, (Hunk(place, place, words),))
                for kind, words in _new_statements(ingredients, place, bare_calls)
            )
    parameters = [v.name for v in ingredients.variables if v.kind == "parameter"]
    listed = statements(ingredients.method.body)
    if ingredients.result == "void" and "Override" in ingredients.method.words[:4]:
        passed = [word for name in parameters for word in (",", name)][1:]
        place = ingredients.span(ingredients.method.body)[0] + 1
        for where in dict.fromkeys([place, ingredients.span(listed[-1])[1] if listed else place]):
            yield (
                "super",
                (Hunk(where, where, ("super", ".", ingredients.method.name, "(", *passed, ")", ";")),),
            )


def _rewritten(ingredients: Ingredients) -> Iterator[Mutation]:
    for node in ingredients.in_focus(*_JUMPS):
        start, end = ingredients.span(node)
        for words in exits(ingredients, node, start):
            if words[0] != ingredients.method.words[start]:
                yield "other exit", (Hunk(start, end, words),)
    for site in ingredients.of_kind("method_invocation", "object_creation_expression"):
        if site.role == "statement" and site.value.type != "void":
            if ingredients.result != "void":
                yield "returned", (Hunk(site.start, site.start, ("return",)),)
            names = [
                s.value
                for s in ingredients.inside(site.start, site.end)
                if is_name(s.value) and not ingredients.is_class_name(s)
            ]
            yield from (("result kept", (Hunk(site.start, site.start, (*v.words, "=")),)) for v in names[:2])
    for node in find(ingredients.method.body, "local_variable_declaration"):
        name = child(child(node, "declarator"), "name")
        if ingredients.field(ingredients.text(name)):
            yield "not redeclared", (Hunk(ingredients.span(node)[0], ingredients.span(name)[0], ()),)


MUTATORS = (_removed, _moved, _inserted, _rewritten)
