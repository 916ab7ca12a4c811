"""Mutation operators that replace a constant, name, type or expression, or add a term."""

from collections.abc import Iterator
from itertools import combinations, islice

from bugsieve.java.diff import Hunk
from bugsieve.java.features import PIECE
from bugsieve.java.parser import child, find
from bugsieve.java.scope import BOXES, INTEGERS, NUMBERS
from bugsieve.repair.mutations.ingredients import (
    LITERALS,
    PRECEDENCE,
    PRIMARY,
    Ingredient,
    Ingredients,
    Mutation,
    MutationSite,
    Words,
    distinct,
    is_literal,
    is_name,
)
from bugsieve.repair.mutations.jdk import INTERCHANGEABLE_TYPES, counterparts
from bugsieve.repair.mutations.type_inference import is_compatible

_NAMES, _BORROWED, _TERMS = 10, 10, 4
_LONGEST_REPLACED = 20


def constants(wanted: str) -> list[Words]:
    """Returns the values that a variable of this type is most often given."""
    if wanted in NUMBERS:
        return [("0",), ("1",), ("-", "1")]
    named: dict[str, list[Words]] = {
        "boolean": [("false",), ("true",)],
        "String": [("null",), ('""',)],
        "": [("null",), ("0",), ("false",), ("true",)],
        "void": [],
    }
    return named.get(wanted, [("null",)])


def length_of(value: Ingredient) -> Ingredient | None:
    if value.type.endswith("[]"):
        return Ingredient((*value.parenthesized(PRIMARY), ".", "length"), "int")
    if value.type.startswith(("String", "CharSequence")):
        return Ingredient((*value.parenthesized(PRIMARY), ".", "length", "(", ")"), "int")
    is_collection = value.type.endswith(("List", "Set", "Map", "Collection", "Queue", "Deque", "Stack"))
    return (
        Ingredient((*value.parenthesized(PRIMARY), ".", "size", "(", ")"), "int") if is_collection else None
    )


def numbers_at(ingredients: Ingredients, place: int, most: int) -> list[Ingredient]:
    """Returns the nearest numeric variables and lengths."""
    found = (v if v.type in NUMBERS else length_of(v) for v in ingredients.values_at(place) if is_name(v))
    return list(islice(filter(None, found), most))


