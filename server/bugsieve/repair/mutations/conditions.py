"""Mutation operators that add a condition: a clause, a guard or an early exit."""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import LOOPS, around, operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import BOXES, NUMBERS, PRIMITIVES, unwrap
from bugsieve.repair.mutations.ingredients import (
    PRECEDENCE,
    PRIMARY,
    UNARY,
    Ingredient,
    Ingredients,
    Mutation,
    MutationSite,
    Words,
    distinct,
    is_literal,
    is_name,
)
from bugsieve.repair.mutations.values import constants, length_of, numbers_at
from bugsieve.repair.rules.rule import negated

Guard = tuple[Ingredient, Ingredient]
"""A condition under which code is safe to run, and its negation."""
_SUBJECTS, _BORROWED, _LONGEST_SUBJECT = 4, 6, 9


def _comparison(left: Words, op: str, *right: str) -> Guard:
    holds, fails = (Ingredient((*left, one, *right), "boolean", PRECEDENCE[one]) for one in (op, negated(op)))
    return holds, fails


def _with_negation(value: Ingredient) -> Guard:
    if value.words[0] == "!" and value.precedence == UNARY:
        return value, Ingredient(value.words[1:], "boolean")
    ops = [place for place, word in enumerate(value.words) if PRECEDENCE.get(word) == value.precedence]
    if len(ops) == 1 and value.words[ops[0]] in ("==", "!=", "<", "<=", ">", ">="):
        return _comparison(value.words[: ops[0]], *value.words[ops[0] :])
    return value, Ingredient(("!", *value.parenthesized(UNARY)), "boolean", UNARY)


def _conjunction(first: Guard, second: Guard) -> Guard:
    both = Ingredient((*first[0].words, "&&", *second[0].words), "boolean", PRECEDENCE["&&"])
    return both, Ingredient((*first[1].words, "||", *second[1].words), "boolean", PRECEDENCE["||"])


def _guards_for(ingredients: Ingredients, subject: Ingredient, place: int) -> Iterator[Guard]:
    words = subject.words
    if subject.type in NUMBERS:
        yield from (_comparison(words, op, "0") for op in (">", ">=", "!="))
        yield from (_comparison(words, op, "1") for op in (">", "!="))
        yield _comparison(words, "!=", "-", "1")
        for other in numbers_at(ingredients, place, 4):
            if other.words != words:
                yield from (_comparison(words, op, *other.words) for op in ("<", "<=", "!="))
    elif subject.type not in PRIMITIVES:
        yield (exists := _comparison(words, "!=", "null"))
        if length := length_of(subject):
            filled = [_comparison(length.words, op, "0") for op in (">", "!=")]
            if not subject.type.endswith("[]"):
                filled.append(_with_negation(Ingredient((*words, ".", "isEmpty", "(", ")"), "boolean"))[::-1])
            yield from filled
            yield from (_conjunction(exists, test) for test in filled[-2:])
            yield _comparison(length.words, ">", "1")


def _conditions(
    ingredients: Ingredients, sites: list[MutationSite], place: int, more: list[Ingredient]
) -> list[Guard]:
    """Returns guards on the values at these sites, and then conditions that the class already uses."""
    visible = ingredients.visible(place)
    usable = [site for site in sites if site.value.locals <= visible and not ingredients.is_class_name(site)]
    plain = [
        site
        for site in usable
        if site.value.precedence == PRIMARY and site.end - site.start <= _LONGEST_SUBJECT
        if site.role != "statement" and not is_literal(site.value) and site.value.words[0] not in ("new", "(")
        if site.value.type != "boolean"
    ]
    plain.sort(key=lambda site: (site.role != "receiver", not is_name(site.value)))
    subjects = distinct([*more, *(site.value for site in plain)], _SUBJECTS + len(more))
    tests = [test for subject in subjects for test in _guards_for(ingredients, subject, place)]
    for site in usable:
        if site.node.type == "cast_expression" and site.value.type not in PRIMITIVES:
            words = (
                *ingredients.tokens(child(site.node, "value")),
                "instanceof",
                ingredients.tokens(child(site.node, "type"))[0],
            )
            tests.append(_with_negation(Ingredient(words, "boolean", PRECEDENCE["<"])))
    known = (v for v in ingredients.values_at(place) if v.type == "boolean" and not is_literal(v))
    tests += map(_with_negation, islice((v for v in known if v.precedence > PRECEDENCE["&&"]), _BORROWED))
    return list(dict.fromkeys(tests))


