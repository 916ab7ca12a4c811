"""Wrong, missing and misplaced operators."""

from collections.abc import Iterator

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import is_whole_chain, operator
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import NUMBERS, PRIMITIVES, unwrap
from bugsieve.repair.mutations.ingredients import BINDS, PRIMARY, UNARY, Ingredients, Mutation, Site

_GROUPS = [
    group.split()
    for group in "< <= > >= == !=, + - * / %, && ||, & | ^, << >> >>>, = += -= *= /=, = |= &=, ++ --".split(
        ", "
    )
]


def _is_numeric(ingredients: Ingredients, site: Site) -> bool:
    return all(ingredients.guesses.type_of(part) in ("", *NUMBERS) for part in parts(site.node))


def _signs(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind("binary_expression", "assignment_expression", "update_expression"):
        token = next(part for part in site.node.children if not part.is_named)
        (start, end), sign = ingredients.span(token), token.type
        others = {other: None for group in _GROUPS if sign in group for other in group if other != sign}
        if sign not in ("&&", "||") and not _is_numeric(ingredients, site):
            allowed = {"String": ("=", "+="), "boolean": ("=", "|=", "&=", "&", "|")}.get(site.value.type, ())
            others = {other: None for other in others if other in ("==", "!=", *allowed)}
        yield from (("operator", (Hunk(start, end, (other,)),)) for other in others)
        if sign in ("&", "|") and site.value.type == "boolean":
            yield "operator", (Hunk(start, end, (2 * sign,)),)
        if is_whole_chain(site.node, "&&", "||"):
            places = [
                place for place in range(site.start, site.end) if ingredients.method.words[place] == sign
            ]
            if len(places) > 1:
                yield "joiners", tuple(Hunk(place, place + 1, tuple(others)) for place in places)


def _operands(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind("binary_expression", "ternary_expression", "assignment_expression"):
        *_, left, right = map(ingredients.value, parts(site.node))
        sign = operator(site.node) or ":"
        if site.node.type != "assignment_expression":
            kept = (one for one in (left, right) if (one.type == "boolean") == (site.value.type == "boolean"))
            yield from (site.becomes("operand alone", one.words, one.binds) for one in kept)
        if sign not in ("==", "!=", "*", "&", "|", "^"):
            least = BINDS.get(sign, 0)
            swapped = (*right.bound(least), sign, *left.bound(least + (sign not in ("&&", "||", "+"))))
            yield "operands swapped", (Hunk(left.place, site.end, swapped),)
        if sign in ("==", "!=") and not {left.type, right.type} & {*PRIMITIVES, "null"}:
            for first, second in ((left, right), (right, left)):
                call = (*first.bound(PRIMARY), ".", "equals", "(", *second.words, ")")
                yield site.becomes("equals", ("!",) * (sign == "!=") + call, UNARY)


def _grouping(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind("binary_expression"):
        left, right = parts(site.node)
        if left.type in ("binary_expression", "cast_expression") and operator(left) != operator(site.node):
            yield "grouped", (ingredients.before(parts(left)[-1], "("), ingredients.after(right, ")"))
        if right.type == "binary_expression":
            yield "grouped", (ingredients.before(left, "("), ingredients.after(parts(right)[0], ")"))
    for site in ingredients.of_kind("parenthesized_expression"):
        if ingredients.value(unwrap(site.node)).binds < site.needs:
            yield "ungrouped", (Hunk(site.start, site.start + 1, ()), Hunk(site.end - 1, site.end, ()))


def _unary(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        value, kind = site.value, site.node.type
        if kind in ("unary_expression", "cast_expression"):
            inner = ingredients.value(unwrap(parts(site.node)[-1]))
            yield site.becomes(f"{kind} removed", inner.words, inner.binds)
        elif kind == "update_expression":
            name = ingredients.tokens(parts(site.node)[0])
            sign = next(word for word in (value.words[-1], value.words[0]) if word in ("++", "--"))
            if site.role == "statement":
                steps = [("2",), *(v.words for v in ingredients.names_at(site.start, "int", 3))]
                yield from (site.becomes("step", (*name, f"{sign[0]}=", *step)) for step in steps)
            else:
                yield site.becomes("order", (*name, sign) if value.words[0] == sign else (sign, *name))
                yield site.becomes("no update", name)
                yield site.becomes("no update", (*name, sign[0], "1"), BINDS["+"])
        elif site.role in ("", "argument") and kind not in ("true", "false"):
            if value.type == "boolean" and site.needs != UNARY and operator(site.node) not in _GROUPS[0]:
                yield site.becomes("negated", ("!", *value.bound(UNARY)), UNARY)
            elif value.type in NUMBERS and value.binds == PRIMARY and value.words != ("0",):
                yield site.becomes("negated", ("-", *value.words), UNARY)
                if site.needs >= BINDS["+"] and not kind.endswith("literal"):
                    for wider in sorted({"double", "long", "float"} - {value.type}):
                        yield site.becomes("cast", ("(", wider, ")", *value.words), UNARY)


def _keywords(ingredients: Ingredients) -> Iterator[Mutation]:
    for node in find(ingredients.method.body, "if_statement", "while_statement"):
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


def _directions(ingredients: Ingredients) -> Iterator[Mutation]:
    """A counting loop over the same numbers, from the other end."""
    for loop in find(ingredients.method.body, "for_statement"):
        first = loop.child_by_field_name("init")
        counter = first.child_by_field_name("declarator") if first else None
        begins = counter.child_by_field_name("value") if counter else None
        test, step = loop.child_by_field_name("condition"), loop.child_by_field_name("update")
        if begins and test and step and (sign := operator(test)) in ("<", "<=", ">="):
            name, limit = map(ingredients.tokens, parts(test))
            start = ingredients.tokens(begins)
            if sign == ">=":
                bound = ("<", *start[:-2]) if start[-2:] == ("-", "1") else ("<=", *start)
                header = (*limit, ";", *name, *bound, ";", *name, "++")
            else:
                header = (*limit, *("-", "1") * (sign == "<"), ";", *name, ">=", *start, ";", *name, "--")
            yield "reversed", (Hunk(ingredients.span(begins)[0], ingredients.span(step)[1], header),)


GENERATORS = (_directions, _signs, _operands, _grouping, _unary, _keywords)
