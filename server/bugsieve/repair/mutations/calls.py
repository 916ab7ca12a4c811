"""Mutation operators for calls: another method, receiver or argument, and a call added or removed."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, islice

from bugsieve.java.diff import Hunk
from bugsieve.java.parser import child, find
from bugsieve.java.scope import BOXES, PRIMITIVES, type_name
from bugsieve.repair.mutations.ingredients import (
    PRIMARY,
    IndexedMethod,
    Ingredients,
    Mutation,
    MutationSite,
    Words,
    is_literal,
    is_name,
)
from bugsieve.repair.mutations.jdk import counterparts, signatures
from bugsieve.repair.mutations.type_inference import is_compatible

_OTHER_NAMES, _NEW_ARGUMENTS = 12, 6
_CHARSET, _LOCALE = ("StandardCharsets", ".", "UTF_8"), ("Locale", ".", "ROOT")
_OMITTED_ARGUMENTS: dict[str, list[Words]] = {
    **{
        name: [_CHARSET, ('"UTF-8"',)]
        for name in ("getBytes", "String", "InputStreamReader", "OutputStreamWriter")
    },
    **{
        name: [_LOCALE, ("Locale", ".", "ENGLISH"), ("Locale", ".", "US")]
        for name in ("toLowerCase", "toUpperCase")
    },
    "split": [("-", "1"), ("2",)],
    "sort": [("Collections", ".", "reverseOrder", "(", ")")],
}
_COPIES = {"List": "ArrayList", "Collection": "ArrayList", "Set": "HashSet", "Map": "HashMap"}


def _owner(indexed: IndexedMethod, call: MutationSite) -> str:
    """Returns the type of a call's receiver or, if that is unknown, its text."""
    receiver = call.node.child_by_field_name("object")
    if receiver is None or receiver.type == "this":
        return "this"
    return indexed.types.owner(receiver) or indexed.text(receiver)


@lru_cache(1)  # four mutators ask for the same method
def calls_seen(ingredients: Ingredients) -> dict[str, list[tuple[str, MutationSite]]]:
    """Returns, for each type of receiver, the calls on it in the method and in its donors."""
    seen: dict[str, list[tuple[str, MutationSite]]] = {}
    for indexed in (ingredients, *ingredients.donors):
        for site in indexed.sites:
            if site.node.type == "method_invocation":
                name = indexed.text(child(site.node, "name"))
                seen.setdefault(_owner(indexed, site), []).append((name, site))
    return seen


def _other_names(ingredients: Ingredients) -> Iterator[Mutation]:
    seen = calls_seen(ingredients)
    for site in ingredients.of_kind("method_invocation"):
        token, owner, count = (
            child(site.node, "name"),
            _owner(ingredients, site),
            len(ingredients.arguments(site.node)),
        )
        name, (start, end) = ingredients.text(token), ingredients.span(token)
        listed = [one for one in signatures(owner) if len(one.parameters) == count]
        own = next((one for one in listed if one.name == name), None)
        wanted = "" if site.role == "statement" else site.value.type
        members = ingredients.usable_members if owner == "this" else []
        groups = {
            "sibling": [one.name for one in listed if own is None or one.result == own.result or not wanted],
            "counterpart call": [] if listed else counterparts(name),
            "seen call": [
                other for other, call in seen[owner] if len(ingredients.arguments(call.node)) == count
            ],
            "own call": [
                m.name
                for m in members
                if m.kind == "method"
                and len(m.parameters) == count
                and (not wanted or is_compatible(m.type, wanted))
            ],
        }
        kinds = {other: kind for kind, names in reversed(groups.items()) for other in names if other != name}
        yield from ((kinds[other], (Hunk(start, end, (other,)),)) for other in list(kinds)[-_OTHER_NAMES:])


def _arguments(ingredients: Ingredients) -> Iterator[Mutation]:
    for listed in find(ingredients.method.body, "argument_list"):
        call, (opening, closing) = listed.parent, ingredients.span(listed)
        if call is None or opening not in ingredients.focus:
            continue
        given = [ingredients.value(node) for node in ingredients.arguments(call)]
        spans = [(value.place, value.place + len(value.words)) for value in given]
        for (first, a), (second, b) in islice(combinations(zip(given, spans, strict=True), 2), 15):
            if first.words != second.words and (is_compatible(first.type, second.type) or len(given) == 2):
                yield "arguments swapped", (Hunk(*a, second.words), Hunk(*b, first.words))
        for number, (start, end) in enumerate(spans):
            yield "argument removed", (Hunk(start - (number > 0), end + (number == 0 < len(spans) - 1), ()),)
        name, comma = ingredients.method.words[opening - 1], (",",) if given else ()
        passed = {value.words for value in given}
        names = [
            v.words
            for v in ingredients.names_at(opening, "", _NEW_ARGUMENTS + len(given))
            if v.words not in passed
        ]
        for words in [*_OMITTED_ARGUMENTS.get(name, ()), *names, ("true",), ("false",), ("null",), ("0",)]:
            yield "argument added", (Hunk(closing - 1, closing - 1, (*comma, *words)),)
        for start, _ in spans[:4]:
            yield from (("argument inserted", (Hunk(start, start, (*words, ",")),)) for words in names[:3])


