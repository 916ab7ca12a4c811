"""Finds names that are surely out of scope, or used in a way that their declaration forbids."""

import itertools
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import writes, written
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import Declared, Scope, modifiers_of, variable_uses

_OBJECT_METHODS = frozenset("clone equals finalize getClass hashCode notify notifyAll toString wait".split())
_PATTERNS = ("instanceof_expression", "type_pattern", "record_pattern_component")
_PACKAGE_ROOTS = frozenset({"java", "javax", "org", "com"})
_LIBRARY = {
    "java.util": "ArrayList Arrays Collection Collections Comparator Date HashMap HashSet Iterator "
    "LinkedHashMap LinkedHashSet LinkedList List Locale Map NoSuchElementException Objects Optional "
    "Properties Set TreeMap TreeSet UUID",
    "java.util.concurrent": "ConcurrentHashMap CopyOnWriteArrayList ExecutionException "
    "TimeUnit TimeoutException",
    "java.io": "File FileNotFoundException IOException InputStream OutputStream UnsupportedEncodingException",
    "java.nio.charset": "Charset StandardCharsets",
}
_PACKAGES = {name: package for package, names in _LIBRARY.items() for name in names.split()}


def name_flaws(scope: Scope) -> Iterator[str]:
    yield from _variables(scope)
    yield from _calls(scope)
    yield from _imports(scope)
    yield from _assignments(scope)
    if _is_static(scope, scope.method.body) and any(
        _is_static(scope, n) for n in find(scope.method.body, "this")
    ):
        yield "a static method has no `this`"


def _is_static(scope: Scope, place: Node) -> bool:
    return "static" in modifiers_of(scope.method.node) and scope.owns(place)


def _variables(scope: Scope) -> Iterator[str]:
    own: dict[str, list[Declared]] = {}
    for variable in scope.variables:
        own.setdefault(variable.name, []).append(variable)
    for node in variable_uses(scope.method.body):
        name, declared = scope.source.text(node), scope.resolve(node)
        if declared is None:
            is_type = (
                name[0].isupper()
                and node.parent is not None
                and node.parent.type in ("field_access", "method_invocation", "method_reference")
            )
            if not is_type and name not in _PACKAGE_ROOTS and (name in own or not scope.may_inherit):
                yield f"`{name}` is not in scope"
        elif declared.kind == "field" and "static" not in declared.modifiers and _is_static(scope, node):
            yield f"`{name}` is not static"
        elif (
            declared.node.type == "variable_declarator"
            and node.start_byte < declared.node.end_byte
            and declared in own.get(name, ())
        ):
            yield f"`{name}` is used in its own declaration"
    for variable in _redeclared(scope.variables):
        yield f"`{variable.name}` is declared twice"
    for node in find(scope.method.body, "field_access"):
        if child(node, "object").type == "this" and not scope.may_inherit and scope.resolve(node) is None:
            yield f"the class has no field `{scope.source.text(child(node, 'field'))}`"


def _redeclared(variables: list[Declared]) -> Iterator[Declared]:
    """Yields the variables that are declared where another of their name is in scope."""
    scope_ends: dict[str, int] = {}
    for variable in sorted(variables, key=lambda variable: variable.start):
        if variable.start < (end := scope_ends.get(variable.name, 0)):
            yield variable
        if variable.node.type not in _PATTERNS:  # a pattern variable's scope follows the control flow
            scope_ends[variable.name] = max(end, variable.end)


def _calls(scope: Scope) -> Iterator[str]:
    for call in find(scope.method.body, "method_invocation"):
        receiver, name = call.child_by_field_name("object"), scope.source.text(child(call, "name"))
        if (receiver and receiver.type != "this") or name in _OBJECT_METHODS:
            continue
        count, known = len(parts(child(call, "arguments"))), scope.methods(name)
        fitting = [
            m
            for m in known
            if len(m.parameters) == count or any(p.type == "spread_parameter" for p in m.parameters)
        ]
        if not fitting and not scope.may_inherit:
            yield f"no method `{name}` takes {count} arguments" if known else f"there is no method `{name}`"
        elif fitting and _is_static(scope, call) and not any("static" in m.modifiers for m in fitting):
            yield f"`{name}` is not static"


def _imports(scope: Scope) -> Iterator[str]:
    """Yields missing imports. A file without a package or imports is taken for a snippet, and is skipped."""
    pairs = itertools.pairwise(scope.method.words)
    for name in dict.fromkeys(name for before, name in pairs if name in _PACKAGES and before != "."):
        if scope.imports:
            endings = (f".{name};", f"{_PACKAGES[name]}.*;", f"package{_PACKAGES[name]};")
            if not any(line.endswith(endings) for line in scope.imports):
                yield f"`{name}` is not imported"


def _assignments(scope: Scope) -> Iterator[str]:
    in_constructor = scope.method.node.type != "method_declaration"
    for node in writes(scope.method.body):
        target = written(node)
        if target.type not in ("identifier", "field_access", "array_access"):
            yield f"`{scope.source.text(target)}` cannot be assigned to"
        elif (declared := scope.resolve(target)) and "final" in declared.modifiers:
            blank = declared.node.child_by_field_name("value") is None
            if not (blank and (declared.kind == "local" or (declared.kind == "field" and in_constructor))):
                yield f"`{declared.name}` is final"
