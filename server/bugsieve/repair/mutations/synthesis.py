"""Synthesizes new expressions, conditions and statements from a method's variables.

They are many and seldom right, so only the search with tests tries them.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import completes
from bugsieve.java.scope import BOXES, INTEGERS, NUMBERS
from bugsieve.repair.mutations.ingredients import (
    PRECEDENCE,
    PRIMARY,
    Ingredient,
    Ingredients,
    Mutation,
    Words,
    distinct,
    is_literal,
    is_name,
)
from bugsieve.repair.mutations.jdk import signatures
from bugsieve.repair.mutations.type_inference import is_compatible
from bugsieve.repair.mutations.values import length_of, numbers_at

_VARIABLES, _OPERANDS, _MAX_ARGUMENTS = 8, 6, 6
_MUTATING_METHODS = ("add", "put", "remove", "append", "push", "pop", "poll", "set", "reverse", "clear")


def _variables(ingredients: Ingredients, place: int) -> list[Ingredient]:
    return list(islice(filter(is_name, ingredients.values_at(place)), _VARIABLES))


def _arguments_of_type(ingredients: Ingredients, place: int, wanted: str) -> list[Words]:
    suited = (
        v
        for v in ingredients.values_at(place)
        if v.type and is_compatible(v.type, wanted) and v.type != "null"
    )
    return [value.words for value in islice(suited, _MAX_ARGUMENTS)]


def _calls(ingredients: Ingredients, place: int, receiver: Ingredient, owner: str) -> Iterator[Ingredient]:
    """Yields a call of each known method of the receiver, with the variables in scope as arguments."""
    declared = ingredients.variable(receiver.words[0], ingredients.method.tokens[place].start)
    for name, parameters, result in signatures(owner):
        *wanted, given = (ingredients.types.substitute(kind, declared) for kind in (*parameters, result))
        for arguments in islice(
            product(*(_arguments_of_type(ingredients, place, kind) for kind in wanted)), 2 * _MAX_ARGUMENTS
        ):
            listed = [word for words in arguments for word in (",", *words)][1:]
            yield Ingredient(
                (*receiver.parenthesized(PRIMARY), ".", name, "(", *listed, ")"), BOXES.get(given, given)
            )


def _values(ingredients: Ingredients, place: int) -> Iterator[Ingredient]:
    variables, numbers = _variables(ingredients, place), numbers_at(ingredients, place, _OPERANDS)
    for number in numbers:
        yield from (
            Ingredient((*number.words, op, by), number.type, PRECEDENCE[op])
            for op, by in ("+1", "-1", "/2", "*2", "%2")
        )
    for left, right in permutations(numbers[:4], 2):
        yield from (Ingredient((*left.words, op, *right.words), left.type, PRECEDENCE[op]) for op in "+-*/%")
    for variable in variables:
        if variable.type.endswith("[]"):
            length = length_of(variable) or variable
            indexes = [("0",), (*length.words, "-", "1"), *(v.words for v in variables if v.type in INTEGERS)]
            yield from (
                Ingredient((*variable.words, "[", *index, "]"), variable.type[:-2]) for index in indexes
            )
        yield from _calls(ingredients, place, variable, variable.type)
    yield from _calls(ingredients, place, Ingredient(("Character",), ""), "Character")


def _conditions(ingredients: Ingredients, place: int, composed: list[Ingredient]) -> Iterator[Ingredient]:
    available = [
        v for v in ingredients.values_at(place) if v.precedence >= PRECEDENCE["+"] and v.type in NUMBERS
    ]
    subjects = distinct((v for v in available if not is_literal(v)), _OPERANDS)
    bounds = distinct(
        [Ingredient(("0",), "int"), Ingredient(("1",), "int"), Ingredient(("2",), "int"), *available],
        3 + 2 * _OPERANDS,
    )
    for subject in subjects:
        for op in ("==", "!=", "<", "<=", ">", ">="):
            yield from (
                Ingredient((*subject.words, op, *v.words), "boolean", PRECEDENCE[op])
                for v in bounds
                if v != subject
            )
        yield from (
            Ingredient(
                (*subject.parenthesized(PRECEDENCE["%"]), "%", "2", op, "0"),
                "boolean",
                PRECEDENCE[op],
            )
            for op in ("==", "!=")
        )
    for value in (one for one in composed if one.type == "boolean"):
        yield from (value, Ingredient(("!", *value.words), "boolean"))


def _expressions(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        value, kind = site.value, site.value.type
        if site.role in ("target", "statement") or site.node.type.startswith(("paren", "assign")) or not kind:
            continue
        composed = list(_values(ingredients, site.start))
        if kind == "boolean":
            for test in _conditions(ingredients, site.start, composed):
                yield site.replaced_by("other test", test.words, test.precedence)
                for op in ("&&", "||") if site.min_precedence <= PRECEDENCE["||"] else ():
                    yield site.replaced_by(
                        f"clause after {op}",
                        (*value.parenthesized(PRECEDENCE[op]), op, *test.words),
                        PRECEDENCE[op],
                    )
            continue
        if site.end - site.start <= 8:
            for other in (
                one
                for one in (*ingredients.values_at(site.start), *composed)
                if one.type and is_compatible(one.type, kind)
            ):
                yield site.replaced_by("expression to borrowed", other.words, other.precedence)
        if kind in NUMBERS and site.min_precedence <= PRECEDENCE["+"] and not is_literal(value):
            for op, words in product("+-*/%", _arguments_of_type(ingredients, site.start, kind)):
                yield site.replaced_by(
                    "term added",
                    (*value.parenthesized(PRECEDENCE[op]), op, *words),
                    PRECEDENCE[op],
                )
        elif value.precedence == PRIMARY:
            longer = (call for call in _calls(ingredients, site.start, value, kind) if call.type == kind)
            yield from (site.replaced_by("call appended", call.words) for call in longer)


def _statements(ingredients: Ingredients) -> Iterator[Mutation]:
    for block, listed in ingredients.blocks:
        places = [ingredients.span(one)[0] for one in listed]
        if block.type == "block" and completes(block):
            places.append(ingredients.span(block)[1] - 1)
        for place in filter(ingredients.focus.__contains__, places):
            for variable in _variables(ingredients, place):
                calls = (
                    c
                    for c in _calls(ingredients, place, variable, variable.type)
                    if c.words[2].startswith(_MUTATING_METHODS)
                )
                yield from (("call made", (Hunk(place, place, (*call.words, ";")),)) for call in calls)
                if variable.type.endswith("List"):
                    yield (
                        "sorted",
                        (
                            Hunk(
                                place, place, ("Collections", ".", "reverse", "(", *variable.words, ")", ";")
                            ),
                        ),
                    )
                for op, words in product(
                    ("=", "+=") if variable.type in (*NUMBERS, "String") else "=",
                    _arguments_of_type(ingredients, place, variable.type),
                ):
                    yield "assigned", (Hunk(place, place, (*variable.words, op, *words, ";")),)
        for statement in (
            one for one in listed if one.type.startswith(("expression", "return", "break", "continue"))
        ):
            start, end = ingredients.span(statement)
            for test in (
                _conditions(ingredients, start, list(_values(ingredients, start)))
                if start in ingredients.focus and completes(statement)
                else ()
            ):
                yield (
                    "guarded",
                    (Hunk(start, start, ("if", "(", *test.words, ")", "{")), Hunk(end, end, ("}",))),
                )


MUTATORS = (_expressions, _statements)
