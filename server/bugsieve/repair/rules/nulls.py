"""Null checks that cannot protect."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import (
    BODIES,
    LOOPS,
    around,
    branch_conditions,
    contains,
    end_of_reach,
    facts_at,
    operands,
    operator,
    statement_of,
)
from bugsieve.java.parser import COMMENTS, KEYWORDS, ancestors, child, find, parts
from bugsieve.java.scope import PRIMITIVES, unwrap
from bugsieve.repair.rules.code import Code, call_of, holder_key
from bugsieve.repair.rules.effects import is_local, is_pure, may_change
from bugsieve.repair.rules.loggers import is_named_as_logger
from bugsieve.repair.rules.rule import (
    Rule,
    Violation,
    comparisons,
    negated,
    null_tested,
    outermost,
    replace_operator,
)

_LOG_METHODS = frozenset("debug info warn error warning severe".split())
_SIMPLE_STATEMENTS = (
    "expression_statement",
    "local_variable_declaration",
    "if_statement",
    "enhanced_for_statement",
)
_IS_EMPTY = re.compile(r"(?:isEmpty|isBlank)\(\)$|(?:length|size)(?:\(\))?(?:==0|<=?\w+)$|equals\(\"\"\)$")
_JDK_STATIC_METHODS = frozenset("valueOf of parseInt parseLong currentThread sleep".split())


def _member_uses(code: Code, region: Node, value: Node) -> Iterator[Node]:
    """Yields the calls on a value, and the accesses of its fields and elements."""
    uses = code.member_uses.get(holder_key(code, value), [])
    for place in range(bisect_left(uses, region.start_byte, key=lambda use: use[0].start_byte), len(uses)):
        node, holder = uses[place]
        if node.start_byte >= region.end_byte:
            return
        if contains(region, node) and code.same(holder, value):
            yield node


def _throws_on_null(code: Code, region: Node, use: Node) -> bool:
    """Returns False for a static member, and for a use in a lambda, which may run later or never."""
    is_deferred = any(one.type in BODIES and contains(region, one) for one in ancestors(use))
    is_static = call_of(code, use)[1] in _JDK_STATIC_METHODS or code.words(use)[-1].isupper()
    return not (is_deferred or is_static or any("static" in one.modifiers for one in code.declarations(use)))


def _dereferences(code: Code, region: Node, value: Node) -> Iterator[Node]:
    return (use for use in _member_uses(code, region, value) if _throws_on_null(code, region, use))


def _unconditional_dereference(code: Code, region: Node, value: Node) -> Node | None:
    """Returns a dereference that always runs with the region, before anything can set the value."""
    start = region.start_byte
    for use in _dereferences(code, region, value):
        if not any(branch_conditions(use, start)) and not _may_be_set(code, value, start, use):
            return use
    return None


def _may_be_set(code: Code, value: Node, start: int, use: Node) -> bool:
    """Returns True if the code from an offset up to a use may set a value. Any call may set a field."""
    end = end_of_reach(use, start)
    if not is_local(code, value):
        calls = find(
            code.method.body, "method_invocation", "object_creation_expression", "synchronized_statement"
        )
        if any(
            start <= one.start_byte < end
            and (one.end_byte <= end or one.type == "synchronized_statement")
            and one != use
            for one in calls
        ):
            return True
    return may_change(code, value, start, end)


def _rejects(code: Code, test: Node) -> bool:
    """Returns True if a test holds for a missing or wrong value, as `s.isEmpty()` and `!s.equals(t)` do."""
    text = "".join(code.words(test))
    return bool(_IS_EMPTY.search(text)) != text.startswith("!") or (
        operator(test) == "!=" and not text.endswith(("!=0", "!=null"))
    )


def _useless_null_check(code: Code, check: Node) -> Iterator[Violation]:
    value = null_tested(check, "==", "!=")
    if value is None:
        return
    sign = operator(check)
    region = statement_of(check) or [check, *around(check)][-1]
    for use in _member_uses(code, region, value):
        about = (f for f in facts_at(use) if any(code.same(c.left, value) for c in comparisons(f.condition)))
        fact = next(about, None)
        if (
            fact is None
            or fact.condition != check
            or fact.holds != (sign == "==")
            or not _throws_on_null(code, region, use)
        ):
            continue
        if not is_pure(code, value) or _may_be_set(code, value, check.end_byte, use):
            return
        guard, flipped = fact.guard, [replace_operator(code, check, negated(sign))]
        reason = f"`{code.text(use)}` runs only when `{code.text(value)}` is null."
        if guard.type == "binary_expression":
            is_or = operator(guard) == "||"
            rejoined = [replace_operator(code, guard, "&&" if is_or else "||")]
            for hunks in (
                (flipped, rejoined) if _rejects(code, child(guard, "right")) == is_or else (rejoined, flipped)
            ):
                yield Violation(guard, reason, hunks)
        elif _is_meant_for_null(code, guard, use, value):
            yield Violation(use, reason, [])
        else:
            yield Violation(check, reason, flipped)
        return


def _is_meant_for_null(code: Code, guard: Node, use: Node, value: Node) -> bool:
    """Returns True if the check is right, and the slip is in the branch that handles null."""
    if guard.type not in ("if_statement", "ternary_expression") or any(
        one.type == "throw_statement" for one in around(use)
    ):
        return True
    branches = filter(None, (guard.child_by_field_name(name) for name in ("consequence", "alternative")))
    for branch in branches:
        if contains(branch, use) and code.is_assigned(value, branch.start_byte, branch.end_byte):
            return True
        if not contains(branch, use) and any(_dereferences(code, branch, value)):
            return True
    return guard.type == "if_statement" and bool(find(statement_of(use) or use, "string_literal"))


def _eager_null_check(code: Code, node: Node) -> Iterator[Violation]:
    joiner = operator(node)
    value = null_tested(child(node, "left"), "!=" if joiner == "&" else "==")
    use = _unconditional_dereference(code, child(node, "right"), value) if value else None
    if value and use and is_pure(code, value):
        hunks = [replace_operator(code, node, joiner * 2)]
        outer = operator(node.parent) if node.parent and node.parent.type == "binary_expression" else ""
        if outer not in ("", "||", joiner * 2):  # the new operator binds less tightly
            hunks = [code.before(node, "("), *hunks, code.after(node, ")")]
        yield Violation(
            node, f"`{joiner}` runs `{code.text(use)}` even when `{code.text(value)}` is null.", hunks
        )


def _late_null_check(code: Code, node: Node) -> Iterator[Violation]:
    """`s.isEmpty() || s == null`"""
    joiner, (before, check) = operator(node), parts(node)
    value = null_tested(check, "!=" if joiner == "&&" else "==")
    if value is None or "null" in code.tokens_of(before):
        return
    chain = [*map(outermost, operands(before, joiner)), check]
    first = next((n for n, part in enumerate(chain) if any(_dereferences(code, part, value))), None)
    if first is None or not all(is_pure(code, part) for part in chain[first:]):
        return
    # An earlier test of the value, such as `instanceof`, may already rule null out.
    if not any(code.words(value)[-1] in code.words(fact.condition) for fact in facts_at(chain[first])):
        places = chain[first:]
        rotated = [check, *places[:-1]]
        hunks = [code.replace(old, *code.source.words(new)) for old, new in zip(places, rotated, strict=True)]
        yield Violation(node, f"`{code.text(value)}` is used before it is checked for null.", hunks)


def _may_be_null(code: Code, words: tuple[str, ...], checked: Node) -> bool:
    """Returns False for a class, a constant, a primitive, and a variable of another type than `checked`."""
    name = next(word for word in reversed(words) if word.isidentifier())
    declared = code.variable(name, checked.start_byte) if len(words) == 1 else None
    if declared is None:
        return name[0].islower() and not any(
            one.type in PRIMITIVES for one in code.types.members.get(name, ())
        )
    model = code.resolve(checked)
    is_constant = {"static", "final"} <= declared.modifiers
    return not (declared.type in PRIMITIVES or is_constant) and (model is None or model.type == declared.type)


def _copied_for(checked: tuple[str, ...], old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """Returns what stands in `new` wherever `checked` stands in `old`, if `new` is such a copy of `old`."""
    size = len(checked)
    places = [n for n in range(len(old)) if old[n : n + size] == checked and old[n - 1] != "."]
    others = {new[n : n + size] for n in places}
    if len(old) != len(new) or len(others) != 1 or any(new[n : n + size] == checked for n in range(len(new))):
        return ()
    changed = [n for n in range(len(old)) if old[n] != new[n]]
    if not all(word.isidentifier() and word not in KEYWORDS for n in changed for word in (old[n], new[n])):
        return ()
    # `a.close()` becomes `b.close()`, and `setA(a)` becomes `setB(b)`. But `add(b)` may belong to `add(a)`.
    differs_elsewhere = any(all(n not in range(at, at + size) for at in places) for n in changed)
    is_receiver = old[places[0] + size] == "."
    return others.pop() if is_receiver != differs_elsewhere else ()


def _wrong_null_check(code: Code, node: Node) -> Iterator[Violation]:
    """An `if (a != null)` copied for `b`, with the `a` left in its condition."""
    earlier = node.prev_named_sibling
    if earlier is None or earlier.type != "if_statement":
        return
    test = unwrap(child(node, "condition"))
    value = null_tested(test, "!=")
    if value is None or not code.same(test, child(earlier, "condition")):
        return
    other = _copied_for(
        code.words(value), *(code.words(child(one, "consequence")) for one in (earlier, node))
    )
    has_else = any(one.child_by_field_name("alternative") for one in (earlier, node))
    if other and not has_else and _may_be_null(code, other, value):
        reason = f"It checks `{code.text(value)}` again, and then uses `{''.join(other)}`."
        yield Violation(test, reason, [code.replace(value, *other)])


def _only_logs(code: Code, block: Node) -> bool:
    listed = block.named_children
    if len(listed) != 1 or listed[0].type != "expression_statement":  # a comment may explain it
        return False
    call = parts(listed[0])[0]
    receiver, name, _ = call_of(code, call)
    if receiver is None or code.declarations(call):  # the project's own logger may throw or exit
        return False
    return code.text(receiver) in ("System.out", "System.err") or (
        name in _LOG_METHODS and is_named_as_logger(code, receiver)
    )


def _early_exit(code: Code, node: Node, value: Node) -> str:
    """Returns the keyword that skips the rest of the work on a value, if one is safe."""
    declared = code.resolve(value)
    for outer in around(node):
        if outer.type in ("switch_expression", "finally_clause"):
            return ""
        if outer.type in LOOPS:
            # In another loop, `continue` might skip the step that ends it.
            advances = outer.type == "enhanced_for_statement" or outer.child_by_field_name("update")
            return "continue" if advances and declared and contains(outer, declared.node) else ""
    return "return" if code.owns(node) and code.result_type == "void" else ""


def _null_goes_on(code: Code, node: Node) -> Iterator[Violation]:
    """`if (file == null) { log.warn("none"); } file.delete();`"""
    value, body, after = (
        null_tested(child(node, "condition"), "=="),
        child(node, "consequence"),
        node.next_named_sibling,
    )
    while after and after.type in COMMENTS:
        after = after.next_named_sibling
    if (
        value is None
        or after is None
        or after.type not in _SIMPLE_STATEMENTS
        or node.child_by_field_name("alternative")
    ):
        return
    if node.parent is None or node.parent.type == "if_statement" or body.type != "block":
        return
    if (
        is_local(code, value)
        and _only_logs(code, body)
        and (use := _unconditional_dereference(code, after, value))
    ):
        keyword = _early_exit(code, node, value)
        hunks = [code.after(parts(body)[0], keyword, ";")] if keyword else []
        yield Violation(
            use, f"After the message that `{code.text(value)}` is null, `{code.text(use)}` still runs.", hunks
        )


RULES = [
    Rule("null-goes-on", ("if_statement",), _null_goes_on),
    Rule("late-null-check", ("binary_expression",), _late_null_check, "&& ||"),
    Rule("wrong-null-check", ("if_statement",), _wrong_null_check),
    Rule("useless-null-check", ("binary_expression",), _useless_null_check, "== !="),
    Rule("eager-null-check", ("binary_expression",), _eager_null_check, "& |"),
]
