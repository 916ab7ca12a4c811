"""Injects a synthetic bug into a correct method. Real fixes are so few that a network memorizes them."""

from collections.abc import Iterator
from random import Random

import msgspec

from bugsieve.java.diff import Hunk, diff
from bugsieve.java.edits import text_edits
from bugsieve.java.features import describe
from bugsieve.java.flow import completes, operator
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import variable_uses
from bugsieve.repair.rules.hunks import HunkBuilder
from bugsieve.workspace.edits import apply
from models.mining.clean import HUNK_GAP
from models.mining.fixes import Fix
from models.mining.pairs import Pair

_CONFUSABLE_TOKENS = [
    group.split() for group in ("< <= > >=", "== !=", "&& ||", "+ -", "* /", "true false", "0 1")
]


def _wrong_variables(code: HunkBuilder, random: Random) -> Iterator[list[Hunk]]:
    known = [one for one in (*code.variables, *code.members) if one.kind != "method"]
    for node in variable_uses(code.method.body):
        if own := code.resolve(node):
            others = [
                o.name
                for o in known
                if o.type == own.type and o.name != own.name and o.start < node.start_byte < o.end
            ]
            yield from ([code.replace(node, name)] for name in random.sample(others, min(len(others), 1)))


def _wrong_calls(code: HunkBuilder, random: Random) -> Iterator[list[Hunk]]:
    names = [child(call, "name") for call in find(code.method.body, "method_invocation")]
    known = sorted(
        {*map(code.text, names), *(member.name for member in code.members if member.kind == "method")}
    )
    for node in names:
        if others := [name for name in known if name[:3] == code.text(node)[:3] and name != code.text(node)]:
            yield [code.replace(node, random.choice(others))]


def _wrong_operators(code: HunkBuilder, random: Random) -> Iterator[list[Hunk]]:
    for node in find(code.method.body, "binary_expression", "true", "false", "decimal_integer_literal"):
        token = node.child_by_field_name("operator") or node
        for group in _CONFUSABLE_TOKENS:
            if (word := code.text(token)) in group:
                yield [code.replace(token, random.choice([other for other in group if other != word]))]
    for node in find(code.method.body, "unary_expression"):
        yield [code.replace(child(node, "operator"))]
    for node in find(code.method.body, "if_statement"):
        if (test := parts(child(node, "condition"))[0]).type in ("identifier", "method_invocation"):
            yield [code.before(test, "!")]


def _missing_parts(code: HunkBuilder, random: Random) -> Iterator[list[Hunk]]:
    for node in find(code.method.body, "binary_expression", "ternary_expression"):
        if operator(node) in ("&&", "||", "+", "-", "*", ""):
            yield [code.replace(node, *code.source.words(random.choice(parts(node)[-2:])))]
    for node in find(code.method.body, "argument_list"):
        if len(arguments := parts(node)) > 1:
            yield [Hunk(code.after(arguments[-2]).start, code.after(arguments[-1]).start, ())]


def _missing_statements(code: HunkBuilder, random: Random) -> Iterator[list[Hunk]]:
    for node in find(code.method.body, "expression_statement", "if_statement"):
        body = node.child_by_field_name("consequence")
        if node.parent is None or node.parent.type not in ("block", "constructor_body"):
            continue
        if body is None or not completes(body):
            yield [code.replace(node)]
        elif body.type == "block" and not node.child_by_field_name("alternative"):
            yield [code.replace(node, *code.source.words(body)[1:-1])]


_MUTATORS = (
    _wrong_variables,
    _wrong_variables,
    _wrong_calls,
    _wrong_operators,
    _wrong_operators,
    _missing_parts,
    _missing_statements,
)


def inject(pair: Pair, random: Random) -> Fix | None:
    """Returns the pair's fixed method with a new bug, or None if it has no place for one."""
    method = pair.method(pair.fixed)
    if method is None or method.broken:
        return None
    code = HunkBuilder(method)
    for kind in random.sample(_MUTATORS, len(_MUTATORS)):
        if bugs := list(kind(code, random)):
            text = apply(method.data, text_edits(method, random.choice(bugs))).decode()
            buggy = pair.method(text)
            if buggy and not buggy.broken and (hunks := diff(buggy.words, method.words, HUNK_GAP)):
                return Fix(msgspec.structs.replace(pair, buggy=text), describe(buggy), hunks)
    return None
