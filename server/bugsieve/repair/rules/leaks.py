"""Files that are opened and that nothing can close."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, statement_of, statements
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import type_name, variable_uses
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of

_OPENERS = frozenset(
    "FileInputStream FileOutputStream FileReader FileWriter RandomAccessFile ZipFile JarFile".split()
)
_WRAPPERS = ("Reader", "Writer", "InputStream", "OutputStream")
_BORROWERS = ("load", "store")
"""The methods of `Properties` that leave their stream open."""
_STREAMS = {"list": "java.nio.file.Path", "walk": "java.nio.file.Path", "lines": ""}
_ENDINGS = frozenset(
    "forEach collect count toList anyMatch allMatch noneMatch findFirst findAny toArray".split()
)
_CAUGHT = frozenset({"IOException", "Exception", "Throwable"})


def _opens_file(code: Code, node: Node | None) -> bool:
    while node and node.type == "object_creation_expression":
        name = type_name(code.source, child(node, "type"))
        if name in _OPENERS:
            return "FileDescriptor" not in code.words(node)
        node = next(iter(parts(child(node, "arguments"))), None) if name.endswith(_WRAPPERS) else None
    return False


def _may_fail_there(code: Code, node: Node) -> bool:
    """Whether an `IOException` from `close` is caught or declared."""
    clauses = [part for outer in around(node) if outer.type.startswith("try") for part in parts(outer)]
    listed = [parts(one)[0] for one in clauses if one.type == "catch_clause"]
    listed += [part for part in code.method.node.children if part.type == "throws" and code.owns(node)]
    return any(_CAUGHT.intersection(code.words(one)) for one in listed)


def _is_borrowed(code: Code, use: Node) -> bool:
    call = use.parent.parent if use.parent and use.parent.type == "argument_list" else None
    owner, name, _ = call_of(code, call) if call else (None, "", [])
    return owner is not None and name in _BORROWERS and code.type_of(owner) == "Properties"


def _is_short_lived(code: Code) -> bool:
    return code.is_test or code.method.name == "main"


def _in_resource(code: Code, value: Node, kind: list[str], reason: str) -> Iterator[Finding]:
    """Gives an unnamed value a name, in a `try` around its statement."""
    statement = statement_of(value)
    name = next((n for n in ("opened", "resource") if n not in code.method.words), None)
    if (
        statement
        and name
        and statement.type in ("expression_statement", "return_statement")
        and not _is_short_lived(code)
    ):
        opening = code.before(statement, "try", "(", *kind, name, "=", *code.words(value), ")", "{")
        used = code.replace(value, name)
        hunks = (
            [used._replace(words=(*opening.words, name))] if opening.start == used.start else [opening, used]
        )
        yield Finding(value, reason, [*hunks, code.after(statement, "}")])


def _unclosed_argument(code: Code, node: Node) -> Iterator[Finding]:
    for argument in call_of(code, node)[2][:1]:
        if _opens_file(code, argument) and _is_borrowed(code, argument):
            reason = f"`{call_of(code, node)[1]}` leaves the file open, and nothing else can close it."
            yield from _in_resource(code, argument, list(code.words(child(argument, "type"))), reason)


def _unclosed_stream(code: Code, node: Node) -> Iterator[Finding]:
    owner, name, _ = call_of(code, node)
    if (
        owner is None
        or code.text(owner) != "Files"
        or not any("java.nio.file." in line for line in code.imports)
    ):
        return
    last, names = node, set()
    while (outer := last.parent) and outer.child_by_field_name("object") == last:
        names.add(call_of(code, last := outer)[1])
    if names & _ENDINGS:
        element = code.library(_STREAMS[name]) if _STREAMS[name] else ["String"]
        kind = [*code.library("java.util.stream.Stream"), "<", *element, ">"]
        yield from _in_resource(
            code, node, kind, f"The stream of `Files.{name}` holds a file open until it is closed."
        )


def _unclosed_variable(code: Code, node: Node) -> Iterator[Finding]:
    declarator, block = child(node, "declarator"), node.parent
    if not (_opens_file(code, declarator.child_by_field_name("value")) and block and block.type == "block"):
        return
    name = code.text(child(declarator, "name"))
    uses = [use for use in variable_uses(block) if code.text(use) == name and use.start_byte > node.end_byte]
    calls = [use.parent for use in uses if use.parent and use.parent.child_by_field_name("object") == use]
    is_kept = all(use.parent in calls or _is_borrowed(code, use) for use in uses)
    lends = any(
        call_of(code, call)[1] in ("close", "lines", "getChannel", "getInputStream", "getFD")
        for call in calls
    )
    may_outlive = lends or _is_short_lived(code) or find(block, "lambda_expression", "class_body")
    if uses and is_kept and not may_outlive and _may_fail_there(code, node):
        hunks = [code.before(node, "try", "("), code.replace(node.children[-1], ")", "{")]
        yield Finding(
            declarator, f"`{name}` is never closed.", [*hunks, code.after(statements(block)[-1], "}")]
        )


def _unclosed_file(code: Code, node: Node) -> Iterator[Finding]:
    if node.type == "local_variable_declaration":
        return _unclosed_variable(code, node)
    return (_unclosed_argument if call_of(code, node)[1] in _BORROWERS else _unclosed_stream)(code, node)


_KINDS = ("method_invocation", "local_variable_declaration")
RULES = [Rule("unclosed-file", _KINDS, _unclosed_file, " ".join([*_BORROWERS, *_STREAMS]))]
