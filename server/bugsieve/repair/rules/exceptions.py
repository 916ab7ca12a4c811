"""Which classes are exceptions, and where one is caught or declared."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, contains
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import type_name
from bugsieve.repair.rules.code import Code
from bugsieve.repair.rules.jdk import PACKAGES

TRIES = ("try_statement", "try_with_resources_statement")


def is_throwable(code: Code, name: str) -> bool | None:
    """Returns None if neither the project nor the JDK shows the class's superclasses."""
    name = name.rpartition(".")[2]
    root = code.types.ancestry(name)[-1]
    if root == "Throwable" or (root.endswith("Exception") and not code.types.declaration(root)):
        return True
    declared = code.types.declaration(name)
    is_interface = declared is not None and declared.node.type == "interface_declaration"
    if is_interface or name in code.types.type_variables or name == "Object":  # its value may be an exception
        return None
    return False if root == "Object" or (root in PACKAGES and code.types.is_jdk(root)) else None


def catch_clauses(statement: Node) -> list[Node]:
    return [part for part in parts(statement) if part.type == "catch_clause"]


def enclosing_tries(node: Node) -> Iterator[Node]:
    """Yields the `try` statements whose body contains a node, nearest first."""
    return (outer for outer in around(node) if outer.type in TRIES and contains(child(outer, "body"), node))


def caught_types(code: Code, node: Node) -> set[str]:
    """Returns the names of the exceptions that are caught around a node."""
    clauses = (clause for outer in enclosing_tries(node) for clause in catch_clauses(outer))
    return {type_name(code.source, one) for clause in clauses for one in parts(find(clause, "catch_type")[0])}


def can_throw(code: Code, node: Node, name: str) -> bool:
    """Returns True if throwing this exception at a node evidently compiles."""
    allowed = {"RuntimeException", "Error", *caught_types(code, node)}
    for clause in code.method.node.children:
        if clause.type == "throws" and code.owns(node):
            allowed |= {type_name(code.source, one) for one in parts(clause)}
    return "Throwable" in allowed or not allowed.isdisjoint(code.types.ancestry(name))
