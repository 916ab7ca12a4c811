"""Fix ingredients: the expressions and statements of a method and its class that a mutation can reuse."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.features import Features
from bugsieve.java.flow import BLOCKS, operator, statements, writes, written
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import BOXES, Declared, modifiers_of, variable_uses
from bugsieve.java.source import Method
from bugsieve.repair.mutations.type_inference import TypeInference, is_compatible
from bugsieve.repair.rules.hunks import HunkBuilder

Words = tuple[str, ...]
Mutation = tuple[str, tuple[Hunk, ...]]
"""The name of the mutation operator, and its edits."""

_LEVELS = "? || && | ^ & ==,!= <,<=,>,>=,instanceof <<,>>,>>> +,- *,/,%".split()
PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, 1) for op in ops.split(",")}
"""Each binary operator's precedence. A higher one binds more tightly."""
UNARY, PRIMARY = len(_LEVELS) + 1, len(_LEVELS) + 2
LITERALS = (
    *("decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"),
    *("character_literal", "string_literal", "true", "false", "null_literal"),
)
_NODE_PRECEDENCE = {
    **dict.fromkeys(("unary_expression", "cast_expression", "update_expression"), UNARY),
    "assignment_expression": 0,
    "ternary_expression": 1,
    "instanceof_expression": PRECEDENCE["<"],
}
_COMPOUND = (
    *("binary_expression", "parenthesized_expression", "method_invocation", "field_access", "array_access"),
    *("object_creation_expression", "array_creation_expression", *_NODE_PRECEDENCE),
)
_PARENTHESIZED_HEADERS = (
    "if_statement",
    "while_statement",
    "do_statement",
    "switch_expression",
    "synchronized_statement",
)
_NAME = re.compile(rb"[A-Za-z_]\w{2,}")
_MAX_INGREDIENT_TOKENS, _MAX_DONORS, _MAX_DONOR_BYTES = 24, 4, 3000
_TOKEN_BUDGET, _TOKEN_BUDGET_PER_SITE = 20_000, 10
_NEIGHBOURHOOD = 16
"""Places within one stretch of so many tokens share their list of nearest ingredients."""
_FAR = 10_000


class Ingredient(NamedTuple):
    """An expression or a statement that can be written elsewhere."""

    words: Words
    type: str
    precedence: int = PRIMARY
    locals: frozenset[str] = frozenset()
    place: int = _FAR

    def parenthesized(self, least: int) -> Words:
        """Returns the tokens, in parentheses if their precedence is below `least`."""
        return self.words if self.precedence >= least else ("(", *self.words, ")")


class MutationSite(NamedTuple):
    """An expression of the method that can be mutated."""

    node: Node
    start: int
    end: int
    value: Ingredient
    min_precedence: int
    """A replacement of lower precedence needs parentheses here."""
    role: str
    """`receiver`, `target` of an assignment, `statement`, `argument`, or nothing."""

    def replaced_by(self, kind: str, words: Words, precedence: int = PRIMARY) -> Mutation:
        return kind, (
            Hunk(self.start, self.end, words if precedence >= self.min_precedence else ("(", *words, ")")),
        )


def distinct(values: Iterable[Ingredient], most: int) -> list[Ingredient]:
    found: dict[Words, Ingredient] = {}
    for value in values:
        found.setdefault(value.words, value)
        if len(found) == most:
            break
    return list(found.values())


def _role(node: Node, parent: Node) -> tuple[str, int]:
    if parent.type == "binary_expression":
        return "", PRECEDENCE[operator(parent)] + (node == child(parent, "right"))
    if node in (parent.child_by_field_name("object"), parent.child_by_field_name("array")):
        return "receiver", PRIMARY
    if parent.type == "update_expression" or (
        parent.type == "assignment_expression" and node == child(parent, "left")
    ):
        return "target", PRIMARY
    is_update = parent.type == "for_statement" and node in parent.children_by_field_name("update")
    if parent.type == "expression_statement" or is_update:
        return "statement", 0
    if parent.type == "ternary_expression":
        return "", 1 + (node == child(parent, "condition"))
    return "argument" if parent.type == "argument_list" else "", _NODE_PRECEDENCE.get(parent.type, 0)