def _clauses(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        value, parent = site.value, site.node.parent
        if value.type != "boolean" or site.role or is_literal(value) or parent is None:
            continue
        if (operator(parent) == "!" and parent.parent) or site.node.type == "parenthesized_expression":
            continue
        joiner = operator(parent) if operator(parent) in ("&&", "||") else ""
        if joiner and operator(site.node) == joiner:
            continue
        holder = parent.parent if parent.type == "parenthesized_expression" else parent
        end = ingredients.span(holder)[1] if holder and not joiner else site.end
        tests = _conditions(
            ingredients, ingredients.inside(site.start, min(end, site.end + 20)), site.start, []
        )
        for test in (one for pair in tests for one in pair if one.words != value.words):
            for op in [joiner] if joiner else ["&&", "||"]:
                old, new = value.parenthesized(PRECEDENCE[op]), test.parenthesized(PRECEDENCE[op])
                if not joiner or site.node == child(parent, "right"):
                    yield site.replaced_by(f"clause after {op}", (*old, op, *new), PRECEDENCE[op])
                if not joiner or site.node == child(parent, "left"):
                    yield site.replaced_by(f"clause before {op}", (*new, op, *old), PRECEDENCE[op])
            if operator(site.node) not in ("&&", "||"):
                yield site.replaced_by("other test", test.words, test.precedence)
        for holds, fails in (test for test in tests[:2] if joiner and "null" in test[0].words):
            op, test = ("||", fails) if joiner == "&&" else ("&&", holds)
            yield site.replaced_by(
                "inner clause", ("(", *test.words, op, *value.parenthesized(PRECEDENCE[op]), ")")
            )


def _null_defaults(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        value = site.value
        if site.role not in ("", "argument") or value.precedence != PRIMARY or value.type == "boolean":
            continue
        inner = [
            s.value
            for s in ingredients.inside(site.start, site.end)
            if is_name(s.value) and not ingredients.is_class_name(s)
        ]
        for subject in distinct((v for v in inner if v.type not in PRIMITIVES and v != value), 2):
            for default in constants(value.type)[:2]:
                yield site.replaced_by(
                    "default", (*subject.words, "==", "null", "?", *default, ":", *value.words), 1
                )
                yield site.replaced_by(
                    "default", (*subject.words, "!=", "null", "?", *value.words, ":", *default), 1
                )


def exits(ingredients: Ingredients, block: Node, place: int) -> list[Words]:
    """Returns the `return`, `throw`, `break` and `continue` statements that could leave a block."""
    result = BOXES.get(ingredients.result, ingredients.result)
    found = [("return", *words, ";") for words in constants(result)] or [("return", ";")]
    written = (
        v.words
        for v in ingredients.statements_at(place)
        if v.words[0] in ("return", "throw") and len(v.words) > 2
    )
    found += islice((words for words in written if words[0] == "throw" or result != "void"), 2)
    found += [("return", *v.words, ";") for v in ingredients.names_at(place, result, 2) if v.type == result]
    if any(outer.type in LOOPS for outer in around(block)):
        found = [("continue", ";"), ("break", ";"), *found[:2]]
    return list(dict.fromkeys(found))


def _just_assigned(ingredients: Ingredients, statement: Node | None, place: int) -> list[Ingredient]:
    """Returns the variables that `statement` assigns, or the parameters if it is None."""
    if statement is None:
        given = [
            v
            for v in ingredients.variables
            if v.kind == "parameter" or v.node.type == "enhanced_for_statement"
        ]
        names = [v.name for v in given if ingredients.span(v.node)[0] < place][-3:]
    elif declarator := statement.child_by_field_name("declarator"):
        names = [ingredients.text(child(declarator, "name"))]
    else:
        left = unwrap(parts(statement)[0]).child_by_field_name("left") if parts(statement) else None
        names = [ingredients.text(left)] if left else []
    return [value for value in ingredients.values_at(place) if is_name(value) and value.words[0] in names]


def _guards(ingredients: Ingredients) -> Iterator[Mutation]:
    for block, listed in ingredients.blocks:
        for number, statement in enumerate(listed):
            start, end = ingredients.span(statement)
            if start not in ingredients.focus or statement.type == "explicit_constructor_invocation":
                continue
            is_first = number == 0 and (
                block == ingredients.method.body or ingredients.method.words[start - 2] == ")"
            )
            fresh = (
                _just_assigned(ingredients, listed[number - 1] if number else None, start)
                if number or is_first
                else []
            )
            tests = _conditions(ingredients, ingredients.inside(start, min(end, start + 30)), start, fresh)
            leaving = exits(ingredients, block, start)
            ends = dict.fromkeys(
                ingredients.span(last)[1] for last in (*listed[number : number + 2], listed[-1])
            )
            declares = statement.type == "local_variable_declaration"
            for holds, fails in tests:
                is_null = holds.words[-1] == "null"
                is_likely = is_null or any(
                    value.words[0] == holds.words[holds.words[0] == "!"] for value in fresh
                )
                for words in leaving if is_likely else leaving[:2]:
                    for braces in (True, False) if is_null else (ingredients.uses_braces,):
                        body = ("{", *words, "}") if braces else words
                        yield "early exit", (Hunk(start, start, ("if", "(", *fails.words, ")", *body)),)
                opening = ("if", "(", *holds.words, ")")
                for last in list(ends)[declares:] if is_null else [] if declares else [end]:
                    yield "guarded", (Hunk(start, start, (*opening, "{")), Hunk(last, last, ("}",)))
                if not declares and (is_null or not ingredients.uses_braces):
                    yield "guarded bare", (Hunk(start, start, opening),)
            for value in fresh:
                for words in constants(value.type)[1:2] if value.type not in PRIMITIVES else ():
                    body = ("{", *value.words, "=", *words, ";", "}")
                    yield (
                        "defaulted",
                        (Hunk(start, start, ("if", "(", *value.words, "==", "null", ")", *body)),),
                    )
        parent = block.parent
        if (
            parent
            and block == parent.child_by_field_name("alternative")
            and (start := ingredients.span(block)[0]) in ingredients.focus
        ):
            for holds, _ in _conditions(ingredients, ingredients.inside(start, start + 30), start, []):
                yield "else if", (Hunk(start, start, ("if", "(", *holds.words, ")")),)


MUTATORS = (_clauses, _null_defaults, _guards)
