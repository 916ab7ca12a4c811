"""Recognizes that the author meant odd code: by a comment, a name, a suppression or an expected exception."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.features import PIECE
from bugsieve.java.flow import around, contains, statement_of
from bugsieve.java.parser import COMMENTS, ancestors, child, find, parts
from bugsieve.java.scope import CLASS_BODIES, modifiers_of, variable_uses
from bugsieve.java.source import METHOD_KINDS, Method
from bugsieve.java.test_code import is_test_method
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.exceptions import catch_clauses, caught_types, enclosing_tries
from bugsieve.repair.rules.type_names import TYPE_DECLARATIONS
from bugsieve.repair.suppression import OWN_NAME, annotations, suppressed_names

_DELIBERATE = re.compile(
    r"(?<!not )(?<!n't )\b(?:intentional|intended\b(?! to| for| as)|deliberat|purposely|purposefully"
    r"|knowingly|on purpose|by design|as designed|sic\b|yes,? really|(?:is|as) meant\b(?! to| for))"
    r"|\b(?:not an?|no|isn't an?) (?:bug|typo|mistake|slip)|\b(?:do not|don't|never) \"?(?:fix|correct)"
    r"|\b(?:this|it|that) is (?:correct|right|fine|ok)|\b(?:keep|leave) (?:it |this )?as(?: it)?.is"
    r"|false positive",
    re.IGNORECASE,
)
_BUG_MARK = re.compile(r"\W*(?:BUG|FIXME)\b")
_BUG_WORDS = re.compile(
    r"\b(?:bug|fixme|oops|wrong|forgot|typo|mistake|accident\w*|unintention\w*|should (?:be|have|use))\b",
    re.IGNORECASE,
)
_LINE_SUPPRESSION = re.compile(r"\bNO(?:SONAR|PMD|LINT)\b|SUPPRESS CHECKSTYLE|\bnosemgrep\b")
_NOINSPECTION = re.compile(r"\bnoinspection\s+([\w, ]+)")
_UNRELATED_INSPECTIONS = frozenset(
    "unchecked rawtypes deprecation removal unused SpellCheckingInspection".split()
)
_SUPPRESS_ALL = frozenset({OWN_NAME, "all", "pmd", "correctness"})
_DOC_TAG = re.compile(r"@(?:param|throws|exception|see|author)\b[^@]*")
_EXPECTS_EXCEPTION = re.compile(
    r"(?:assert|expect|should|check|verify)\w*(?:Throw|Fail|Exception|Raises)\w*|\w*[tT]hrownBy|catch(?:Throwable|Exception)\w*"
)
_SHORT_METHOD = 2
"""A comment above a method of at most so many statements is about each of them."""


class Intent(NamedTuple):
    """How an author says that the code which one rule reports is meant."""

    suppressions: str
    """The matching checks of other tools. One that ends with `_` is a family of SpotBugs patterns."""
    comment: str = ""
    """A pattern for the start of a word in a comment that explains the code."""
    name: str = ""
    """A pattern for a word in the name of the method, or of the variable that gets the value."""
    throws: str = ""
    """A pattern for the exception that the code throws, if it is a bug. To catch it is to expect it."""
    in_tests: bool = True
    """False if tests do this on purpose, to see what happens."""
    is_about_tests: bool = False
    """True if the rule checks the very code with which a test expects an exception."""


def admits_bug(comment: str) -> bool:
    """Returns True for a comment that calls the code wrong, and so does not explain it."""
    is_defended = _DELIBERATE.search(comment) or _LINE_SUPPRESSION.search(comment)
    return bool(_BUG_MARK.match(comment) or (_BUG_WORDS.search(comment) and not is_defended))


def is_test(code: Code) -> bool:
    """Returns True in a test method, also one that is a test only by its class, as in TestNG."""
    for node in (code.method.node, *ancestors(code.method.node)):
        if node.type != "method_declaration":
            continue
        if is_test_method(method := Method(code.source, node)):
            return True
        owner = node.parent.parent if node.parent else None
        if owner and owner.type == "class_declaration" and "public" in modifiers_of(node):
            superclasses = code.types.ancestry(code.text(child(owner, "name")))
            is_junit3 = method.name.startswith("test") and superclasses[-1] == "TestCase"
            if is_junit3 or "Test" in annotations(code.source, owner):
                return True
    return False


class IntentReader:
    """Reads the signs of intent in one method."""

    def __init__(self, code: Code) -> None:
        self._code, self._source = code, code.source

    def is_meant(self, node: Node, intent: Intent) -> bool:
        code = self._code
        if not intent.in_tests and (is_test(code) or self._is_asserted(node)):
            return True
        if intent.throws and any(re.search(intent.throws, name) for name in caught_types(code, node)):
            return True
        return (
            any(_suppresses(name, intent) for name in suppressed_names(self._source, node))
            or (not intent.is_about_tests and self._expects_exception(node))
            or self._is_named(node, intent)
            or self._is_explained(node, intent)
        )

    def _is_asserted(self, node: Node) -> bool:
        return any(
            outer.type == "assert_statement" or call_of(self._code, outer)[1].startswith("assert")
            for outer in around(node)
        )

    def _expects_exception(self, node: Node) -> bool:
        """Returns True if the code around a node checks that it throws."""
        code = self._code
        for outer in ancestors(node):
            if outer.type in METHOD_KINDS:
                test = annotations(code.source, outer).get("Test")
                if test and {"expected", "expectedExceptions"}.intersection(code.source.words(test)):
                    return True
            elif _EXPECTS_EXCEPTION.fullmatch(call_of(code, outer)[1]):
                return True
        for call in code.calls:
            _, name, arguments = call_of(code, call)
            if name == "expect" and call.end_byte <= node.start_byte and code.text(call).endswith(".class)"):
                return True  # JUnit 4's ExpectedException rule
            if _EXPECTS_EXCEPTION.fullmatch(name):
                lambdas = (code.resolve(argument) for argument in arguments)
                if any(one and contains(one.node, node) for one in lambdas):
                    return True
        return any(self._fails_unless_thrown(one, node) for one in enclosing_tries(node))

    def _fails_unless_thrown(self, statement: Node, node: Node) -> bool:
        """Returns True for `try { node; fail(); } catch …`, and for a `catch` that calls it expected."""
        code, clauses = self._code, catch_clauses(statement)
        remarks = (remark for one in clauses for remark in (parts(one)[0], *find(one, *sorted(COMMENTS))))
        if any(re.search(r"(?i)(?<!not )\bexpected\b", code.text(one)) for one in remarks):
            return True
        later = [one for one in parts(child(statement, "body")) if one.start_byte >= node.end_byte]
        if any(find(one, "return_statement") for one in clauses) and statement.next_named_sibling:
            later.append(statement.next_named_sibling)
        failure = r"(?:[\w.]+\.)?(?:fail|shouldThrow)\w*\(|throw new Assertion|assert false|assertTrue\(false"
        return bool(clauses) and any(re.match(failure, code.text(one)) for one in later)

    def _is_named(self, node: Node, intent: Intent) -> bool:
        if not intent.name:
            return False
        names = [self._code.method.name]
        for outer in around(node):
            if outer.type in ("variable_declarator", "assignment_expression"):
                names += self._code.words(parts(outer)[0])[-1:]
        pieces = (piece for name in names for piece in PIECE.findall(name))
        return any(re.fullmatch(intent.name, piece, re.IGNORECASE) for piece in pieces)

    @cached_property
    def _comments(self) -> list[Node]:
        if COMMENTS not in self._source.memo:
            self._source.memo[COMMENTS] = find(self._source.root, *sorted(COMMENTS))
        comments: list[Node] = self._source.memo[COMMENTS]
        return comments

    def _starts_line(self, node: Node) -> bool:
        return not self._source.data[self._source.line_start(node.start_byte) : node.start_byte].strip()

    def comments_between(self, start: int, end: int) -> list[Node]:
        first, last = (bisect_left(self._comments, at, key=lambda one: one.start_byte) for at in (start, end))
        return self._comments[first:last]

    def _attached(self, statement: Node, end: int) -> Iterator[Node]:
        """Yields the comments just above a statement, and those from its start to the line of `end`."""
        source, start = self._source, statement.start_byte
        line = source.line_of(end)
        next_line = source.line_starts[line] if line < len(source.line_starts) else len(source.data)
        yield from self.comments_between(start, next_line)
        place = bisect_left(self._comments, start, key=lambda one: one.start_byte)
        for comment in (self._comments[n] for n in reversed(range(place))):
            is_above = source.line_of(comment.end_byte) < source.line_of(start)
            if source.data[comment.end_byte : start].strip() or (is_above and not self._starts_line(comment)):
                return
            yield comment
            start = comment.start_byte

    def _header_comments(self, statement: Node) -> Iterator[Node]:
        """For a statement with a body, the comments above it and beside its header."""
        body = statement.child_by_field_name("body") or statement.child_by_field_name("consequence")
        return self._attached(statement, body.start_byte if body else statement.end_byte - 1)

    def _text(self, comments: Iterator[Node]) -> str:
        texts = (re.sub(r"[\s*]+|//", " ", self._source.text(one)) for one in comments)
        return " ".join(" ".join(text for text in texts if not admits_bug(text)).split())

    def documentation(self) -> str:
        """Returns the text of the comments above the method and beside its header."""
        method = self._code.method
        return self._text(self._attached(method.node, method.body.start_byte))

    def _is_explained(self, node: Node, intent: Intent) -> bool:
        code, method = self._code, self._code.method
        outward = [one for one in (node, *ancestors(node)) if contains(method.body, one)]
        statements = [one for one in outward if _is_statement(one)] or [method.body]
        own = self._text(
            iter([*self._header_comments(statements[0]), *self._attached(node, node.start_byte)])
        )
        near = " ".join([own, *(self._text(self._header_comments(one)) for one in statements[1:2])])
        outer = " ".join(self._text(self._header_comments(one)) for one in statements[2:])
        documentation = _DOC_TAG.sub("", self.documentation())
        if len(parts(method.body)) <= _SHORT_METHOD:
            near = f"{near} {documentation}"
        if _DELIBERATE.search(near) or _LINE_SUPPRESSION.search(near):
            return True
        enclosing = f"{near} {outer} {documentation}"
        classes = (one for one in ancestors(method.node) if one.type in TYPE_DECLARATIONS)
        of_classes = [self._text(self._header_comments(one)) for one in classes]
        for listed in _NOINSPECTION.findall(" ".join([enclosing, *of_classes])):
            if not _UNRELATED_INSPECTIONS.issuperset(listed.split()[0].strip(",").split(",")):
                return True
        if not intent.comment:
            return False
        topic = re.compile(rf"\b(?:{intent.comment})", re.IGNORECASE)
        variables = (
            code.resolve(use)
            for use in variable_uses(node)
            if node.type.endswith(("expression", "invocation"))
        )
        declarations = (statement_of(one.node) for one in variables if one and one.kind != "parameter")
        declared = (self._text(self._header_comments(one)) for one in declarations if one)
        if topic.search(" ".join([enclosing, *declared])):
            return True
        # Further away, a comment must both name the oddity and call it deliberate.
        inside = (self._text(iter([one])) for one in self.comments_between(method.start, method.end))
        return any(topic.search(text) and _DELIBERATE.search(text) for text in (*inside, *of_classes))


def _is_statement(node: Node) -> bool:
    is_member = node.parent is not None and node.parent.type in CLASS_BODIES and node.type != "block"
    return is_member or node.type.endswith(("statement", "declaration", "statement_group", "switch_rule"))


def _suppresses(name: str, intent: Intent) -> bool:
    """Returns True if a name such as `PMD.EmptyIfStmt` or `java:S1116` is that of a matching check."""
    name = re.split("[.:]", name)[-1].strip().lower()
    checks = intent.suppressions.lower().split()
    is_in_family = any(f"{name}_".startswith(check) for check in checks if check.endswith("_"))
    return name in _SUPPRESS_ALL or name in checks or is_in_family