class IndexedMethod(HunkBuilder):
    """A method's expressions and statements, with their places among its tokens."""

    def __init__(self, method: Method) -> None:
        super().__init__(method)
        self.types = TypeInference(self)
        self._starts = {token.start: place for place, token in enumerate(method.tokens)}
        self._ends = {token.end: place + 1 for place, token in enumerate(method.tokens)}
        self._locals = frozenset(variable.name for variable in self.variables)

    def span(self, node: Node) -> tuple[int, int]:
        start, end = self._starts.get(node.start_byte), self._ends.get(node.end_byte)
        return self.replace(node)[:2] if start is None or end is None else (start, end)

    def tokens(self, node: Node) -> Words:
        start, end = self.span(node)
        return self.method.words[start:end]

    def value(self, node: Node) -> Ingredient:
        words = self.tokens(node)
        precedence = (
            PRECEDENCE[operator(node)]
            if node.type == "binary_expression"
            else _NODE_PRECEDENCE.get(node.type)
        )
        needed = self._locals.intersection(words)
        kind = self.types.type_of(node)
        return Ingredient(
            words, kind, PRIMARY if precedence is None else precedence, needed, self.span(node)[0]
        )

    @cached_property
    def sites(self) -> list[MutationSite]:
        body, found = self.method.body, []
        for node in [*self._within_budget(find(body, *_COMPOUND, *LITERALS)), *variable_uses(body)]:
            parent = node.parent
            if parent and not (
                node.type == "parenthesized_expression" and parent.type in _PARENTHESIZED_HEADERS
            ):
                role, min_precedence = _role(node, parent)
                found.append(MutationSite(node, *self.span(node), self.value(node), min_precedence, role))
        return sorted(found, key=lambda site: (site.start, -site.end))

    def _within_budget(self, expressions: list[Node]) -> list[Node]:
        """Leaves out the outer links of a very long chain, each of which would copy all tokens inside it."""
        lengths = [end - start for start, end in map(self.span, expressions)]
        budget, ascending = _TOKEN_BUDGET + _TOKEN_BUDGET_PER_SITE * len(lengths), sorted(lengths)
        if (count := bisect_right(list(accumulate(ascending)), budget)) == len(lengths):
            return expressions
        return [node for node, length in zip(expressions, lengths, strict=True) if length < ascending[count]]

    @cached_property
    def blocks(self) -> list[tuple[Node, list[Node]]]:
        return [(block, statements(block)) for block in find(self.method.body, *BLOCKS)]

    def is_class_name(self, site: MutationSite) -> bool:
        word = site.value.words[-1]
        return (
            site.role == "receiver"
            and word[0].isupper()
            and not self.resolve(site.node)
            and not word.isupper()
        )

    def expressions(self) -> Iterator[Ingredient]:
        for site in self.sites:
            has_effect = site.role == "statement" or site.node.type.startswith(("assign", "update", "paren"))
            if not has_effect and not self.is_class_name(site):
                yield site.value

    def simple_statements(self) -> Iterator[Ingredient]:
        for _, listed in self.blocks:
            yield from (self.value(one) for one in listed if one.type != "local_variable_declaration")


