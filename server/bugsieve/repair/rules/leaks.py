"""Files that are opened and that nothing can close."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import BLOCKS, branch_conditions, contains, operator, statement_of, statements
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import variable_uses
from bugsieve.repair.rules.code import Code, call_of, created_type
from bugsieve.repair.rules.effects import is_evaluated_first
from bugsieve.repair.rules.exceptions import can_throw
from bugsieve.repair.rules.jdk import FILE_OPENERS, STREAM_WRAPPERS
from bugsieve.repair.rules.rule import Rule, Violation, parenthesized

_BORROWERS = ("load", "store")
"""The methods of `Properties` that leave their stream open."""
_FILE_CLASSES = FILE_OPENERS | STREAM_WRAPPERS
_STREAM_ELEMENTS = {"list": "Path", "walk": "Path", "lines": "String"}
_TERMINAL_OPERATIONS = frozenset(
    "forEach collect count toList anyMatch allMatch noneMatch findFirst findAny toArray".split()
)
_PLAIN_USES = tuple(
    "read write print flush skip available seek length newLine size getEntry getManifest".split()
)
"""Methods with these prefixes neither close a file nor return something through which it can be closed."""


def _opens_file(code: Code, node: Node | None) -> bool:
    while node and node.type == "object_creation_expression" and code.named_type(node) in _FILE_CLASSES:
        name = created_type(code, node)
        first = next(iter(parts(child(node, "arguments"))), None)
        if name in FILE_OPENERS:
            # A descriptor belongs to whoever opened it.
            return (
                first is not None
                and code.type_of(first) != "FileDescriptor"
                and {"FileDescriptor", "getFD"}.isdisjoint(code.words(first))
            )
        node = first if name in STREAM_WRAPPERS else None
    return False


def _is_borrowed(code: Code, use: Node) -> bool:
    call = use.parent.parent if use.parent and use.parent.type == "argument_list" else None
    owner, name, _ = call_of(code, call) if call else (None, "", [])
    return owner is not None and name in _BORROWERS and code.type_of(owner) == "Properties"


def _guard_first(code: Code, statement: Node, value: Node) -> tuple[list[Hunk], Node] | None:
    """For `return guard && value…`, returns the hunks that make the guard an `if`, and the `&&`."""
    chain = parts(statement)[0]
    if statement.type != "return_statement" or operator(chain) not in ("&&", "||"):
        return None
    guard, rest = parts(chain)
    is_first = contains(rest, value) and not any(branch_conditions(value, guard.end_byte))
    if (
        not (is_first and is_evaluated_first(code, value, rest))
        or statement.parent is None
        or statement.parent.type not in BLOCKS
    ):
        return None
    test = ("!", *parenthesized(code, guard)) if operator(chain) == "&&" else code.source.words(guard)
    keyword = code.replace(statement.children[0])
    return [Hunk(keyword.start, code.replace(guard).end, ("if", "(", *test, ")"))], child(chain, "operator")


def _merged(hunks: list[Hunk]) -> list[Hunk]:
    """Joins the hunks that touch, so that each gap is laid out once."""
    merged = hunks[:1]
    for hunk in hunks[1:]:
        if hunk.start == merged[-1].end:
            merged[-1] = Hunk(merged[-1].start, hunk.end, (*merged[-1].words, *hunk.words))
        else:
            merged.append(hunk)
    return merged


def _as_resource(code: Code, value: Node, kind: list[str]) -> list[Hunk]:
    """Returns the fix that opens a value in a `try` around its statement, if that keeps the order."""
    statement = statement_of(value)
    name = next((one for one in ("opened", "resource") if one not in code.method.words), None)
    if not (statement and name and statement.type in ("expression_statement", "return_statement")):
        return []
    opening = ("try", "(", *kind, name, "=", *code.words(value), ")", "{")
    closing = [code.replace(value, name), code.after(statement, "}")]
    if split := _guard_first(code, statement, value):
        hunks, joiner = split
        result = "false" if joiner.type == "&&" else "true"
        return _merged(
            [*hunks, code.replace(joiner, "{", "return", result, ";", "}", *opening, "return"), *closing]
        )
    is_switch_arm = statement.parent is not None and statement.parent.type == "switch_rule"
    is_conditional = any(branch_conditions(value, statement.start_byte))
    if is_switch_arm or is_conditional or not is_evaluated_first(code, value, statement):
        return []
    return _merged([code.before(statement, *opening), *closing])


def _unclosed_argument(code: Code, node: Node) -> Iterator[Violation]:
    _, name, arguments = call_of(code, node)
    if arguments and _opens_file(code, opened := arguments[0]) and _is_borrowed(code, opened):
        reason = f"`{name}` leaves the file open, and nothing else can close it."
        yield Violation(opened, reason, _as_resource(code, opened, list(code.words(child(opened, "type")))))


def _unclosed_stream(code: Code, node: Node) -> Iterator[Violation]:
    owner, name, _ = call_of(code, node)
    if not code.is_class(owner, "Files"):
        return
    last, names = node, set()
    while (outer := last.parent) and outer.child_by_field_name("object") == last:
        names.add(call_of(code, last := outer)[1])
    if names & _TERMINAL_OPERATIONS:
        kind = [*code.library("Stream"), "<", *code.library(_STREAM_ELEMENTS[name]), ">"]
        reason = f"The stream of `Files.{name}` holds a file open until it is closed."
        yield Violation(node, reason, _as_resource(code, node, kind))


def _is_plain_use(code: Code, use: Node) -> bool:
    receiver, name, _ = call_of(code, use.parent or use)
    return (receiver == use and name.startswith(_PLAIN_USES)) or _is_borrowed(code, use)


def _unclosed_variable(code: Code, node: Node) -> Iterator[Violation]:
    declarator, block = child(node, "declarator"), node.parent
    if not (_opens_file(code, declarator.child_by_field_name("value")) and block and block.type == "block"):
        return
    name = code.text(child(declarator, "name"))
    uses = [
        use for use in variable_uses(block) if code.text(use) == name and use.start_byte > declarator.end_byte
    ]
    may_outlive = find(block, "lambda_expression", "class_body")
    if uses and all(_is_plain_use(code, use) for use in uses) and not may_outlive:
        hunks = [
            code.before(node, "try", "("),
            code.replace(node.children[-1], ")", "{"),
            code.after(statements(block)[-1], "}"),
        ]
        # `close` throws `IOException`, which a handler of only `FileNotFoundException` does not cover.
        compiles = len(node.children_by_field_name("declarator")) == 1 and can_throw(
            code, node, "IOException"
        )
        is_closeable = code.text(child(node, "type")) not in ("DataInput", "DataOutput", "Readable")
        yield Violation(declarator, f"`{name}` is never closed.", hunks if compiles and is_closeable else [])


def _unclosed_file(code: Code, node: Node) -> Iterator[Violation]:
    if code.method.name == "main":  # the end of the program closes it
        return
    if node.type == "local_variable_declaration":
        yield from _unclosed_variable(code, node)
    elif call_of(code, node)[1] in _BORROWERS:
        yield from _unclosed_argument(code, node)
    else:
        yield from _unclosed_stream(code, node)


_KINDS = ("method_invocation", "local_variable_declaration")
RULES = [Rule("unclosed-file", _KINDS, _unclosed_file, " ".join([*_BORROWERS, *_STREAM_ELEMENTS]))]
