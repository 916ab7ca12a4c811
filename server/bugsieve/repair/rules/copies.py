"""Code that was copied, with one name left unchanged."""

from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from bugsieve.java.features import PIECE
from bugsieve.java.flow import is_whole_chain, operands, operator
from bugsieve.java.parser import leaves
from bugsieve.java.scope import Declared
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.effects import is_pure
from bugsieve.repair.rules.rule import Rule, Violation, comparisons

_MAX_OPERANDS = 12
_AXES = {
    ("x", "y"),
    ("y", "z"),
    ("i", "j"),
    ("w", "h"),
    ("r", "c"),
    ("row", "col"),
    ("row", "column"),
    ("width", "height"),
}
_ENDPOINTS = frozenset(
    "start end begin from to first last head tail prev previous next parent child source target left right "
    "min max low high".split()
)
"""Members with these names are compared crosswise on purpose, as in `end == other.start`."""


def _pieces(name: str) -> list[str]:
    return [piece.lower().removesuffix("s") or "s" for piece in PIECE.findall(name)]


def _renaming(old: str, new: str) -> tuple[str, str] | None:
    """Returns the one piece in which two names differ, as `maxWidth` and `maxHeight` do."""
    before, after = _pieces(old), _pieces(new)
    differing = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    return differing[0] if len(before) == len(after) and len(differing) == 1 else None


def _unused_alternatives(code: Code, name: Node) -> list[Declared]:
    """Returns the variables of the same type that could replace a name, and that the method never uses."""
    declared = code.resolve(name)
    if declared is None:
        return []
    visible = (v for v in code.variables if v.start < name.start_byte < v.end and v.type == declared.type)
    return [
        variable for variable in visible if code.is_unused(variable) and code.same_type(variable, declared)
    ]


def _is_declared_next(code: Code, name: Node, variable: Declared) -> bool:
    declared = code.resolve(name)
    return declared in code.variables[:-1] and code.variables[code.variables.index(declared) + 1] == variable


def _unused_twin(code: Code, first: Node, second: Node) -> Iterator[tuple[Node, str]]:
    """`width <= maxWidth && width <= maxHeight`, where nothing uses `height`."""
    if first.descendant_count != second.descendant_count:
        return
    pairs = list(zip(leaves(first), leaves(second), strict=False))
    differing = [(a, b) for a, b in pairs if code.text(a) != code.text(b)]
    if any(a.type != "identifier" or b.type != "identifier" for a, b in differing):
        return
    renamings = {_renaming(code.text(a), code.text(b)) for a, b in differing}
    for old, new in pairs:
        if (
            old.type != "identifier"
            or (old, new) in differing
            or (new.prev_sibling and new.prev_sibling.type == ".")
        ):
            continue
        for variable in _unused_alternatives(code, new):
            renaming = _renaming(code.text(old), variable.name)
            if renaming and renamings == {renaming}:
                yield new, variable.name
            elif renaming and renamings == {renaming[::-1]}:
                yield old, variable.name
            elif _is_declared_next(code, new, variable) and (
                not differing or (renaming in _AXES and _are_bounds(code, second, differing))
            ):
                yield new, variable.name


def _are_bounds(code: Code, test: Node, differing: list[tuple[Node, Node]]) -> bool:
    """Returns True for `x < width && x < height`, since one value seldom has two such bounds."""
    is_ordering = operator(test) in ("<", "<=", ">", ">=")
    return is_ordering and len(differing) == 1 and not code.text(differing[0][0]).isupper()


def _compared_members(code: Code, test: Node) -> list[tuple[str, Node]]:
    """Returns each side's owner and name, for a test that compares the members of two objects."""
    receiver, name, arguments = call_of(code, test)
    compared = [receiver, *arguments][-2:] if name == "equals" else [c.left for c in comparisons(test)]
    sides = []
    for side in filter(None, compared):
        if side.type not in ("identifier", "field_access", "method_invocation") or call_of(code, side)[2]:
            return []
        owner = side.child_by_field_name("object")
        member = side.child_by_field_name("field") or side.child_by_field_name("name") or side
        sides.append((code.text(owner) if owner else "this", member))
    return sides if len(sides) == 2 and sides[0][0] != sides[1][0] else []


def _have_same_members(code: Code, sides: list[tuple[str, Node]]) -> bool:
    """Returns True if each owner has the other's member: they are of one class, and both fields or calls."""
    kinds = set()
    for owner, member in sides:
        declared = code.variable(owner, member.start_byte)
        if (
            owner == "this"
            and not _is_called(member)
            and code.resolve(member) != code.field(code.text(member))
        ):
            return False
        kinds.add((code.class_name if owner == "this" else declared and declared.type, _is_called(member)))
    return len(kinds) == 1 and bool(kinds.pop()[0])


def _is_called(member: Node) -> bool:
    return member.parent is not None and member.parent.child_by_field_name("name") == member


def _mismatched_member(
    code: Code, first: Node, second: Node, chain: list[Node]
) -> Iterator[tuple[Node, str]]:
    """`x == other.x && y == other.x`, where no test has `other.y`."""
    if operator(second) not in ("==", "!=", "") or not _is_equality_chain(second):
        return
    model, copy = _compared_members(code, first), _compared_members(code, second)
    if not model or [owner for owner, _ in model] != [owner for owner, _ in copy]:
        return
    shared = {code.text(member) for _, member in model}
    stale = [(owner, member) for owner, member in copy if code.text(member) in shared]
    if len(shared) == len(stale) == 1 and _have_same_members(code, copy):
        owner, member = stale[0]
        fresh = code.text(next(other for _, other in copy if other != member))
        tested = {(who, code.text(what)) for test in chain for who, what in _compared_members(code, test)}
        is_crosswise = code.method.name != "equals" and not _ENDPOINTS.isdisjoint(_pieces(fresh))
        if (owner, fresh) not in tested and not is_crosswise:
            yield member, fresh


def _is_equality_chain(test: Node) -> bool:
    """Returns True if all members must match. Otherwise, `a.id == b.id || a.parent == b.id` is usual."""
    joiner = operator(test.parent) if test.parent else ""
    return (joiner == "&&") == (operator(test) != "!=")


def _copied_operand(code: Code, node: Node) -> Iterator[Violation]:
    if not is_whole_chain(node, "&&", "||"):
        return
    chain = operands(node, operator(node))[:_MAX_OPERANDS]
    for first, second in combinations(chain, 2):
        if first.type != second.type or operator(first) != operator(second):
            continue
        for stale, name in (
            *_unused_twin(code, first, second),
            *_mismatched_member(code, first, second, chain),
        ):
            # A test is repeated on purpose after something that may change its result.
            if all(is_pure(code, one) for one in chain[chain.index(first) : chain.index(second) + 1]):
                wrong, model = (second, first) if stale.start_byte >= second.start_byte else (first, second)
                reason = f"`{code.text(wrong)}` looks copied from `{code.text(model)}`, "
                reason += f"with `{code.text(stale)}` left in place of `{name}`."
                yield Violation(wrong, reason, [code.replace(stale, name)])
                return


RULES = [Rule("copied-operand", ("binary_expression",), _copied_operand, "&& ||")]