class Ingredients(IndexedMethod):
    def __init__(self, method: Method, features: Features, focus: range) -> None:
        """Only the tokens in `focus` are changed."""
        super().__init__(method)
        self.focus = focus
        self._likely = features.words[features.length :]
        self._visible: dict[int, frozenset[str]] = {}
        self._name_sets: dict[frozenset[str], frozenset[str]] = {}
        """One copy of each distinct result of `visible`."""
        self._names_at: dict[tuple[frozenset[str], int, str], list[Ingredient]] = {}
        self._values_at: dict[tuple[frozenset[str], int], list[Ingredient]] = {}

    @cached_property
    def targets(self) -> list[MutationSite]:
        return [site for site in self.sites if site.start in self.focus]

    def in_focus(self, *kinds: str) -> list[Node]:
        """Returns the nodes of these kinds that overlap the tokens that may be changed."""
        spans = ((node, *self.span(node)) for node in find(self.method.body, *kinds))
        return [node for node, start, end in spans if start < self.focus.stop and self.focus.start < end]

    @cached_property
    def assigned_names(self) -> set[str]:
        return {self.text(written(node)) for node in writes(self.method.body)}

    def of_kind(self, *kinds: str) -> Iterator[MutationSite]:
        return (site for site in self.targets if site.node.type in kinds)

    def inside(self, start: int, end: int) -> list[MutationSite]:
        """Returns the sites that lie between two tokens."""
        first, last = (bisect_left(self.sites, place, key=lambda site: site.start) for place in (start, end))
        return [site for site in self.sites[first:last] if site.end <= end]

    @cached_property
    def result(self) -> str:
        result = self.method.node.child_by_field_name("type")
        return "".join(self.tokens(result)).partition("<")[0] if result else "void"

    @cached_property
    def uses_braces(self) -> bool:
        """Whether the bodies of `if` are blocks here."""
        tests = find(self.method.body, "if_statement")
        return 2 * sum(child(node, "consequence").type == "block" for node in tests) >= len(tests)

    @cached_property
    def donors(self) -> list[IndexedMethod]:
        """The donor methods: those of the class that share the most names with this one."""
        own, home = set(_NAME.findall(self.method.data)), self.method.node.parent

        def similarity(other: Method) -> float:
            names = set(_NAME.findall(other.data))
            return len(own & names) / (len(own | names) + 1)

        near = (m for m in self.source.methods if m.end - m.start < _MAX_DONOR_BYTES and not m.broken)
        best = sorted((m for m in near if m is not self.method), key=similarity, reverse=True)
        return list(map(IndexedMethod, islice((m for m in best if m.node.parent == home), _MAX_DONORS)))

    @cached_property
    def usable_members(self) -> list[Declared]:
        """The members that the method uses, then the likeliest others."""
        is_static = "static" in modifiers_of(self.method.node)
        named = {word: place for place, word in enumerate(dict.fromkeys([*self.method.words, *self._likely]))}
        usable = (m for m in self.members if m.name in named and ("static" in m.modifiers or not is_static))
        return sorted(usable, key=lambda member: named[member.name])

    def _from_donors(self, values: Iterable[Ingredient]) -> Iterator[Ingredient]:
        return (value._replace(place=_FAR) for value in values)

    @cached_property
    def _values(self) -> list[Ingredient]:
        declared = [
            Ingredient(
                (v.name,), BOXES.get(v.type, v.type), PRIMARY, frozenset([v.name]), self.span(v.node)[0]
            )
            for v in self.variables
        ]
        fields = [
            Ingredient((m.name,), BOXES.get(m.type, m.type)) for m in self.usable_members if m.kind == "field"
        ]
        getters = [
            Ingredient((m.name, "(", ")"), BOXES.get(m.type, m.type))
            for m in self.usable_members
            if m.kind == "method" and not m.parameters and m.type != "void"
        ]
        donated = self._from_donors(value for donor in self.donors for value in donor.expressions())
        every = [*declared, *self.expressions(), *fields, *getters, *donated]
        return [value for value in every if len(value.words) <= _MAX_INGREDIENT_TOKENS]

    @cached_property
    def _statements(self) -> list[Ingredient]:
        donated = self._from_donors(value for donor in self.donors for value in donor.simple_statements())
        return [
            value
            for value in [*self.simple_statements(), *donated]
            if len(value.words) <= _MAX_INGREDIENT_TOKENS
        ]

    def visible(self, place: int) -> frozenset[str]:
        """Returns the parameters and locals that are in scope and initialized at a token."""
        if place not in self._visible:
            offset = self.method.tokens[place].start
            names = frozenset(name for name, start, end in self._lifetimes if start <= offset < end)
            self._visible[place] = self._name_sets.setdefault(names, names)
        return self._visible[place]

    @cached_property
    def _lifetimes(self) -> list[tuple[str, int, int]]:
        return [
            (v.name, v.node.end_byte if v.node.type == "variable_declarator" else v.start + 1, v.end)
            for v in self.variables
        ]

    def _nearest(self, values: list[Ingredient], place: int, visible: frozenset[str]) -> list[Ingredient]:
        usable = sorted(
            (v for v in values if v.locals <= visible), key=lambda value: abs(value.place - place)
        )
        return distinct(usable, len(usable))

    def values_at(self, place: int) -> list[Ingredient]:
        """Returns the expressions that can be written at a token, nearest first."""
        key = self.visible(place), place // _NEIGHBOURHOOD
        if key not in self._values_at:
            self._values_at[key] = self._nearest(
                self._values, _NEIGHBOURHOOD * key[1] + _NEIGHBOURHOOD // 2, key[0]
            )
        return self._values_at[key]

    def statements_at(self, place: int) -> list[Ingredient]:
        return self._nearest(self._statements, place, self.visible(place))

    def names_at(self, place: int, wanted: str, most: int) -> list[Ingredient]:
        """Returns variables compatible with a type, those of a known type first."""
        key = self.visible(place), place // _NEIGHBOURHOOD, wanted
        if key not in self._names_at:
            names = (v for v in self.values_at(place) if is_name(v) and is_compatible(v.type, wanted))
            self._names_at[key] = sorted(names, key=lambda value: bool(wanted) and not value.type)
        return self._names_at[key][:most]

    def arguments(self, call: Node) -> list[Node]:
        return parts(child(call, "arguments"))


def is_name(value: Ingredient) -> bool:
    word = value.words[0]
    return len(value.words) == 1 and word.isidentifier() and word not in ("true", "false", "null")


def is_literal(value: Ingredient) -> bool:
    return len(value.words) == 1 and not is_name(value)
