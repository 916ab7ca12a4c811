"""Wrong, missing and misplaced operators."""

from collections.abc import Iterator

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import is_whole_chain, operator
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import NUMBERS, PRIMITIVES, unwrap
from bugsieve.repair.mutations.stock import BINDS, PRIMARY, UNARY, Mutation, Site, Stock

_GROUPS = [
    group.split()
    for group in "< <= > >= == !=, + - * / %, && ||, & | ^, << >> >>>, = += -= *= /=, = |= &=, ++ --".split(
        ", "
    )
]


def _is_numeric(stock: Stock, site: Site) -> bool:
    return all(stock.guesses.type_of(part) in ("", *NUMBERS) for part in parts(site.node))


def _signs(stock: Stock) -> Iterator[Mutation]:
    for site in stock.of_kind("binary_expression", "assignment_expression", "update_expression"):
        token = next(part for part in site.node.children if not part.is_named)
        (start, end), sign = stock.span(token), token.type
        others = {other: None for group in _GROUPS if sign in group for other in group if other != sign}
        if sign not in ("&&", "||") and not _is_numeric(stock, site):
            allowed = {"String": ("=", "+="), "boolean": ("=", "|=", "&=", "&", "|")}.get(site.value.type, ())
            others = {other: None for other in others if other in ("==", "!=", *allowed)}
        yield from (("operator", (Hunk(start, end, (other,)),)) for other in others)
        if sign in ("&", "|") and site.value.type == "boolean":
            yield "operator", (Hunk(start, end, (2 * sign,)),)
        if is_whole_chain(site.node, "&&", "||"):
            places = [place for place in range(site.start, site.end) if stock.method.words[place] == sign]
            if len(places) > 1:
                yield "joiners", tuple(Hunk(place, place + 1, tuple(others)) for place in places)


def _operands(stock: Stock) -> Iterator[Mutation]:
    for site in stock.of_kind("binary_expression", "ternary_expression", "assignment_expression"):
        *_, left, right = map(stock.value, parts(site.node))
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


def _grouping(stock: Stock) -> Iterator[Mutation]:
    for site in stock.of_kind("binary_expression"):
        left, right = parts(site.node)
        if left.type in ("binary_expression", "cast_expression") and operator(left) != operator(site.node):
            yield "grouped", (stock.before(parts(left)[-1], "("), stock.after(right, ")"))
        if right.type == "binary_expression":
            yield "grouped", (stock.before(left, "("), stock.after(parts(right)[0], ")"))
    for site in stock.of_kind("parenthesized_expression"):
        if stock.value(unwrap(site.node)).binds < site.needs:
            yield "ungrouped", (Hunk(site.start, site.start + 1, ()), Hunk(site.end - 1, site.end, ()))


def _unary(stock: Stock) -> Iterator[Mutation]:
    for site in stock.targets:
        value, kind = site.value, site.node.type
        if kind in ("unary_expression", "cast_expression"):
            inner = stock.value(unwrap(parts(site.node)[-1]))
            yield site.becomes(f"{kind} removed", inner.words, inner.binds)
        elif kind == "update_expression":
            name = stock.tokens(parts(site.node)[0])
            sign = next(word for word in (value.words[-1], value.words[0]) if word in ("++", "--"))
            if site.role == "statement":
                steps = [("2",), *(v.words for v in stock.names_at(site.start, "int", 3))]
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


def _keywords(stock: Stock) -> Iterator[Mutation]:
    for node in find(stock.method.body, "if_statement", "while_statement"):
        start, otherwise = stock.span(node)[0], node.child_by_field_name("alternative")
        if otherwise:
            place, then = stock.span(otherwise)[0], child(node, "consequence")
            yield "no else", (Hunk(place - 1, place, ()),)
            if otherwise.type == then.type == "block":
                swapped = (
                    stock.replace(then, *stock.tokens(otherwise)),
                    stock.replace(otherwise, *stock.tokens(then)),
                )
                yield "branches swapped", swapped
        else:
            yield "loop", (Hunk(start, start + 1, ("if" if node.type == "while_statement" else "while",)),)
        before = node.prev_named_sibling
        if node.type == "if_statement" and before and before.type == "if_statement":
            yield "else", (Hunk(start, start, ("else",)),)


def _directions(stock: Stock) -> Iterator[Mutation]:
    """A counting loop over the same numbers, from the other end."""
    for loop in find(stock.method.body, "for_statement"):
        first = loop.child_by_field_name("init")
        counter = first.child_by_field_name("declarator") if first else None
        begins = counter.child_by_field_name("value") if counter else None
        test, step = loop.child_by_field_name("condition"), loop.child_by_field_name("update")
        if begins and test and step and (sign := operator(test)) in ("<", "<=", ">="):
            name, limit = map(stock.tokens, parts(test))
            start = stock.tokens(begins)
            if sign == ">=":
                bound = ("<", *start[:-2]) if start[-2:] == ("-", "1") else ("<=", *start)
                header = (*limit, ";", *name, *bound, ";", *name, "++")
            else:
                header = (*limit, *("-", "1") * (sign == "<"), ";", *name, ">=", *start, ";", *name, "--")
            yield "reversed", (Hunk(stock.span(begins)[0], stock.span(step)[1], header),)


GENERATORS = (_directions, _signs, _operands, _grouping, _unary, _keywords)
