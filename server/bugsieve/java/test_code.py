"""Tells tests from production code, by their source roots and annotations and never by their names."""

import re
from pathlib import Path

from bugsieve.java.parser import ancestors, child, find
from bugsieve.java.projects import package_of, source_root
from bugsieve.java.source import Method, Source

_TEST_ANNOTATIONS = frozenset(
    "Test ParameterizedTest RepeatedTest TestFactory TestTemplate Theory CartesianTest RetryingTest".split()
)
_FRAMEWORK_IMPORT = re.compile(
    rb"^\s*import\s+(?:static\s+)?(?:org\.junit|junit\.framework|org\.testng)\.", re.MULTILINE
)
_TEST_FOLDER = re.compile(
    r"(?:.*[-_. ])?(?:[tT]ests?|testsuite|testsrc|testcases?|it|itests?)|[a-z]+Tests?|test(?:[A-Z0-9-].*)"
)
_EXTENDS_TEST_CASE = re.compile(rb"\bjunit\.framework\.|\bextends\s+\w*TestCase\b")


def is_test_method(method: Method) -> bool:
    source, modifiers = method.source, method.node.children[0]
    marks = find(modifiers, "annotation", "marker_annotation") if modifiers.type == "modifiers" else []
    names = {source.text(child(mark, "name")).rpartition(".")[2] for mark in marks}
    if names & _TEST_ANNOTATIONS:
        return True
    is_composed = any(name.endswith("Test") and not name.startswith("VisibleFor") for name in names)
    is_junit_3 = method.name.startswith("test") and method.signature[1:] == ("(", ")")
    if is_composed and _FRAMEWORK_IMPORT.search(source.data):
        return True
    return is_junit_3 and bool(_EXTENDS_TEST_CASE.search(source.data))


def test_name(path: Path, method: Method) -> str:
    """Returns `package.Class#method` for a test, and an empty string for any other method."""
    if not is_test_method(method):
        return ""
    source = method.source
    holders = (node for node in ancestors(method.node) if node.type == "class_declaration")
    classes = [source.text(child(node, "name")) for node in holders]
    return f"{package_of(source)}.{'$'.join(reversed(classes)) or path.stem}#{method.name}".lstrip(".")


def has_tests(source: Source) -> bool:
    return any(map(is_test_method, source.methods))


def is_test_code(path: Path, source: Source, project: Path) -> bool:
    """Returns True for tests, and for the helpers and fixtures in a source root of tests."""
    root = source_root(path, source) or path.parent
    folders = root.relative_to(project).parts if root.is_relative_to(project) else ()
    if folders[-3:-1] == ("src", "main"):
        return has_tests(source)
    telling = folders[-2:] if root.name in ("java", "src") else folders[-1:]
    is_test_root = any(map(_TEST_FOLDER.fullmatch, telling))
    return is_test_root or bool(_FRAMEWORK_IMPORT.search(source.data)) or has_tests(source)
