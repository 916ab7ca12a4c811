"""Mutation operators that replace, add, remove or regroup Java's operators."""

from collections.abc import Iterator

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import is_whole_chain, operator
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import NUMBERS, PRIMITIVES, unwrap
from bugsieve.repair.mutations.ingredients import (
    PRECEDENCE,
    PRIMARY,
    UNARY,
    Ingredients,
    Mutation,
    MutationSite,
)

_GROUPS = [
    group.split()
    for group in "< <= > >= == !=, + - * / %, && ||, & | ^, << >> >>>, = += -= *= /=, = |= &=, ++ --".split(
        ", "
    )
]


def _is_numeric(ingredients: Ingredients, site: MutationSite) -> bool:
    return all(ingredients.types.type_of(part) in ("", *NUMBERS) for part in parts(site.node))


def _operators(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind("binary_expression", "assignment_expression", "update_expression"):
        token = next(part for part in site.node.children if not part.is_named)
        (start, end), op = ingredients.span(token), token.type
        others = {other: None for group in _GROUPS if op in group for other in group if other != op}
        if op not in ("&&", "||") and not _is_numeric(ingredients, site):
            allowed = {"String": ("=", "+="), "boolean": ("=", "|=", "&=", "&", "|")}.get(site.value.type, ())
            others = {other: None for other in others if other in ("==", "!=", *allowed)}
        yield from (("operator", (Hunk(start, end, (other,)),)) for other in others)
        if op in ("&", "|") and site.value.type == "boolean":
            yield "operator", (Hunk(start, end, (2 * op,)),)
        if is_whole_chain(site.node, "&&", "||"):
            places = [place for place in range(site.start, site.end) if ingredients.method.words[place] == op]
            if len(places) > 1:
                yield "joiners", tuple(Hunk(place, place + 1, tuple(others)) for place in places)


def _operands(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind("binary_expression", "ternary_expression", "assignment_expression"):
        *_, left, right = map(ingredients.value, parts(site.node))
        op = operator(site.node) or ":"
        if site.node.type != "assignment_expression":
            kept = (one for one in (left, right) if (one.type == "boolean") == (site.value.type == "boolean"))
            yield from (site.replaced_by("operand alone", one.words, one.precedence) for one in kept)
        if op not in ("==", "!=", "*", "&", "|", "^"):
            least = PRECEDENCE.get(op, 0)
            swapped = (
                *right.parenthesized(least),
                op,
                *left.parenthesized(least + (op not in ("&&", "||", "+"))),
            )
            yield "operands swapped", (Hunk(left.place, site.end, swapped),)
        if op in ("==", "!=") and not {left.type, right.type} & {*PRIMITIVES, "null"}:
            for first, second in ((left, right), (right, left)):
                call = (*first.parenthesized(PRIMARY), ".", "equals", "(", *second.words, ")")
                yield site.replaced_by("equals", ("!", *call) if op == "!=" else call, UNARY)


def _grouping(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind("binary_expression"):
        left, right = parts(site.node)
        if left.type in ("binary_expression", "cast_expression") and operator(left) != operator(site.node):
            yield "grouped", (ingredients.before(parts(left)[-1], "("), ingredients.after(right, ")"))
        if right.type == "binary_expression":
            yield "grouped", (ingredients.before(left, "("), ingredients.after(parts(right)[0], ")"))
    for site in ingredients.of_kind("parenthesized_expression"):
        if ingredients.value(unwrap(site.node)).precedence < site.min_precedence:
            yield "ungrouped", (Hunk(site.start, site.start + 1, ()), Hunk(site.end - 1, site.end, ()))


def _unary(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        value, kind = site.value, site.node.type
        if kind in ("unary_expression", "cast_expression"):
            inner = ingredients.value(unwrap(parts(site.node)[-1]))
            yield site.replaced_by(f"{kind} removed", inner.words, inner.precedence)
        elif kind == "update_expression":
            name = ingredients.tokens(parts(site.node)[0])
            op = next(word for word in (value.words[-1], value.words[0]) if word in ("++", "--"))
            if site.role == "statement":
                steps = [("2",), *(v.words for v in ingredients.names_at(site.start, "int", 3))]
                yield from (site.replaced_by("step", (*name, f"{op[0]}=", *step)) for step in steps)
            else:
                yield site.replaced_by("order", (*name, op) if value.words[0] == op else (op, *name))
                yield site.replaced_by("no update", name)
                yield site.replaced_by("no update", (*name, op[0], "1"), PRECEDENCE["+"])
        elif site.role in ("", "argument") and kind not in ("true", "false"):
            if (
                value.type == "boolean"
                and site.min_precedence != UNARY
                and operator(site.node) not in _GROUPS[0]
            ):
                yield site.replaced_by("negated", ("!", *value.parenthesized(UNARY)), UNARY)
            elif value.type in NUMBERS and value.precedence == PRIMARY and value.words != ("0",):
                yield site.replaced_by("negated", ("-", *value.words), UNARY)
                if site.min_precedence >= PRECEDENCE["+"] and not kind.endswith("literal"):
                    for wider in sorted({"double", "long", "float"} - {value.type}):
                        yield site.replaced_by("cast", ("(", wider, ")", *value.words), UNARY)


def _keywords(ingredients: Ingredients) -> Iterator[Mutation]:
    for node in ingredients.in_focus("if_statement", "while_statement"):
        start, otherwise = ingredients.span(node)[0], node.child_by_field_name("alternative")
        if otherwise:
            place, then = ingredients.span(otherwise)[0], child(node, "consequence")
            yield "no else", (Hunk(place - 1, place, ()),)
            if otherwise.type == then.type == "block":
                swapped = (
                    ingredients.replace(then, *ingredients.tokens(otherwise)),
                    ingredients.replace(otherwise, *ingredients.tokens(then)),
                )
                yield "branches swapped", swapped
        else:
            yield "loop", (Hunk(start, start + 1, ("if" if node.type == "while_statement" else "while",)),)
        before = node.prev_named_sibling
        if node.type == "if_statement" and before and before.type == "if_statement":
            yield "else", (Hunk(start, start, ("else",)),)


def _reversed_loops(ingredients: Ingredients) -> Iterator[Mutation]:
    """Makes a counting loop run over the same numbers from the other end."""
    for loop in find(ingredients.method.body, "for_statement"):
        first = loop.child_by_field_name("init")
        counter = first.child_by_field_name("declarator") if first else None
        begins = counter.child_by_field_name("value") if counter else None
        test, step = loop.child_by_field_name("condition"), loop.child_by_field_name("update")
        if begins and test and step and (op := operator(test)) in ("<", "<=", ">="):
            name, limit = map(ingredients.tokens, parts(test))
            start = ingredients.tokens(begins)
            if op == ">=":
                bound = ("<", *start[:-2]) if start[-2:] == ("-", "1") else ("<=", *start)
                header = (*limit, ";", *name, *bound, ";", *name, "++")
            else:
                last = (*limit, "-", "1") if op == "<" else limit
                header = (*last, ";", *name, ">=", *start, ";", *name, "--")
            yield "reversed", (Hunk(ingredients.span(begins)[0], ingredients.span(step)[1], header),)


MUTATORS = (_reversed_loops, _operators, _operands, _grouping, _unary, _keywords)