def _nearby_literals(word: str) -> list[str]:
    """Returns the literals that are likeliest to have been meant instead."""
    if word.isdecimal() and len(word) < 10:
        number = int(word)
        near = [number + 1, number - 1, 2, number + 2, 2 * number, number // 2, 10 * number, number // 10]
        return [*(str(other) for other in near if other >= 0), f"{word}.0", f"{word}L"]
    if word[0] == "'" and len(word) == 3 and word[1].isalnum():
        return [word.swapcase(), *(f"'{chr(ord(word[1]) + step)}'" for step in (-1, 1))]
    if word[0] == '"' and not word.startswith('"""'):
        text = word[1:-1]
        return [f'"{other}"' for other in (f"{text} ", f" {text}", text.strip(), text.replace("%d", "%s"))]
    suffix = word[-1] if word[-1].isalpha() else ""
    return [near + suffix for near in ("0.0", "1.0", "2.0", "0.5") if word[0].isdigit() and "." in word]


def _literals(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind(*LITERALS):
        word = site.value.words[0]
        yield from (
            site.replaced_by("literal", (new,))
            for new in dict.fromkeys(_nearby_literals(word))
            if new != word
        )
        if site.value.type in ("int", "long", "double"):
            box = {"int": "Integer"}.get(site.value.type, site.value.type.title())
            yield from (site.replaced_by("limit", (box, ".", name)) for name in ("MAX_VALUE", "MIN_VALUE"))


def _replacements(ingredients: Ingredients, site: MutationSite) -> Iterator[Mutation]:
    value, wanted = site.value, site.value.type
    leaf = "name" if is_name(value) else "literal" if is_literal(value) else "expression"
    names = ingredients.names_at(site.start, wanted, _NAMES if leaf != "expression" else _NAMES // 2)
    if site.role == "argument" and leaf == "name":  # the parameter may be of a wider type
        names = distinct([*names, *ingredients.names_at(site.start, "", 3)], _NAMES)
    yield from (
        site.replaced_by(f"{leaf} to name", other.words) for other in names if other.words != value.words
    )
    if site.role == "target":
        return
    if site.role != "receiver" and not (
        wanted == "boolean" and site.role != "argument" and leaf != "literal"
    ):
        for words in constants("" if wanted == "null" else wanted):
            if words != value.words:
                yield site.replaced_by(f"{leaf} to constant", words)
    others = (v for v in ingredients.values_at(site.start) if not is_name(v) and v.words != value.words)
    suited = (
        v for v in others if is_compatible(v.type, wanted) and (v.type or not wanted or not is_literal(value))
    )
    for other in islice(suited, _BORROWED if leaf != "expression" else _BORROWED // 2):
        yield site.replaced_by(f"{leaf} to borrowed", other.words, other.precedence)
    if wanted in INTEGERS and leaf != "expression":
        for other in numbers_at(ingredients, site.start, _TERMS):
            if not is_name(other):
                yield site.replaced_by("length", other.words)
            yield site.replaced_by("last", (*other.words, "-", "1"), PRECEDENCE["-"])


def _expressions(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        is_whole = site.node.type not in ("parenthesized_expression", "assignment_expression")
        is_value = site.role != "statement" and not ingredients.is_class_name(site)
        if is_whole and is_value and site.end - site.start <= _LONGEST_REPLACED:
            yield from _replacements(ingredients, site)


def _terms(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        value = site.value
        if site.role not in ("", "argument") or site.node.type.startswith(("assign", "update")):
            continue
        if value.type == "String" and site.min_precedence == 0:
            for other in distinct(
                (v for v in ingredients.values_at(site.start) if v.type == "String"), _TERMS
            ):
                yield site.replaced_by(
                    "text added", (*value.parenthesized(PRECEDENCE["+"]), "+", *other.parenthesized(PRIMARY))
                )
                yield site.replaced_by(
                    "text added", (*other.parenthesized(PRIMARY), "+", *value.parenthesized(PRECEDENCE["+"]))
                )
        if value.type not in NUMBERS or is_literal(value):
            continue
        terms: list[tuple[str, Words]] = [(op, ("1",)) for op in "+-"]
        terms += [(op, ("2",)) for op in "+-*/%"]
        others = [v.words for v in numbers_at(ingredients, site.start, _TERMS + 1) if v.words != value.words]
        terms += [
            (op, words)
            for words in others
            for op in ("+-*/%" if site.min_precedence < PRECEDENCE["+"] else "+-")
        ]
        terms += [("&", (mask,)) for mask in ("0xff", "0xFF") if value.type == "byte"]
        terms += [(op, ("1000",)) for op in "*/" if value.type == "long"]
        for op, words in terms:
            yield site.replaced_by(
                "term added", (*value.parenthesized(PRECEDENCE[op]), op, *words), PRECEDENCE[op]
            )
        for words in others[:2]:
            yield site.replaced_by(
                "term before", (*words, "-", *value.parenthesized(PRECEDENCE["*"])), PRECEDENCE["-"]
            )
        yield site.replaced_by("clamped", ("Math", ".", "abs", "(", *value.words, ")"))
        for name, words in (
            (n, w) for n in ("max", "min") for w in [("0",), *others[:2]] if site.min_precedence == 0
        ):
            yield site.replaced_by("clamped", ("Math", ".", name, "(", *value.words, ",", *words, ")"))
            yield site.replaced_by("clamped", ("Math", ".", name, "(", *words, ",", *value.words, ")"))


def _members(ingredients: Ingredients) -> Iterator[Mutation]:
    accesses = [site for indexed in (ingredients, *ingredients.donors) for site in indexed.sites]
    accesses = [site for site in accesses if site.node.type == "field_access"]
    for site in ingredients.of_kind("field_access"):
        *owner, name = site.value.words
        alike = [other.value.words[-1] for other in accesses if list(other.value.words[:-1]) == owner]
        fields = [
            m.name
            for m in ingredients.usable_members
            if m.kind == "field" and is_compatible(m.type, site.value.type)
        ]
        for other in dict.fromkeys([*counterparts(name), *alike, *(fields if owner[0] == "this" else ())]):
            if other != name:
                yield "field", (Hunk(site.end - 1, site.end, (other,)),)
        if owner == ["this", "."] and name in ingredients.visible(site.start):
            yield site.replaced_by("without this", (name,))
    for site in ingredients.of_kind("identifier"):
        name = site.value.words[0]
        if ingredients.field(name) and (site.role == "target" or name in ingredients.visible(site.start)):
            yield site.replaced_by("with this", ("this", ".", name))
        if not ingredients.resolve(site.node):
            yield from (site.replaced_by("counterpart", (other,)) for other in counterparts(name))


def _swapped_names(ingredients: Ingredients) -> Iterator[Mutation]:
    """Swaps two names in a statement, or replaces one throughout it."""
    for _, listed in ingredients.blocks:
        for start, end in map(ingredients.span, listed):
            if start not in ingredients.focus or end - start > 60:
                continue
            names = [site for site in ingredients.inside(start, end) if is_name(site.value)]
            for first, second in islice(combinations(names, 2), 28):
                if first.value.words != second.value.words and first.value.type == second.value.type:
                    yield (
                        "exchanged",
                        (
                            Hunk(first.start, first.end, second.value.words),
                            Hunk(second.start, second.end, first.value.words),
                        ),
                    )
            for value in distinct((site.value for site in names), 4):
                uses = [site for site in names if site.value.words == value.words]
                for other in ingredients.names_at(start, value.type, 3) if len(uses) > 1 else ():
                    if other.words != value.words:
                        yield "renamed", tuple(Hunk(use.start, use.end, other.words) for use in uses)


def _types(ingredients: Ingredients) -> Iterator[Mutation]:
    words, body = ingredients.method.words, ingredients.span(ingredients.method.body)[0]
    for place in ingredients.focus:
        if place > body and (words[place + 1 : place + 2] != (".",)):
            others = {
                o: None
                for group in INTERCHANGEABLE_TYPES
                if words[place] in group
                for o in group
                if o != words[place]
            }
            yield from (("type", (Hunk(place, place + 1, (other,)),)) for other in others)
    named = dict.fromkeys(t.text for t in ingredients.method.tokens if t.kind == "type_identifier")
    for node in ingredients.in_focus("type_identifier"):
        name = ingredients.text(node)
        alike = (
            other
            for other in named
            if other != name and PIECE.findall(other)[-1:] == PIECE.findall(name)[-1:]
        )
        for other in dict.fromkeys([*alike, *filter(None, [BOXES.get(name)])]):
            yield "seen type", (ingredients.replace(node, other),)
    for clause in find(ingredients.method.body, "catch_type"):
        yield from (("caught", (ingredients.replace(clause, name),)) for name in ("Exception", "Throwable"))
    if ingredients.method.node.type == "method_declaration":
        place = ingredients.span(child(ingredients.method.node, "type"))[0]
        is_locked = words[place - 1] == "synchronized"
        yield "synchronized", (Hunk(place - is_locked, place, () if is_locked else ("synchronized",)),)


MUTATORS = (_literals, _expressions, _terms, _members, _swapped_names, _types)