def _unwrapped(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.of_kind("method_invocation", "object_creation_expression", "array_access"):
        if site.role == "statement":
            continue
        is_call = site.node.type != "array_access"
        inner = ingredients.arguments(site.node)[:3] if is_call else [child(site.node, "index")]
        yield from (
            site.replaced_by("argument alone", v.words, v.precedence) for v in map(ingredients.value, inner)
        )
        if receiver := site.node.child_by_field_name("object"):
            yield site.replaced_by("receiver alone", ingredients.tokens(receiver))


def _receivers(ingredients: Ingredients) -> Iterator[Mutation]:
    seen = calls_seen(ingredients)
    for site in ingredients.of_kind("method_invocation"):
        token = child(site.node, "name")
        name, place = ingredients.text(token), ingredients.span(token)[0]
        if place > site.start and ingredients.methods(name):
            yield "receiver removed", (Hunk(site.start, place, ()),)
        elif place == site.start:
            knows = {owner for owner, calls in seen.items() if name in dict(calls)}
            names = [v for v in ingredients.values_at(place) if is_name(v) and v.type not in PRIMITIVES]
            for value in sorted(names, key=lambda value: value.type not in knows)[:3]:
                yield "receiver added", (Hunk(place, place, (*value.words, ".")),)
            yield "receiver added", (Hunk(place, place, ("super", ".")),)


def _wrappers(ingredients: Ingredients) -> list[tuple[Words, str, str]]:
    """Returns the available calls of one argument, each with its parameter type and its return type."""
    found: list[tuple[Words, str, str]] = [
        ((m.name,), type_name(ingredients.source, m.parameters[0].child_by_field_name("type")), m.type)
        for m in ingredients.usable_members
        if m.kind == "method" and len(m.parameters) == 1 and m.type != "void"
    ]
    for site in ingredients.sites:
        if site.node.type == "method_invocation" and site.role != "statement":
            given = list(map(ingredients.value, ingredients.arguments(site.node)))
            head = ingredients.method.words[site.start : given[0].place - 1] if len(given) == 1 else ()
            if 0 < len(head) <= 3:
                found.append((head, given[0].type, site.value.type))
    found += [(("Character", ".", name), "char", "char") for name in ("toLowerCase", "toUpperCase")]
    return list(dict.fromkeys(found))


def _wrapped(ingredients: Ingredients) -> Iterator[Mutation]:
    seen, wrappers = calls_seen(ingredients), _wrappers(ingredients)
    for site in ingredients.targets:
        value = site.value
        if site.role in ("target", "statement") or is_literal(value) or value.precedence < PRIMARY:
            continue
        if value.type == "boolean" or ingredients.is_class_name(site) or site.node.type.startswith("paren"):
            continue
        suited = (
            head
            for head, takes, gives in wrappers
            if BOXES.get(takes, takes) == value.type and (site.role or is_compatible(gives, value.type))
        )
        yield from (
            site.replaced_by("wrapped", (*head, "(", *value.words, ")")) for head in islice(suited, 4)
        )
        if value.type in PRIMITIVES:
            continue
        bare = [s.name for s in signatures(value.type) if not s.parameters and s.result == value.type]
        owner = value.type or "".join(value.words)
        bare += [
            name
            for name, call in seen.get(owner, ())
            if call.value.words[-2] == "(" and call.role != "statement"
        ]
        if value.type.endswith("[]"):
            bare.append("clone")
        if site.role == "argument" and is_name(value):
            bare.append("toString")
        for name in list(dict.fromkeys(bare))[:6]:
            yield "call appended", (Hunk(site.end, site.end, (".", name, "(", ")")),)
        if value.type in _COPIES and site.role != "receiver":
            yield site.replaced_by("copied", ("new", _COPIES[value.type], "<", ">", "(", *value.words, ")"))


MUTATORS = (_other_names, _arguments, _unwrapped, _receivers, _wrapped)
