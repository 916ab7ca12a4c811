"""Code that was copied, with one name left unchanged."""

from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from bugsieve.java.features import PIECE
from bugsieve.java.flow import is_whole_chain, operands, operator
from bugsieve.java.parser import leaves
from bugsieve.java.scope import Declared
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of, is_plain, readings

_MAX_OPERANDS = 12


def _pieces(name: str) -> list[str]:
    return [piece.lower().removesuffix("s") or "s" for piece in PIECE.findall(name)]


def _renaming(old: str, new: str) -> tuple[str, str] | None:
    """The one piece that differs between `maxWidth` and `maxHeight`."""
    before, after = _pieces(old), _pieces(new)
    differing = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    return differing[0] if len(before) == len(after) and len(differing) == 1 else None


def _forgotten(code: Code, name: Node) -> list[Declared]:
    """The variables of the same type that could stand in a name's place, and that the method never uses."""
    declared = code.resolve(name)
    if declared is None or not declared.type:
        return []
    visible = (v for v in code.variables if v.start < name.start_byte < v.end and v.type == declared.type)
    return [variable for variable in visible if code.is_unused(variable)]


def _follows(code: Code, name: Node, variable: Declared) -> bool:
    declared = code.resolve(name)
    return declared in code.variables[:-1] and code.variables[code.variables.index(declared) + 1] == variable


def _unused_twin(code: Code, first: Node, second: Node) -> Iterator[tuple[Node, str]]:
    """`width <= maxWidth && width <= maxHeight`, where nothing uses `height`."""
    pairs = list(zip(leaves(first), leaves(second), strict=False))
    differing = [(a, b) for a, b in pairs if code.text(a) != code.text(b)]
    if len(code.words(first)) != len(code.words(second)) or any(
        a.type != "identifier" or b.type != "identifier" for a, b in differing
    ):
        return
    renamings = {_renaming(code.text(a), code.text(b)) for a, b in differing}
    for old, new in pairs:
        if (
            old.type != "identifier"
            or (old, new) in differing
            or (new.prev_sibling and new.prev_sibling.type == ".")
        ):
            continue
        for variable in _forgotten(code, new):
            if (renaming := _renaming(code.text(old), variable.name)) and renamings == {renaming}:
                yield new, variable.name
            elif renaming and renamings == {renaming[::-1]}:
                yield old, variable.name
            elif _follows(code, new, variable) and (not differing or _are_bounds(code, second, differing)):
                yield new, variable.name


def _are_bounds(code: Code, test: Node, differing: list[tuple[Node, Node]]) -> bool:
    """`x < width && x < height`: one value is seldom held under two bounds."""
    return (
        operator(test) in ("<", "<=", ">", ">=")
        and len(differing) == 1
        and not code.text(differing[0][0]).isupper()
    )


def _sides(code: Code, test: Node) -> list[tuple[str, Node]]:
    """For a test that compares two members: each one's owner and name."""
    receiver, name, arguments = call_of(code, test)
    compared = [receiver, *arguments][-2:] if name == "equals" else [c.left for c in readings(test)]
    sides = []
    for side in filter(None, compared):
        if side.type not in ("identifier", "field_access", "method_invocation") or call_of(code, side)[2]:
            return []
        owner = side.child_by_field_name("object")
        member = side.child_by_field_name("field") or side.child_by_field_name("name") or side
        sides.append((code.text(owner) if owner else "this", member))
    return sides if len(sides) == 2 and sides[0][0] != sides[1][0] else []


def _odd_member(code: Code, first: Node, second: Node, chain: list[Node]) -> Iterator[tuple[Node, str]]:
    """`x == other.x && y == other.x`, where no test has `other.y`."""
    model, copy = _sides(code, first), _sides(code, second)
    if (
        not model
        or [owner for owner, _ in model] != [owner for owner, _ in copy]
        or operator(first) != operator(second)
    ):
        return
    shared = {code.text(member) for _, member in model}
    stale = [(owner, member) for owner, member in copy if code.text(member) in shared]
    if len(shared) == len(stale) == 1 and operator(second) in ("==", "!=", ""):
        owner, member = stale[0]
        fresh = next(other for _, other in copy if other != member)
        is_member = fresh.parent != second or (
            (known := code.resolve(fresh)) is not None and known.kind == "field"
        )
        tested = {(who, code.text(what)) for test in chain for who, what in _sides(code, test)}
        if is_member and (owner, code.text(fresh)) not in tested and _is_comparison_of_objects(second):
            yield member, code.text(fresh)


def _is_comparison_of_objects(test: Node) -> bool:
    """Elsewhere `a.id == b.id || a.parent == b.id` is usual."""
    joiner = operator(test.parent) if test.parent else ""
    return (joiner == "&&") == (operator(test) != "!=")


def _copied_operand(code: Code, node: Node) -> Iterator[Finding]:
    if not is_whole_chain(node, "&&", "||"):
        return
    joiner = operator(node)
    chain = operands(node, joiner)[:_MAX_OPERANDS]
    for first, second in combinations(chain, 2):
        if first.type != second.type or operator(first) != operator(second) or not is_plain(code, second):
            continue
        for stale, name in (*_unused_twin(code, first, second), *_odd_member(code, first, second, chain)):
            wrong, model = (second, first) if stale.start_byte >= second.start_byte else (first, second)
            reason = f"`{code.text(wrong)}` looks copied from `{code.text(model)}`, "
            reason += f"with `{code.text(stale)}` left in place of `{name}`."
            yield Finding(wrong, reason, [code.replace(stale, name)])
            return


RULES = [Rule("copied-operand", ("binary_expression",), _copied_operand, "&& ||")]
